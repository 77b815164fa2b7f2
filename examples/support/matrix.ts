// Cameras, for a world in which y points up. Matrices are column by column, as GLSL and `bind` take them.

export type Vector = readonly [number, number, number];
export type Matrix = readonly number[];

export const dot = (a: Vector, b: Vector): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

export const subtract = (a: Vector, b: Vector): Vector => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];

export function cross([ax, ay, az]: Vector, [bx, by, bz]: Vector): Vector {
  return [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx];
}

export function normalize([x, y, z]: Vector): Vector {
  const length = Math.hypot(x, y, z);
  return [x / length, y / length, z / length];
}

export function multiply(a: Matrix, b: Matrix): Matrix {
  return a.map((_, i) => [0, 1, 2, 3].reduce((sum, k) => sum + a[k * 4 + (i % 4)] * b[i - (i % 4) + k], 0));
}

export function lookAt(eye: Vector, target: Vector): Matrix {
  const back = normalize(subtract(eye, target));
  const right = normalize(cross([0, 1, 0], back));
  const axes = [right, cross(back, right), back];
  return [...[0, 1, 2].flatMap((i) => [...axes.map((axis) => axis[i]), 0]), ...axes.map((axis) => -dot(axis, eye)), 1];
}

/** For Vulkan's clip space, where y points down and depth runs from 0 to 1. The field of view is vertical. */
export function perspective(degrees: number, aspect: number, near: number, far: number): Matrix {
  const focal = 1 / Math.tan((degrees * Math.PI) / 360);
  const depth = far / (near - far);
  return [focal / aspect, 0, 0, 0, 0, -focal, 0, 0, 0, 0, depth, -1, 0, 0, near * depth, 0];
}

/** Likewise, for a square beam that reaches `radius` to each side. */
export function orthographic(radius: number, near: number, far: number): Matrix {
  const depth = 1 / (near - far);
  return [1 / radius, 0, 0, 0, 0, -1 / radius, 0, 0, 0, 0, depth, 0, 0, 0, near * depth, 1];
}
