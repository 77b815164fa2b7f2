// What scoria needs from the machine: the addon, a Vulkan loader, a driver and the validation layer.
// Everything here is quick and synchronous. Downloads are in fetch/, which only set-up loads.
export { cacheDirectory } from './cache.js';
export { diagnoseDrivers, NO_DRIVER_REMEDY, NO_LAYER_REMEDY, NO_LOADER_REMEDY } from './diagnose.js';
export { isOutdatedLavapipe, locateRuntime } from './locate.js';
export { loadAddon, packageVersion } from './package.js';
