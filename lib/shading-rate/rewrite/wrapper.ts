// Puts a new entry point, written in GLSL, around a shader's own.
import {
  addFunction,
  BuiltIn,
  Capability,
  type Code,
  finishShader,
  Linker,
  loadRoutines,
  setEntryFunction,
  type Shader,
  type SpirvModule,
  StorageClass,
} from '../../shader/index.js';
import { loadWord, makePrivate, type Scalar, scalarsOf, storeWord } from './scalars.js';

export type Defines = Readonly<Record<string, number | boolean>>;

/** Turns booleans into numbers, for `#if`. */
export function macros(defines: Defines): Record<string, number> {
  return Object.fromEntries(Object.entries(defines).map(([name, value]) => [name, Number(value)]));
}

/**
 * Links compiled GLSL routines into a shader, and makes their `main` its entry point. The routines declare empty
 * functions that are replaced here: `run` by the shader's old entry point, and each of `stubs` by what `fill` writes.
 */
export class Wrapper {
  readonly linker: Linker;
  readonly stubs: Record<string, number> = {};

  constructor(
    readonly module: SpirvModule,
    routines: Uint32Array,
    stubs: readonly string[],
  ) {
    const run = module.entryPoint.id;
    for (const name of stubs) this.stubs[name] = addFunction(module, [], () => undefined);
    this.linker = new Linker(module, routines, { ...this.stubs, run });
  }

  /** Writes the body of a stub. */
  fill(name: string, write: (code: Code) => void): void {
    const { module } = this;
    const id = addFunction(module, [], write);
    const [written] = module.functions.splice(
      module.functions.findIndex(({ header }) => header.id === id),
      1,
    );
    for (const each of module.functions) if (each.header.id === this.stubs[name]) each.body = written.body;
  }

  /** Calls a routine with integer constants, then any values. */
  call(code: Code, name: string, constants: readonly number[] = [], ...values: number[]): number {
    const ids = constants.map((value) => this.module.constant('int', value));
    return code.call(this.linker.get(name), ...ids, ...values);
  }

  /** `passes` are spirv-opt's. */
  finish(shader: Shader, passes?: readonly string[]): Promise<Shader> {
    setEntryFunction(this.module, this.linker.get('main'));
    return finishShader(shader, this.module, passes);
  }
}

const rewritten = new WeakMap<Shader, Map<string, Promise<Shader>>>();

/** Runs `rewrite` once for each shader and `settings`, since many pipelines differ only in their palettes. */
export function cachedRewrite(shader: Shader, settings: unknown, rewrite: () => Promise<Shader>): Promise<Shader> {
  const results = rewritten.get(shader) ?? new Map<string, Promise<Shader>>();
  rewritten.set(shader, results);
  const key = JSON.stringify(settings);
  const result = results.get(key) ?? rewrite();
  results.set(key, result);
  return result;
}

/** For each built-in that depends on the rate alone, the routine in fragment.glsl that gives its value. */
export const RATE_READERS: Readonly<Record<number, string>> = {
  [BuiltIn.ShadingRateKHR]: 'readShadingRate',
  [BuiltIn.FragmentSizeNV]: 'readFragmentSize',
  [BuiltIn.InvocationsPerPixelNV]: 'readInvocations',
};

/** Wraps a fragment shader in routines that build on fragment.glsl, which give it the built-ins of `readers`. */
export async function wrapFragment(
  module: SpirvModule,
  source: string,
  defines: Defines,
  readers: Readonly<Partial<Record<number, string>>>,
  stubs: readonly string[] = [],
): Promise<Wrapper> {
  const readerOf = ({ builtIn }: Scalar): string | undefined => readers[builtIn ?? -1];
  const isOwnMask = ({ builtIn }: Scalar): boolean => builtIn === BuiltIn.SampleMask && defines.WRITES_MASK === true;
  const inputs = scalarsOf(module, StorageClass.Input);
  const masks = scalarsOf(module, StorageClass.Output).declared.filter(isOwnMask);
  makePrivate(module, [...inputs.declared.filter(readerOf), ...masks]);
  module.capabilities.delete(Capability.ShadingRateNV);
  module.capabilities.delete(Capability.FragmentShadingRateKHR);
  for (const name of module.extensions)
    if (/shading_rate|invocation_density/.test(name)) module.extensions.delete(name);

  const routines = await loadRoutines(source, 'fragment', macros(defines));
  const wrapper = new Wrapper(module, routines, ['loadBuiltIns', 'fetchMask', ...stubs]);
  const mask = masks.at(0);
  wrapper.fill('loadBuiltIns', (code) => {
    for (const input of inputs.used) {
      const reader = readerOf(input);
      if (reader) storeWord(code, input, wrapper.call(code, reader, [input.element]));
    }
    if (mask) storeWord(code, mask, module.constant('uint', 0xffff_ffff));
  });
  wrapper.fill('fetchMask', (code) => {
    if (mask) code.store(wrapper.linker.get('writtenMask'), loadWord(code, mask));
  });
  return wrapper;
}
