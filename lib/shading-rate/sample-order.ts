// Which bit of a coverage mask stands for which sample.
import type { SampleLocation, SampleOrder } from './options.js';
import { RATES, type ShadingRate } from './rates.js';

// As measured on an H100, by rate and sample count: a hexadecimal digit for each sample, in pixel-major order.
// Those that are left out are pixel-major.
const DEFAULT_ORDERS: Partial<Record<ShadingRate, Partial<Record<number, string>>>> = {
  '2x1': { 2: '0231', 4: '40732615' },
  '1x2': { 2: '0231', 4: '64201357', 8: '926c4b0f3a81d7e5' },
  '2x2': { 2: '06325471', 4: 'c4908d1562eb3a7f' },
  '4x2': { 1: '40156237' },
  '2x4': { 1: '45012367', 2: '8eac06325471dbf9' },
  '4x4': { 1: 'c45d60178239eabf' },
};

/** Every sample of a fragment, in pixel-major order. */
export function locationsOf(rate: ShadingRate, samples: number): SampleLocation[] {
  const { width, height } = RATES[rate];
  return Array.from({ length: width * height * samples }, (_, index) => {
    const pixel = Math.floor(index / samples);
    return { pixelX: pixel % width, pixelY: Math.floor(pixel / width), sample: index % samples };
  });
}

export function indexOf(rate: ShadingRate, samples: number, { pixelX, pixelY, sample }: SampleLocation): number {
  return (pixelY * RATES[rate].width + pixelX) * samples + sample;
}

/** The bit of each of `locationsOf`, for a rate that does not shrink at this sample count. */
export function bitsOf(order: SampleOrder, rate: ShadingRate, samples: number): number[] {
  const { width, height } = RATES[rate];
  const locations = locationsOf(rate, samples);
  if (order === 'sample-major') return locations.map((at) => (at.sample * height + at.pixelY) * width + at.pixelX);
  const bits = locations.map((_, index) => index);
  if (order === 'pixel-major') return bits;
  const custom =
    order === 'default' ? undefined : order.find((each) => each.shadingRate === rate && each.sampleCount === samples);
  if (!custom) return DEFAULT_ORDERS[rate]?.[samples]?.split('').map((digit) => parseInt(digit, 16)) ?? bits;
  custom.sampleLocations.forEach((location, bit) => (bits[indexOf(rate, samples, location)] = bit));
  return bits;
}
