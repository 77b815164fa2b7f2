// How the rate that a shader gives a primitive joins the palette's, as on an H100's VK_KHR_fragment_shading_rate.
import * as vk from '../binding/vk.js';
import { finalRate, isCoarse, rateOfCode, type ShadingRate, sizeCode } from './rates.js';

/** How `gl_PrimitiveShadingRateEXT` joins the palette's rate, along each axis. `'keep'` ignores it. */
export type PrimitiveCombiner = 'keep' | 'replace' | 'min' | 'max' | 'mul';

/** Each combiner's `VkFragmentShadingRateCombinerOpKHR`, and its effect along one axis, on sizes given as log2. */
export const COMBINERS: Readonly<
  Record<PrimitiveCombiner, { op: number; join: (palette: number, primitive: number) => number }>
> = {
  keep: { op: vk.FRAGMENT_SHADING_RATE_COMBINER_OP_KEEP_KHR, join: (palette) => palette },
  replace: { op: vk.FRAGMENT_SHADING_RATE_COMBINER_OP_REPLACE_KHR, join: (_, primitive) => primitive },
  min: { op: vk.FRAGMENT_SHADING_RATE_COMBINER_OP_MIN_KHR, join: Math.min },
  max: { op: vk.FRAGMENT_SHADING_RATE_COMBINER_OP_MAX_KHR, join: Math.max },
  mul: { op: vk.FRAGMENT_SHADING_RATE_COMBINER_OP_MUL_KHR, join: (a, b) => Math.min(a + b, 2) },
};

/** What a shader may write to `gl_PrimitiveShadingRateEXT`. */
export const PRIMITIVE_CODES = [0, 1, 2, 4, 5, 6, 8, 9, 10];

/** Combines two fragment sizes, with no clamping to the sample count. All three are in the encoding of `sizeCode`. */
export function joinSizes(combiner: PrimitiveCombiner, palette: number, primitive: number): number {
  const { join } = COMBINERS[combiner];
  return (join(palette >> 2, primitive >> 2) << 2) | join(palette & 3, primitive & 3);
}

/** The rate that takes effect. Both sizes shrink to what the sample count allows, and then so does the result. */
export function combinedRate(
  combiner: PrimitiveCombiner,
  entry: ShadingRate,
  primitive: number,
  samples: number,
): ShadingRate {
  const shrunk = (code: number): ShadingRate => finalRate(rateOfCode(code), samples);
  const ofPalette = finalRate(entry, samples);
  if (ofPalette === 'none') return ofPalette;
  const joined = shrunk(joinSizes(combiner, sizeCode(ofPalette), sizeCode(shrunk(primitive))));
  // A /px entry keeps its invocations where the result is one pixel.
  return isCoarse(ofPalette) || isCoarse(joined) ? joined : ofPalette;
}
