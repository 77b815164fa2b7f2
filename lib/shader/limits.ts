import { MIB } from '../base/bytes.js';

/** What a shader may not exceed. docs/shaders.md lists these. */
export const SHADER_LIMITS = {
  /** For a GLSL source, and again for all that it includes. */
  glslBytes: 4 * MIB,
  spirvBytes: 16 * MIB,
  /** Operators and other punctuation. glslang recurses once for each, and this many fit its stack. */
  statementSymbols: 200_000,
  /** For one local or private variable. Drivers compile larger ones for minutes, or overflow their stacks. */
  variableBytes: 64 * 1024,
  /** glslang and the validator both take quadratic time to look for recursion. */
  functions: 4096,
  /** In one function. An `if` takes two or three, and a loop five. */
  basicBlocks: 16_384,
  /** Branches and loops inside one another. A long chain of `else if`s counts as three. */
  nestingDepth: 256,
  /** The same with every call inlined, and a level for each early exit. Mesa's memory is quadratic in it. */
  branchDepth: 2048,
  /** SPIR-V instructions, once every call is inlined. */
  inlinedInstructions: 1_000_000,
  includeDepth: 64,
  includeFiles: 1024,
  /** Arrays and structs inside one another. */
  typeDepth: 255,
  arrayLength: 1 << 20,
  /** Far above any device's own limit, which the pipeline checks. */
  interfaceSlots: 4096,
} as const;
