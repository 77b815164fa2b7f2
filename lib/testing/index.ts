// scoria/testing: a device for each suite, probes and golden images, for mocha, node:test, vitest and Jest.
export { expectGolden, type GoldenOptions } from './golden.js';
export type { LayerOption, Picture, RawPixels } from './picture.js';
export {
  type Area,
  expectPixel,
  expectRegion,
  type ExpectedColor,
  type ProbeOptions,
  type RegionOptions,
} from './probes.js';
export type { Runner } from './runners.js';
export { type PathsOf, type TestDevice, type TestDeviceOptions, useDevice } from './use-device.js';
