// The names that 'scoria' exports for shading rates.
export type { ShadingRateInfo, ShadingRatePath } from './index.js';
export type { CustomSampleOrder, Palette, SampleLocation, SampleOrder, ShadingRateState } from './options.js';
export type { CoarseRate, ShadingRate } from './rates.js';
