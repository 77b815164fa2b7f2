// Rewrites a fragment shader to run inside fragment.glsl.
import {
  BuiltIn,
  Capability,
  type Code,
  Decoration,
  ExecutionMode,
  INLINE,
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
import { loadWord, makePrivate, scalarsOf, storeWord } from '../rewrite/scalars.js';
import { type Defines, RATE_READERS, wrapFragment, type Wrapper } from '../rewrite/wrapper.js';
import { deferDiscards, withDiscardsInEntry } from './discards.js';
import fragment from './fragment.glsl';
import primitive from './primitive.glsl';
import { interpolationKind, isVarying, type VertexRecord } from './record.js';
import { guardStores } from './stores.js';

/** The GLSL routine that gives each built-in its value for the coarse fragment. */
const READERS = {
  ...RATE_READERS,
  [BuiltIn.SampleMask]: 'readSampleMask',
  [BuiltIn.FragCoord]: 'readFragCoord',
  [BuiltIn.PointCoord]: 'readPointCoord',
  [BuiltIn.HelperInvocation]: 'readHelperInvocation',
  [BuiltIn.BaryCoordKHR]: 'readBaryCoord',
  [BuiltIn.BaryCoordNoPerspKHR]: 'readLinearBaryCoord',
};

/** Indices into fragment.glsl's `weights`. */
const AT = { centre: 0, centroid: 1, point: 2 };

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

/** Each derivative's plain, fine and coarse instructions, and the bit of fragment.glsl's `mirror` that negates it. */
const DERIVATIVES: readonly { ops: readonly number[]; axis: number }[] = [
  { ops: [Op.DPdx, Op.DPdxFine, Op.DPdxCoarse], axis: 1 },
  { ops: [Op.DPdy, Op.DPdyFine, Op.DPdyCoarse], axis: 2 },
  { ops: [Op.Fwidth, Op.FwidthFine, Op.FwidthCoarse], axis: 0 },
];
const SUBGROUP_SCOPE = 3;

/**
 * Replaces a derivative or a quad broadcast, allowing for mirrored lanes. Vulkan leaves the precision of derivatives to
 * the driver; on NVIDIA's, plain ones equal the fine ones, and coarse ones are those of the quad's first lane.
 */
function quadOperation(wrapper: Wrapper, code: Code, { op, type, operands }: Instruction): number | undefined {
  const { module } = code;
  const broadcast = (value: number, lane: number): number =>
    code.value(
      Op.GroupNonUniformQuadBroadcast,
      type,
      module.constant('uint', SUBGROUP_SCOPE),
      value,
      wrapper.call(code, 'mirrorLane', [], lane),
    );
  if (op === Op.GroupNonUniformQuadBroadcast) return broadcast(operands[1], operands[2]);
  const derivative = DERIVATIVES.find(({ ops }) => ops.includes(op));
  if (!derivative) return undefined;
  module.capabilities.add(Capability.DerivativeControl);
  const [, fineOp, coarseOp] = derivative.ops;
  const seen = code.value(fineOp, type, ...operands);
  const isMirrored = wrapper.call(code, 'isMirrored', [derivative.axis]);
  const fine = code.value(Op.Select, type, isMirrored, code.value(Op.FNegate, type, seen), seen);
  return op === coarseOp ? broadcast(fine, module.constant('uint', 0)) : fine;
}

export async function emulateFragment(
  shader: Shader,
  { keys, macro }: VertexRecord,
  defines: Defines,
): Promise<Shader> {
  const module = defines.USES_QUADS ? await withDiscardsInEntry(shader.code) : new SpirvModule(shader.code);
  // A promise about the depth at the coarse centre does not hold at each pixel.
  removeModes(module, ExecutionMode.DepthGreater, ExecutionMode.DepthLess, ExecutionMode.DepthUnchanged);
  if (defines.TESTS_LATE) removeModes(module, ExecutionMode.EarlyFragmentTests);
  const own = callTree(module);
  const initialized = module.variables().filter(({ operands }) => operands.length > 1);
  const inputs = scalarsOf(module, StorageClass.Input);
  const varyings = inputs.used.filter(isVarying);
  const outputs = scalarsOf(module, StorageClass.Output).used.filter(({ builtIn }) => builtIn !== BuiltIn.SampleMask);
  makePrivate(module, inputs.declared.filter(isVarying));
  const stubs = ['loadVaryings', 'loadVaryingsAtPoint', 'shareOutputs', 'resetGlobals'];
  const wrapper = await wrapFragment(module, FRAGMENT_GLSL + macro + primitive + fragment, defines, READERS, stubs);
  const loadVaryings =
    (at?: number) =>
    (code: Code): void => {
      for (const input of varyings) {
        const [word, kind] = [keys.indexOf(input.key), interpolationKind(input)];
        const overflows = kind !== 'Flat' && word >= 4 * Number(defines.CORNER_VECTORS);
        const place = at ?? (input.qualifiers.includes(Decoration.Centroid) ? AT.centroid : AT.centre);
        const args = [word, kind === 'Corner' ? input.path[0] : place];
        storeWord(code, input, wrapper.call(code, overflows ? 'readOverflow' : `read${kind}`, args));
      }
    };
  wrapper.fill('loadVaryings', loadVaryings());
  wrapper.fill('loadVaryingsAtPoint', loadVaryings(AT.point));
  wrapper.fill('shareOutputs', (code) => {
    if (!defines.USES_QUADS) return;
    for (const output of outputs) storeWord(code, output, wrapper.call(code, 'share', [], loadWord(code, output)));
  });
  wrapper.fill('resetGlobals', (code) => {
    for (const { id, operands } of initialized) code.store(id, operands[1]);
  });
  replaceInstructions(
    module,
    (instruction, code) =>
      (interpolationOf(module, instruction) ? interpolateAt : quadOperation)(wrapper, code, instruction),
    own,
  );
  if (defines.USES_QUADS) deferDiscards(wrapper, own);
  if (defines.STORES) guardStores(wrapper, own, shader.reflection.prints);
  return wrapper.finish(shader, defines.STORES ? INLINE : []);
}
