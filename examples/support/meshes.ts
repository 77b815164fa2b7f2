// Solids that fill the cube from -1 to 1. Their faces are counter-clockwise from outside.
import type { Buffer, Device, RenderPass, VertexBufferLayout } from 'scoria';
import type { Vector } from './matrix.js';

/** A sheet, as the position and the normal at each (u, v) from 0 to 1. */
type Surface = (u: number, v: number) => readonly [position: Vector, normal: Vector];

export interface Shape {
  readonly surfaces: readonly Surface[];
  readonly columns: number;
  readonly rows: number;
}

export interface Mesh {
  readonly vertices: Buffer;
  readonly indices: Buffer;
}

/** The position at location 0 and the normal at location 1. */
export const MESH_LAYOUT: VertexBufferLayout = {
  arrayStride: 24,
  attributes: [
    { shaderLocation: 0, offset: 0, format: 'float32x3' },
    { shaderLocation: 1, offset: 12, format: 'float32x3' },
  ],
};

function around(u: number, radius: number, y: number): Vector {
  return [radius * Math.sin(u * 2 * Math.PI), y, radius * Math.cos(u * 2 * Math.PI)];
}

function face(axis: number, side: number): Surface {
  const turn = (...values: Vector): Vector => [values[axis], values[(axis + 1) % 3], values[(axis + 2) % 3]];
  return (u, v) => [turn((u * 2 - 1) * side, v * 2 - 1, side), turn(0, 0, side)];
}

const ball: Surface = (u, v) => {
  const point = around(u, Math.sin(v * Math.PI), -Math.cos(v * Math.PI));
  return [point, point];
};

export const BOX: Shape = {
  surfaces: [0, 1, 2].flatMap((axis) => [face(axis, 1), face(axis, -1)]),
  columns: 1,
  rows: 1,
};
export const SPHERE: Shape = { surfaces: [ball], columns: 32, rows: 16 };
/** Upright, and open at both ends. */
export const TUBE: Shape = { surfaces: [(u, v) => [around(u, 1, v * 2 - 1), around(u, 1, 0)]], columns: 32, rows: 1 };

export function createMesh(gpu: Device, { surfaces, columns, rows }: Shape): Mesh {
  const vertices: number[] = [];
  const indices: number[] = [];
  for (const surface of surfaces) {
    for (let row = 0; row <= rows; row++) {
      for (let column = 0; column <= columns; column++) {
        const [here, above] = [vertices.length / 6, vertices.length / 6 + columns + 1];
        if (row < rows && column < columns) indices.push(here, here + 1, above + 1, here, above + 1, above);
        vertices.push(...surface(column / columns, row / rows).flat());
      }
    }
  }
  return {
    vertices: gpu.createBuffer({ data: Float32Array.from(vertices) }),
    indices: gpu.createBuffer({ data: Uint16Array.from(indices) }),
  };
}

/** Uses vertex buffer slot 0. */
export function drawMesh(pass: RenderPass, { vertices, indices }: Mesh, instances = 1): void {
  pass.setVertexBuffer(0, vertices);
  pass.setIndexBuffer(indices, 'uint16');
  pass.drawIndexed(indices.size / 2, instances);
}
