// The functions behind the usual image filters.

/** A weight for each distance from the centre, up to `radius`; beyond it, the caller takes zero. */
export interface Curve {
  readonly radius: number;
  readonly weight: (distance: number) => number;
}

function cubic(b: number, c: number): Curve {
  const weight = (distance: number): number => {
    const x = Math.abs(distance);
    const near = ((12 - 9 * b - 6 * c) * x + (12 * b + 6 * c - 18)) * x * x + (6 - 2 * b);
    const far = (((-b - 6 * c) * x + (6 * b + 30 * c)) * x - (12 * b + 48 * c)) * x + (8 * b + 24 * c);
    return (x < 1 ? near : far) / 6;
  };
  return { radius: 2, weight };
}

function sinc(x: number): number {
  return x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x);
}

export const TRIANGLE: Curve = { radius: 1, weight: (x) => 1 - Math.abs(x) };
export const CATMULL_ROM = cubic(0, 1 / 2);
export const MITCHELL = cubic(1 / 3, 1 / 3);

export function lanczos(lobes: number): Curve {
  return { radius: lobes, weight: (x) => sinc(x) * sinc(x / lobes) };
}

export function gaussian(sigma: number): Curve {
  return { radius: Math.ceil(3 * sigma), weight: (x) => Math.exp(-0.5 * (x / sigma) ** 2) };
}

/** How much of a texel lies inside a box that is `width` texels wide. */
export function box(width: number): Curve {
  const radius = (width + 1) / 2;
  return { radius, weight: (x) => Math.min(radius - Math.abs(x), width, 1) };
}

export function sumOf(values: Float32Array | Float64Array): number {
  let sum = 0;
  for (const value of values) sum += value;
  return sum;
}
