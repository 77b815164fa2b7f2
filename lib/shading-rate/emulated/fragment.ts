// Rewrites a fragment shader to run inside fragment.glsl.
import {
  BuiltIn,
  type Code,
  Decoration,
  ExecutionMode,
  INLINE,
  type Instruction,
  Op,
  optimize,
  replaceInstructions,
  callTree,
  type Shader,
  SpirvModule,
  StorageClass,
} from '../../shader/index.js';
import { removeModes } from '../rewrite/adapt.js';
import { DISCARDS, INTERPOLATE_AT, interpolationOf } from '../rewrite/fragment-shader.js';
import { FRAGMENT_GLSL } from '../rewrite/parameters.js';
import { loadWord, makePrivate, type Scalar, scalarsOf, storeWord } from '../rewrite/scalars.js';
import { type Defines, RATE_READERS, wrapFragment, type Wrapper } from '../rewrite/wrapper.js';
import { cannotEmulate } from '../unsupported.js';
import fragment from './fragment.glsl';
import primitive from './primitive.glsl';
import { isFlat, isVarying, type VertexRecord } from './record.js';

const READERS = {
  ...RATE_READERS,
  [BuiltIn.SampleMask]: 'readSampleMask',
  [BuiltIn.FragCoord]: 'readFragCoord',
  [BuiltIn.PointCoord]: 'readPointCoord',
  [BuiltIn.HelperInvocation]: 'readHelperInvocation',
};

/** Indices into fragment.glsl's `weights`. */
const AT = { centre: 0, centroid: 1, point: 2 };

function discardsInCallee(module: SpirvModule): boolean {
  return callTree(module)
    .slice(0, -1)
    .some(({ body }) => body.some(({ op }) => DISCARDS.includes(op)));
}

/** So that a `discard` can become a `return`. */
async function withDiscardsInEntry(code: Uint32Array): Promise<SpirvModule> {
  const module = new SpirvModule(code);
  if (!discardsInCallee(module)) return module;
  const inlined = new SpirvModule(
    await optimize(
      code,
      INLINE.filter((pass) => pass !== '--wrap-opkill'),
    ),
  );
  if (discardsInCallee(inlined)) throw cannotEmulate('A discard in a function that cannot be inlined');
  return inlined;
}

function loadVaryings(
  wrapper: Wrapper,
  code: Code,
  inputs: readonly Scalar[],
  keys: readonly string[],
  at?: number,
): void {
  for (const input of inputs) {
    const has = (qualifier: number): boolean => input.qualifiers.includes(qualifier);
    const word = keys.indexOf(input.key);
    const reader = has(Decoration.NoPerspective) ? 'readLinear' : 'readPerspective';
    const place = at ?? (has(Decoration.Centroid) ? AT.centroid : AT.centre);
    storeWord(
      code,
      input,
      isFlat(input) ? wrapper.call(code, 'readFlat', [word]) : wrapper.call(code, reader, [word, place]),
    );
  }
}

/** Moves all the inputs to the point, reads the one that is wanted, and moves them back. */
function interpolateAt(wrapper: Wrapper, code: Code, { operands: [, kind, pointer, argument] }: Instruction): number {
  const { module } = code;
  if (kind === INTERPOLATE_AT.centroid) wrapper.call(code, 'moveToCentroid');
  else if (kind === INTERPOLATE_AT.offset) wrapper.call(code, 'moveToOffset', [], argument);
  else wrapper.call(code, 'moveToSample', [], code.value(Op.Bitcast, module.numericType('int'), argument));
  const value = code.load(pointer);
  code.call(wrapper.stubs.loadVaryings);
  return value;
}

/** A lane that discards must live on, as other pixels read its fragment, and its own may be another. */
function deferDiscard(wrapper: Wrapper, code: Code, { op }: Instruction): number | null | undefined {
  if (op === Op.IsHelperInvocationEXT) return wrapper.call(code, 'isHelper');
  if (op !== Op.DemoteToHelperInvocation && !DISCARDS.includes(op)) return undefined;
  wrapper.call(code, 'markDiscarded');
  if (op !== Op.DemoteToHelperInvocation) code.do(Op.Return);
  return null;
}

export async function emulateFragment(shader: Shader, { keys }: VertexRecord, defines: Defines): Promise<Shader> {
  const module = defines.USES_QUADS ? await withDiscardsInEntry(shader.code) : new SpirvModule(shader.code);
  // A promise about the depth at the coarse centre does not hold at each pixel.
  removeModes(module, ExecutionMode.DepthGreater, ExecutionMode.DepthLess, ExecutionMode.DepthUnchanged);
  if (defines.TESTS_LATE) removeModes(module, ExecutionMode.EarlyFragmentTests);
  const own = callTree(module);
  const inputs = scalarsOf(module, StorageClass.Input);
  const varyings = inputs.used.filter(isVarying);
  const outputs = scalarsOf(module, StorageClass.Output).used.filter(({ builtIn }) => builtIn !== BuiltIn.SampleMask);
  makePrivate(module, inputs.declared.filter(isVarying));
  const stubs = ['loadVaryings', 'loadVaryingsAtPoint', 'shareOutputs'];
  const wrapper = await wrapFragment(module, FRAGMENT_GLSL + primitive + fragment, defines, READERS, stubs);
  wrapper.fill('loadVaryings', (code) => {
    loadVaryings(wrapper, code, varyings, keys);
  });
  wrapper.fill('loadVaryingsAtPoint', (code) => {
    loadVaryings(wrapper, code, varyings, keys, AT.point);
  });
  wrapper.fill('shareOutputs', (code) => {
    if (!defines.USES_QUADS) return;
    for (const output of outputs) storeWord(code, output, wrapper.call(code, 'share', [], loadWord(code, output)));
  });
  replaceInstructions(
    module,
    (instruction, code) => {
      if (interpolationOf(module, instruction) !== undefined) return interpolateAt(wrapper, code, instruction);
      return defines.USES_QUADS ? deferDiscard(wrapper, code, instruction) : undefined;
    },
    own,
  );
  return wrapper.finish(shader);
}
