export type * from './options.js';
export type { RayTracingPipeline } from './pipeline.js';
export type { AccelerationStructure } from './structure.js';
// For its `cmd.traceRays`.
export type {} from './trace.js';
