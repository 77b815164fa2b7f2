// The only layer that touches the addon.
export { addon, type Returned, type ValidationMessage, type Vulkan } from './addon.js';
export type { ExtensionProperties, FeatureName } from './generated/features.js';
export type * from './generated/types.js';
export { createInstance, type DriverSource, driverSources, tryLoad, VULKAN_1_3 } from './instance.js';
export { Op } from './ops.js';
export { type Place, Stream, type Words } from './stream.js';
