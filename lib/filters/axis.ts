// One axis of a separable filter: which source pixels make each pixel of the result, and with what weights.
import { box, CATMULL_ROM, type Curve, lanczos, MITCHELL, TRIANGLE, sumOf } from '../base/curves.js';

export interface Axis {
  /** Equal for axes with equal weights. */
  readonly key: string;
  /** The number of pixels along this axis of the result. */
  readonly size: number;
  /** Source pixels for each pixel of the result. */
  readonly step: number;
  /** The most source pixels that one pixel reads. */
  readonly taps: number;
  /** Whether every pixel has the same weights, as in a blur and unlike in a resize. */
  readonly isUniform: boolean;
  /** The first source pixel of pixel `index`; it never decreases, and nor does `last`. */
  first(index: number): number;
  last(index: number): number;
  /** The weights of its source pixels, from `first` to `last`. */
  weights(index: number): ArrayLike<number>;
}

function stretched({ radius, weight }: Curve): (step: number) => Curve {
  return (step) => {
    const stretch = Math.max(step, 1);
    return { radius: radius * stretch, weight: (distance) => weight(distance / stretch) };
  };
}

/** Each gives its curve in source pixels, widened when shrinking so that nothing aliases. */
export const RESIZE_CURVES = {
  box,
  triangle: stretched(TRIANGLE),
  'catmull-rom': stretched(CATMULL_ROM),
  mitchell: stretched(MITCHELL),
  lanczos3: stretched(lanczos(3)),
};

/** A string that is equal for equal values. */
export function keyOf(values: Float32Array): string {
  return Buffer.from(values.buffer, values.byteOffset, values.byteLength).toString('latin1');
}

export function normalized(values: Float64Array): Float32Array {
  const sum = sumOf(values);
  return new Float32Array(values.map((value) => value / sum));
}

/** The same weights for every pixel, centred on the one at floor(length / 2). */
export function uniformAxis(size: number, weights: Float32Array): Axis {
  const center = weights.length >> 1;
  return {
    key: `uniform ${size} ${keyOf(weights)}`,
    size,
    step: 1,
    taps: weights.length,
    isUniform: true,
    first: (index) => index - center,
    last: (index) => index - center + weights.length - 1,
    weights: () => weights,
  };
}

export function identityAxis(size: number): Axis {
  return uniformAxis(size, Float32Array.of(1));
}

export function resizeAxis(from: number, size: number, kernel: keyof typeof RESIZE_CURVES): Axis {
  if (from === size) return identityAxis(size);
  const step = from / size;
  const { radius, weight } = RESIZE_CURVES[kernel](step);
  const center = (index: number): number => (index + 0.5) * step - 0.5;
  const start = (index: number): number => Math.floor(center(index) - radius) + 1;
  const end = (index: number): number => Math.ceil(center(index) + radius) - 1;
  const clamp = (pixel: number): number => Math.max(0, Math.min(pixel, from - 1));
  return {
    key: `${kernel} ${from} ${size}`,
    size,
    step,
    taps: Math.min(Math.ceil(2 * radius), from),
    isUniform: false,
    first: (index) => clamp(start(index)),
    last: (index) => clamp(end(index)),
    weights(index) {
      const [middle, low, high] = [center(index), start(index), end(index)];
      // Taps past an edge are folded onto it, so a pixel never has more weights than the source has pixels.
      const weights = new Float64Array(clamp(high) - clamp(low) + 1);
      for (let pixel = low; pixel <= high; pixel++) weights[clamp(pixel) - clamp(low)] += weight(pixel - middle);
      return normalized(weights);
    },
  };
}
