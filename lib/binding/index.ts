// The only layer that touches the addon.
export { addon, type MemoryRequest, type Returned, type ValidationMessage, type Vulkan } from './addon.js';
export type { ExtensionProperties, FeatureName } from './generated/features.js';
export type * from './generated/types.js';
export { createInstance, type DriverSource, driverSources, tryLoad, VULKAN_1_3 } from './instance.js';
export { Op } from './ops.js';
export { MAX_SUBMIT_BYTES, type Place, Stream, submitTooLarge, type Words, wordsBetween } from './stream.js';
