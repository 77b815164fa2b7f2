// What a fragment shader does, as far as shading rates care.
import { memoize } from '../../base/memoize.js';
import type { PipelineDraft } from '../../core/index.js';
import {
  BuiltIn,
  callTree,
  Decoration,
  type Instruction,
  loadShader,
  namesOf,
  Op,
  type Shader,
  SpirvModule,
  StorageClass,
} from '../../shader/index.js';
import { isRepeated, type ShadingRate } from '../rates.js';
import { type Scalar, scalarsOf } from './scalars.js';

export interface FragmentFacts {
  /** The inputs that it uses. */
  readonly inputs: readonly Scalar[];
  readonly readsMask: boolean;
  readonly writesMask: boolean;
  readonly writesDepthOrStencil: boolean;
  readonly discards: boolean;
  /** Whether it takes derivatives, or looks at the rest of its quad in another way. */
  readonly usesQuads: boolean;
  /** Whether it uses subgroups beyond quads, a clock or an interlock, which tell one lane from another. */
  readonly seesLanes: boolean;
  readonly usesCentroid: boolean;
  /** Those of `INTERPOLATE_AT` that it calls. */
  readonly interpolatesAt: ReadonlySet<number>;
  readonly stores: boolean;
  readonly readsHelper: boolean;
  /** Whether it runs once for each sample, whatever the rate, unless that is 'none'. */
  readonly shadesSamples: boolean;
}

/** GLSL.std.450's instructions. */
export const INTERPOLATE_AT = { centroid: 76, sample: 77, offset: 78 };
export const DISCARDS: readonly number[] = [Op.Kill, Op.TerminateInvocation];
const LANE_OPERATIONS = /^GroupNonUniform(?!Quad)|^Subgroup|Interlock|ReadClock/;

export function interpolationOf(module: SpirvModule, { op, operands }: Instruction): number | undefined {
  if (op !== Op.ExtInst || !Object.values(INTERPOLATE_AT).includes(operands[1])) return undefined;
  return operands[0] === module.instructionSet('GLSL.std.450') ? operands[1] : undefined;
}

const SHARED_MEMORY: readonly number[] = [
  StorageClass.StorageBuffer,
  StorageClass.Uniform,
  StorageClass.PhysicalStorageBuffer,
  StorageClass.Image,
];

/** Whether an instruction writes to a buffer or an image. Its first operand is then the target. */
export function isStore(module: SpirvModule, { op, operands }: Instruction): boolean {
  if (op === Op.ImageWrite) return true;
  const writes = /^(Store|CopyMemory|Atomic(?!Load))/.test(namesOf(Op, op)[0]);
  return writes && SHARED_MEMORY.includes(module.typeOf(operands[0]).operands[0]);
}

export function isQuadOperation(op: number): boolean {
  return /DPd|Fwidth|ImplicitLod|QueryLod|GroupNonUniformQuad/.test(namesOf(Op, op)[0]);
}

function examine({ code, reflection }: Shader): FragmentFacts {
  const module = new SpirvModule(code);
  const inputs = scalarsOf(module, StorageClass.Input).used;
  const outputs = scalarsOf(module, StorageClass.Output).used;
  const instructions = callTree(module).flatMap(({ body }) => body);
  const ops = [...new Set(instructions.map(({ op }) => op))];
  const has = (scalars: readonly Scalar[], ...builtIns: (number | undefined)[]): boolean =>
    scalars.some(({ builtIn }) => builtIns.includes(builtIn));
  const isQualified = (qualifier: number): boolean => inputs.some(({ qualifiers }) => qualifiers.includes(qualifier));
  const interpolatesAt = new Set(instructions.flatMap((each) => interpolationOf(module, each) ?? []));
  return {
    inputs,
    readsMask: has(inputs, BuiltIn.SampleMask),
    readsHelper: has(inputs, BuiltIn.HelperInvocation) || ops.includes(Op.IsHelperInvocationEXT),
    writesMask: has(outputs, BuiltIn.SampleMask),
    writesDepthOrStencil: has(outputs, BuiltIn.FragDepth, BuiltIn.FragStencilRefEXT),
    discards: ops.some((op) => DISCARDS.includes(op) || op === Op.DemoteToHelperInvocation),
    usesQuads: ops.some(isQuadOperation),
    seesLanes:
      ops.some((op) => LANE_OPERATIONS.test(namesOf(Op, op)[0])) ||
      [...reflection.builtIns].some((name) => /^Subgroup|FullyCovered/.test(name)),
    usesCentroid: interpolatesAt.has(INTERPOLATE_AT.centroid) || isQualified(Decoration.Centroid),
    interpolatesAt,
    stores: instructions.some((each) => isStore(module, each)),
    shadesSamples: has(inputs, BuiltIn.SampleId, BuiltIn.SamplePosition) || isQualified(Decoration.Sample),
  };
}

export const factsOf = memoize(examine);

/** Whether a /px entry changes the shader's result. Its invocations all see the same inputs, so usually it does not. */
export function noticesRepeats(
  { stores, readsHelper, usesQuads }: FragmentFacts,
  rates: readonly ShadingRate[],
): boolean {
  return (stores || (readsHelper && usesQuads)) && rates.some(isRepeated);
}

/** A draft's fragment shader. A pipeline that has none is given an empty one. */
export async function fragmentOf({ shaders }: PipelineDraft): Promise<Shader> {
  if (shaders.at(-1)?.stage !== 'fragment')
    shaders.push(await loadShader('#version 450\nvoid main() {}', 'fragment', 'fragment'));
  return shaders[shaders.length - 1];
}
