// The public helpers for sample orders, for programs whose shaders read or write coverage masks.
import { checkNumber, checkOneOf, checkOptions, expected } from '../base/check.js';
import type { CustomSampleOrder, SampleLocation, SampleOrder } from './options.js';
import {
  ALL_RATES,
  COARSE_RATES,
  type CoarseRate,
  finalRate,
  ORDER_SAMPLE_COUNTS,
  RATES,
  type ShadingRate,
} from './rates.js';
import { checkCustomOrder, checkLocation, checkSampleOrder } from './rules.js';
import { bitsOf, indexOf, locationsOf } from './sample-order.js';

/** A kind of fragment, for `sampleBit`. */
export interface FragmentKind {
  shadingRate: ShadingRate;
  /** Default: 1. */
  sampleCount?: number;
  /** Default: `'default'`. */
  sampleOrder?: SampleOrder;
}

function checkedFinalRate(shadingRate: ShadingRate, sampleCount: number): ShadingRate {
  return finalRate(
    checkOneOf(shadingRate, 'shadingRate', ALL_RATES),
    checkOneOf(sampleCount, 'sampleCount', ORDER_SAMPLE_COUNTS),
  );
}

/**
 * The pixels in a fragment of this rate. With several samples it may be smaller than the rate's name says.
 * @example fragmentSize('4x4', 4) // { width: 2, height: 2 }
 */
export function fragmentSize(shadingRate: ShadingRate, sampleCount = 1): { width: number; height: number } {
  const { width, height } = RATES[checkedFinalRate(shadingRate, sampleCount)];
  return { width, height };
}

/**
 * The bit of `gl_SampleMaskIn` and `gl_SampleMask` that stands for a sample, in a fragment of `fragmentSize`.
 * @example sampleBit({ shadingRate: '2x2', sampleOrder: 'pixel-major' }, { pixelX: 0, pixelY: 1, sample: 0 }) // 2
 */
export function sampleBit(fragment: FragmentKind, location: SampleLocation): number {
  const {
    shadingRate,
    sampleCount = 1,
    sampleOrder = 'default',
  } = checkOptions(fragment, '', ['shadingRate', 'sampleCount', 'sampleOrder']);
  const rate = checkedFinalRate(shadingRate, sampleCount);
  const bits = bitsOf(checkSampleOrder(sampleOrder, 'sampleOrder'), rate, sampleCount);
  return bits[indexOf(rate, sampleCount, checkLocation(location, rate, sampleCount, 'location'))];
}

/**
 * The custom order that sorts a fragment's samples by `rank`, lowest first. Equal ranks stay pixel-major.
 * @example customSampleOrder('4x4', 1, ({ pixelX, pixelY }) => pixelX * 4 + pixelY) // column by column
 */
export function customSampleOrder(
  shadingRate: CoarseRate,
  sampleCount: number,
  rank: (location: SampleLocation) => number,
): CustomSampleOrder {
  checkOneOf(shadingRate, 'shadingRate', COARSE_RATES);
  checkOneOf(sampleCount, 'sampleCount', ORDER_SAMPLE_COUNTS);
  if (typeof rank !== 'function') throw expected('rank', 'a function', rank);
  const sampleLocations = locationsOf(shadingRate, sampleCount)
    .map((location) => ({ location, key: checkNumber(rank({ ...location }), 'rank()') }))
    .sort((a, b) => a.key - b.key)
    .map(({ location }) => location);
  return checkCustomOrder({ shadingRate, sampleCount, sampleLocations }, '');
}
