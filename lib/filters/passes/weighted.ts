// Convolution by the hardware's weight sampling, from an image of half floats.
import type { Device } from '../../index.js';
import { keyOf } from '../axis.js';
import blendCode from '../glsl/blend.glsl';
import weightedCode from '../glsl/weighted.glsl';
import { isSource, type Picture, underKernel } from '../graph.js';
import { blendFactors, blends } from './blend.js';
import type { Convolution } from './convolve.js';
import { copy, perPixel, perPixelKernel } from './per-pixel.js';

const KERNEL = {
  ...perPixelKernel('weighted', blendCode + weightedCode),
  defines: { WEIGHT_SAMPLING: true, BLENDS: false },
};
// A smaller weight would lose precision as a half float, and larger ones could make the sum overflow.
const [LEAST_WEIGHT, MOST_WEIGHT] = [2 ** -14, 1];

/** With no negative weight nothing cancels, so rounding to halves costs a small part of an 8-bit level. */
export function canSample({ width, height, weights, blend }: Convolution, { imageProcessing }: Device): boolean {
  const most = imageProcessing.maxWeightFilterDimension;
  const inRange = (weight: number): boolean => weight === 0 || (weight >= LEAST_WEIGHT && weight <= MOST_WEIGHT);
  return width <= most.width && height <= most.height && !blends(blend) && weights.every(inRange);
}

export function weighted(input: Picture, filter: Convolution): Picture {
  const { width, height, weights, blend } = filter;
  const view = {
    filterSize: { width, height },
    filterCenter: { x: width >> 1, y: height >> 1 },
    numPhases: 1,
    weights,
  };
  return perPixel(input, {
    inputs: [isSource(input.node) ? copy(input) : input],
    kernel: KERNEL,
    samplesWeights: true,
    taps: width * height,
    floats: blendFactors(blend),
    needs: (region) => underKernel(region, filter),
    bind: (cache) => ({
      weights: cache.resource(`view ${width} ${keyOf(weights)}`, (gpu) => gpu.createWeightView(view)),
      edges: cache.resource('edges', (gpu) =>
        gpu.createSampler({ imageProcessing: true, unnormalizedCoordinates: true, addressMode: 'clamp-to-edge' }),
      ),
    }),
  });
}
