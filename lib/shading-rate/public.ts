// The names that 'scoria' exports for shading rates.
export type { ShadingRateInfo, ShadingRatePath } from './index.js';
export type { CustomSampleOrder, Palette, SampleLocation, SampleOrder, ShadingRateState } from './options.js';
export type { PrimitiveCombiner } from './combiners.js';
export { type CoarseRate, KHR_PALETTE, type ShadingRate } from './rates.js';
export { type AdaptiveRates, type AdaptiveRatesOptions, createAdaptiveRates } from './maps/adaptive.js';
export { foveatedRates, type Foveation, type FoveationOptions, type GazePoint, type RateMap } from './maps/foveated.js';
export {
  createRateOverlay,
  type RateOverlay,
  type RateOverlayDrawOptions,
  type RateOverlayOptions,
} from './maps/overlay.js';
export { customSampleOrder, type FragmentKind, fragmentSize, sampleBit } from './order-helpers.js';
