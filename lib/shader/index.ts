// Compiles GLSL, and validates, reflects and edits SPIR-V. Nothing here knows a device.
//
// A rewriting pass parses a shader's code into a SpirvModule, links in routines that are written in GLSL, joins them
// to the shader with a few instructions of its own, and hands the module to finishShader.
export type * from './types.js';
export * from '../binding/generated/spirv.js';
export { clampIndex } from './bounds.js';
export { blaming, finishShader, INLINE, optimize } from './finish.js';
export { inspectFile, type ShaderFile } from './inspect.js';
export { SHADER_LIMITS } from './limits.js';
export { loadRoutines, loadShader } from './load.js';
export { GATHER_EXTENSION, lowerGathers } from './qcom/gather.js';
export * from './qcom/operations.js';
export { arrayLength, DataTypes, numericType, sizeOf } from './reflect/data-types.js';
export { slotOf, unusedBinding } from './reflect/resources.js';
export { SPIRV_1_3 } from './spirv/binary.js';
export { callTree, usedVariables } from './spirv/calls.js';
export { Code } from './spirv/code.js';
export {
  addFunction,
  changeStorageClass,
  raiseVersion,
  removeUnusedHandles,
  replaceInstructions,
  retypeVariable,
  setEntryFunction,
} from './spirv/edit.js';
export {
  decodeString,
  type Instruction,
  isAccessChain,
  isArray,
  namesOf,
  SpirvFault,
  statement,
} from './spirv/instruction.js';
export { Linker } from './spirv/linker.js';
export { SpirvModule, type SpirvFunction } from './spirv/module.js';
export { SHADER_STAGES } from './stages.js';
export { warmUpCompiler } from './warm-up.js';
