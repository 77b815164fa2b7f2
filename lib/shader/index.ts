// Compiles GLSL, and validates, reflects and edits SPIR-V. Nothing here knows a device.
export type * from './types.js';
export * from '../binding/generated/spirv.js';
export { finishShader } from './finish.js';
export { SHADER_LIMITS } from './limits.js';
export { loadShader } from './load.js';
export { type Instruction, namesOf, statement } from './spirv/instruction.js';
export { SpirvModule, type SpirvFunction } from './spirv/module.js';
