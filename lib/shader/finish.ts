// The last steps that every shader takes, however it was made: optimiser passes, validation and reflection.
import { ShaderError } from '../base/errors.js';
import { shaderTools } from '../binding/shader-tools.js';
import { withoutGathers } from './qcom/gather.js';
import { reflect } from './reflect/index.js';
import { decode, unknownSpirv } from './spirv/binary.js';
import { updateInterface } from './spirv/edit.js';
import { SpirvFault } from './spirv/instruction.js';
import { SpirvModule } from './spirv/module.js';
import type { Shader } from './types.js';

/** Passes that inline every function into the entry point. Drivers inline too, so only a later edit needs them. */
export const INLINE: readonly string[] = [
  '--wrap-opkill',
  '--eliminate-dead-branches',
  '--merge-return',
  '--inline-entry-points-exhaustive',
  '--eliminate-dead-functions',
];

const DONT_INLINE = 0x2;
const UNKNOWN_TO_VALIDATOR = /^Invalid (opcode|capability operand): \d+/;

export type ShaderIdentity = Pick<Shader, 'name' | 'stage'>;

/** Runs `work`, and reports a fault that it finds in SPIR-V as a `ShaderError` in the shader called `name`. */
export async function blaming<T>(name: string, work: () => Promise<T> | T): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof SpirvFault ? new ShaderError(name, undefined, error.message) : error;
  }
}

async function runTools(code: Uint32Array, passes: readonly string[], validate: boolean): Promise<Uint32Array> {
  const output = await shaderTools().processSpirv(withoutGathers(code), passes, validate);
  if (output.code !== undefined && output.valid === validate) return passes.length > 0 ? output.code : code;
  const unknown = UNKNOWN_TO_VALIDATOR.exec(output.log)?.[0].replace(/^Invalid | operand|:/g, '');
  throw unknown
    ? unknownSpirv(unknown, decode(code).instructions)
    : new SpirvFault(`invalid SPIR-V: ${output.log.trim()}`);
}

/** Runs spirv-opt's passes, given as its flags. They trust their input, so it must be valid. */
export function optimize(code: Uint32Array, passes: readonly string[]): Promise<Uint32Array> {
  return runTools(code, passes, false);
}

/** Inlines every call, even of a function that asks not to be. */
export async function inlineCalls(module: SpirvModule): Promise<SpirvModule> {
  for (const { header } of module.functions) header.operands[0] &= ~DONT_INLINE;
  return new SpirvModule(await optimize(module.write(), INLINE));
}

/** Returns the code if it is valid for Vulkan 1.3, after any `passes`. */
export function validate(code: Uint32Array, passes: readonly string[] = []): Promise<Uint32Array> {
  return runTools(code, passes, true);
}

/** `module` is `code`, parsed, and has been validated. */
export function describeShader({ name, stage }: ShaderIdentity, code: Uint32Array, module: SpirvModule): Shader {
  return { stage, entryPoint: module.entryPoint.name, name, code, reflection: reflect(module) };
}

/** Turns an edited module into a validated, reflected shader, after any of spirv-opt's `passes`. */
export function finishShader(
  identity: ShaderIdentity,
  module: SpirvModule,
  passes: readonly string[] = [],
): Promise<Shader> {
  return blaming(identity.name, async () => {
    updateInterface(module);
    const code = await validate(module.write(), passes);
    return describeShader(identity, code, new SpirvModule(code));
  });
}
