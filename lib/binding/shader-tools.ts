// The typed face of native/shader_tools.cpp. Both calls copy their arguments and work off the JavaScript thread.
import { addon } from './addon.js';

export interface GlslRequest {
  /** The stage, as glslang's `EShLanguage`. */
  readonly stage: number;
  /** As a module's header has it. */
  readonly spirvVersion: number;
  /** Keep the functions that `main` never calls. */
  readonly keepUncalled: boolean;
  /** Text that takes effect straight after `#version`. */
  readonly preamble: string;
  /** By the label that the log gives each; compilation starts at `@0`. A `once` file is included only once. */
  readonly files: Readonly<Record<string, { readonly text: string; readonly once: boolean }>>;
  /** From the including file's label, `"` or `<`, and the header's name, to a label or the reason for having none. */
  readonly includes: Readonly<Record<string, string>>;
  readonly maxIncludeDepth: number;
  /** For all included text together. */
  readonly maxBytes: number;
}

/** `code` is missing after a failure, which `log` explains. */
export interface ToolOutput {
  readonly code?: Uint32Array;
  /** Whether `code` was validated for Vulkan 1.3, and passed. If it failed, `log` says why. */
  readonly valid: boolean;
  readonly log: string;
}

export interface ShaderTools {
  /** Does not validate. After a success, `log` holds the warnings. */
  compileGlsl(request: GlslRequest): Promise<ToolOutput>;
  /** Runs spirv-opt's `passes`, which trust their input, and then validates the result if asked. */
  processSpirv(code: Uint32Array, passes: readonly string[], validate: boolean): Promise<ToolOutput>;
}

export function shaderTools(): ShaderTools {
  return addon() as unknown as ShaderTools;
}
