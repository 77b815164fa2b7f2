// The twelve palette entries, and the fragments that NVIDIA's GPUs make of them.
import * as vk from '../binding/vk.js';

/** The side of the square of pixels that one texel of a rate image governs. */
export const TEXEL_SIZE = 16;
export const PALETTE_SIZE = 16;
export const MAX_COARSE_SAMPLES = 16;
/** The sample counts that a custom order may name. They are NVIDIA's on every path, so one list is valid on all. */
export const ORDER_SAMPLE_COUNTS = [1, 2, 4, 8, 16];

/** One invocation for so many pixels across and down. */
export type CoarseRate = '2x1' | '1x2' | '2x2' | '4x2' | '2x4' | '4x4';

/** A palette entry: a coarse rate, one or several invocations for each pixel, or no fragments at all. */
export type ShadingRate = CoarseRate | '1x1' | '2/px' | '4/px' | '8/px' | '16/px' | 'none';

interface RateInfo {
  readonly width: number;
  readonly height: number;
  readonly invocations: number;
  /** Its `VkShadingRatePaletteEntryNV`. */
  readonly entry: number;
}

function rate(width: number, height: number, invocations: number, entry: number): RateInfo {
  return { width, height, invocations, entry };
}

export const RATES: Readonly<Record<ShadingRate, RateInfo>> = {
  '1x1': rate(1, 1, 1, vk.SHADING_RATE_PALETTE_ENTRY_1_INVOCATION_PER_PIXEL_NV),
  '2x1': rate(2, 1, 1, vk.SHADING_RATE_PALETTE_ENTRY_1_INVOCATION_PER_2X1_PIXELS_NV),
  '1x2': rate(1, 2, 1, vk.SHADING_RATE_PALETTE_ENTRY_1_INVOCATION_PER_1X2_PIXELS_NV),
  '2x2': rate(2, 2, 1, vk.SHADING_RATE_PALETTE_ENTRY_1_INVOCATION_PER_2X2_PIXELS_NV),
  '4x2': rate(4, 2, 1, vk.SHADING_RATE_PALETTE_ENTRY_1_INVOCATION_PER_4X2_PIXELS_NV),
  '2x4': rate(2, 4, 1, vk.SHADING_RATE_PALETTE_ENTRY_1_INVOCATION_PER_2X4_PIXELS_NV),
  '4x4': rate(4, 4, 1, vk.SHADING_RATE_PALETTE_ENTRY_1_INVOCATION_PER_4X4_PIXELS_NV),
  '2/px': rate(1, 1, 2, vk.SHADING_RATE_PALETTE_ENTRY_2_INVOCATIONS_PER_PIXEL_NV),
  '4/px': rate(1, 1, 4, vk.SHADING_RATE_PALETTE_ENTRY_4_INVOCATIONS_PER_PIXEL_NV),
  '8/px': rate(1, 1, 8, vk.SHADING_RATE_PALETTE_ENTRY_8_INVOCATIONS_PER_PIXEL_NV),
  '16/px': rate(1, 1, 16, vk.SHADING_RATE_PALETTE_ENTRY_16_INVOCATIONS_PER_PIXEL_NV),
  none: rate(1, 1, 0, vk.SHADING_RATE_PALETTE_ENTRY_NO_INVOCATIONS_NV),
};

export const ALL_RATES = Object.keys(RATES) as ShadingRate[];

export function isCoarse(name: ShadingRate): name is CoarseRate {
  return RATES[name].width * RATES[name].height > 1;
}

/** Whether it runs the shader several times for one pixel. */
export function isRepeated(name: ShadingRate): boolean {
  return RATES[name].invocations > 1;
}

/** From the smallest to the largest. */
export const COARSE_RATES = ALL_RATES.filter(isCoarse);

// By sample count: the sizes that shrink, since a fragment holds at most 16 samples. The hardware also shrinks two that
// would fit: 4x2 at two samples, and 2x1 at eight.
const SHRUNK: Partial<Record<number, Partial<Record<CoarseRate, ShadingRate>>>> = {
  1: {},
  2: { '4x2': '2x2', '4x4': '2x4' },
  4: { '4x2': '2x2', '2x4': '2x2', '4x4': '2x2' },
  8: { '2x1': '1x1', '2x2': '1x2', '4x2': '1x2', '2x4': '1x2', '4x4': '1x2' },
};

/** The rate that takes effect at a sample count. */
export function finalRate(name: ShadingRate, samples: number): ShadingRate {
  if (isCoarse(name)) return samples < MAX_COARSE_SAMPLES ? (SHRUNK[samples]?.[name] ?? name) : '1x1';
  if (RATES[name].invocations <= samples) return name;
  return samples === 1 ? '1x1' : (`${samples}/px` as ShadingRate);
}

/** The entry for one of the KHR extension's codes. No entry is wider or taller than 4, or than twice its other side. */
export function rateOfCode(code: number): ShadingRate {
  const [x, y] = [code >> 2, code & 3];
  return `${1 << Math.min(x, y + 1, 2)}x${1 << Math.min(y, x + 1, 2)}` as ShadingRate;
}

/**
 * The palette under which a rate image holds the codes of `VK_KHR_fragment_shading_rate`: log2(width) << 2 | log2(height).
 * @example shadingRate: { palette: gpu.shadingRate.fitPalette(KHR_PALETTE) }
 */
export const KHR_PALETTE: readonly ShadingRate[] = Object.freeze(
  Array.from({ length: PALETTE_SIZE }, (_, code) => rateOfCode(code)),
);

/** A fragment's size as `gl_ShadingRateEXT` and a KHR attachment give it. */
export function sizeCode(name: ShadingRate): number {
  return (Math.log2(RATES[name].width) << 2) | Math.log2(RATES[name].height);
}
