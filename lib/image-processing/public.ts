export { checkImageProcessing } from './conformance/index.js';
export type { ConformanceCheck, ConformanceReport } from './conformance/report.js';
export type { ImageProcessing } from './info.js';
export type { KernelFunction, KernelOptions, Kernels } from './kernels.js';
export type { PhaseRule } from './phase-rule.js';
export type * from './types.js';
