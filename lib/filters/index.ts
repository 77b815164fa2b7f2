// scoria/filters: image filters on the GPU, for people who write no shaders.
//
// open.ts makes the input ready. In plan.ts, the steps (steps/) build a graph of passes (passes/, graph.ts), and
// schedule.ts cuts that into uploads, dispatches and reads. shaders.ts joins each pass's kernel to the loading and storing
// that it needs, and run.ts records the plan on the device.
export type { ToImageOptions } from './chain.js';
export { type EncodeOptions, FILE_FORMATS, type FileFormat, formatOfPath } from './encode.js';
export { type FileInfo, Filter, filter, type FilteredPixels, type ToPixelsOptions } from './filter.js';
export type { ChannelArray, FilterInput, PlainPixels } from './input.js';
export { FILTER_LIMITS } from './limits.js';
export { findMotion, type Motion, type MotionOptions } from './motion.js';
export type { FilterOptions } from './options.js';
export {
  type CropOptions,
  type Fit,
  FITS,
  RESIZE_KERNELS,
  type ResizeKernel,
  type ResizeOptions,
} from './steps/geometry.js';
export type { GlslOptions } from './steps/glsl.js';
export type { BlurOptions, ConvolveOptions, RadiusOptions, SharpenOptions } from './steps/neighborhood.js';
