// The fragment sizes and the attachment texels that the hardware has.
import { memoize } from '../../base/memoize.js';
import type { Adapter, ExtensionHost } from '../../core/index.js';
import { COARSE_RATES, finalRate, RATES, type ShadingRate, TEXEL_SIZE } from '../rates.js';

/** The largest square attachment texel that divides a rate image's texel; undefined if the adapter has none. */
export function attachmentTexelSize({ properties }: Adapter): number | undefined {
  const { minFragmentShadingRateAttachmentTexelSize: min, maxFragmentShadingRateAttachmentTexelSize: max } = properties;
  if (!min || !max) return undefined;
  const size = Math.min(max.width, max.height, TEXEL_SIZE);
  return size >= Math.max(min.width, min.height, 1) ? size : undefined;
}

const fragmentSizesOf = memoize(
  (host: ExtensionHost) => host.queryAdapter('vkGetPhysicalDeviceFragmentShadingRatesKHR').pFragmentShadingRates,
);

export function hasRate(host: ExtensionHost, rate: ShadingRate, samples: number): boolean {
  const { width, height } = RATES[rate];
  return fragmentSizesOf(host).some(
    ({ fragmentSize, sampleCounts }) =>
      fragmentSize.width === width && fragmentSize.height === height && (sampleCounts & samples) !== 0,
  );
}

/** The largest size of the hardware's that fits inside the fragments of all these rates. */
export function largestWithin(host: ExtensionHost, rates: readonly ShadingRate[], samples: number): ShadingRate {
  const bounds = rates.map((rate) => RATES[finalRate(rate, samples)]);
  const fits = (size: ShadingRate): boolean =>
    bounds.every(({ width, height }) => RATES[size].width <= width && RATES[size].height <= height);
  const isUsable = (size: ShadingRate): boolean => finalRate(size, samples) === size && hasRate(host, size, samples);
  return COARSE_RATES.findLast((size) => fits(size) && isUsable(size)) ?? '1x1';
}

/** Clamps a `sizeCode` as Vulkan does: to the largest size of the hardware's within it, and of those the squarest. */
export function clampedCode(host: ExtensionHost, code: number, samples: number): number {
  const [{ width, height }] = fragmentSizesOf(host)
    .filter(({ sampleCounts }) => (sampleCounts & samples) !== 0)
    .map(({ fragmentSize }) => fragmentSize)
    .filter((size) => size.width <= 1 << (code >> 2) && size.height <= 1 << (code & 3))
    .sort((a, b) => b.width * b.height - a.width * a.height || a.width + a.height - b.width - b.height);
  return (Math.log2(width) << 2) | Math.log2(height);
}

export function fitRate(host: ExtensionHost, rate: ShadingRate, samples: number): ShadingRate {
  return hasRate(host, finalRate(rate, samples), samples) ? rate : largestWithin(host, [rate], samples);
}
