export { checkImageProcessing, type ConformanceCheck, type ConformanceReport } from './conformance/index.js';
export type { KernelFunction, KernelOptions, Kernels } from './kernels.js';
export type { PhaseRule } from './phase-rule.js';
export type * from './types.js';
