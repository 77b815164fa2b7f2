const MIB = 1 << 20;

/** What a shader may not exceed. docs/shaders.md lists these. */
export const SHADER_LIMITS = {
  /** For a GLSL source, and again for all that it includes. */
  glslBytes: 4 * MIB,
  spirvBytes: 16 * MIB,
  includeDepth: 64,
  includeFiles: 1024,
  /** Arrays and structs inside one another. */
  typeDepth: 255,
  arrayLength: 1 << 20,
  /** Far above any device's own limit, which the pipeline checks. */
  interfaceSlots: 4096,
} as const;
