// Rewrites a fragment shader to run inside fragment.glsl.
import {
  BuiltIn,
  Capability,
  type Code,
  Decoration,
  ExecutionMode,
  type Instruction,
  Op,
  replaceInstructions,
  callTree,
  type Shader,
  SpirvModule,
  StorageClass,
} from '../../shader/index.js';
import { removeModes } from '../rewrite/adapt.js';
import { INTERPOLATE_AT, interpolationOf } from '../rewrite/fragment-shader.js';
import { FRAGMENT_GLSL } from '../rewrite/parameters.js';
import { loadWord, makePrivate, type Scalar, scalarsOf, storeWord } from '../rewrite/scalars.js';
import { type Defines, RATE_READERS, wrapFragment, type Wrapper } from '../rewrite/wrapper.js';
import { deferDiscards, withDiscardsInEntry } from './discards.js';
import fragment from './fragment.glsl';
import primitive from './primitive.glsl';
import { isFlat, isLinear, isVarying, type VertexRecord } from './record.js';

const READERS = {
  ...RATE_READERS,
  [BuiltIn.SampleMask]: 'readSampleMask',
  [BuiltIn.FragCoord]: 'readFragCoord',
  [BuiltIn.PointCoord]: 'readPointCoord',
  [BuiltIn.HelperInvocation]: 'readHelperInvocation',
};

/** Indices into fragment.glsl's `weights`. */
const AT = { centre: 0, centroid: 1, point: 2 };

function loadVaryings(
  wrapper: Wrapper,
  code: Code,
  inputs: readonly Scalar[],
  keys: readonly string[],
  at?: number,
): void {
  for (const input of inputs) {
    const word = keys.indexOf(input.key);
    const reader = isLinear(input) ? 'readLinear' : 'readPerspective';
    const place = at ?? (input.qualifiers.includes(Decoration.Centroid) ? AT.centroid : AT.centre);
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

const FINE_DERIVATIVES: Partial<Record<number, number>> = {
  [Op.DPdx]: Op.DPdxFine,
  [Op.DPdy]: Op.DPdyFine,
  [Op.Fwidth]: Op.FwidthFine,
};
const COARSE_DERIVATIVES: Partial<Record<number, number>> = {
  [Op.DPdxCoarse]: Op.DPdxFine,
  [Op.DPdyCoarse]: Op.DPdyFine,
  [Op.FwidthCoarse]: Op.FwidthFine,
};
const SUBGROUP_SCOPE = 3;

/** Vulkan leaves these to the driver. NVIDIA's plain derivatives are fine, and its coarse ones are the first lane's. */
function derivative(code: Code, { op, type, operands }: Instruction): number | undefined {
  const { module } = code;
  const fineOp = FINE_DERIVATIVES[op] ?? COARSE_DERIVATIVES[op];
  if (fineOp === undefined) return undefined;
  module.capabilities.add(Capability.DerivativeControl);
  const fine = code.value(fineOp, type, ...operands);
  if (op in FINE_DERIVATIVES) return fine;
  return code.value(
    Op.GroupNonUniformQuadBroadcast,
    type,
    module.constant('uint', SUBGROUP_SCOPE),
    fine,
    module.constant('uint', 0),
  );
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
    (instruction, code) =>
      interpolationOf(module, instruction) ? interpolateAt(wrapper, code, instruction) : derivative(code, instruction),
    own,
  );
  if (defines.USES_QUADS) deferDiscards(wrapper, own);
  return wrapper.finish(shader);
}
