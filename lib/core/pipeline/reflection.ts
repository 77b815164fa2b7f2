// The public form of reflection: what a pipeline's stages declare, joined, as data that survives JSON.
import type {
  BindingKind,
  ImageType,
  InterfaceSlot,
  Shader,
  ShaderStage,
  SpecializationConstant,
  StructType,
} from '../../shader/index.js';
import { type Format, formatNamed } from '../format/formats.js';
import { slotKey } from './slots.js';

export type StageInterface = Pick<Shader, 'stage' | 'reflection' | 'specialization'>;

/** A resource that a shader declares. */
export interface BindingReflection {
  /** Its instance name, or else its block's name, or else `'set.binding'`. */
  name: string;
  /** The other names that it can be bound by. */
  aliases: string[];
  /** Its descriptor set. */
  set: number;
  /** Its number in the set. */
  binding: number;
  /** The kind of resource that it takes. */
  kind: BindingKind;
  /** Of an array; 0 where the shader gives it none. */
  length?: number;
  /** The stages that use it. With none, it need not be bound. */
  stages: ShaderStage[];
  /** Whether a stage may store to it. */
  written: boolean;
  /** For an image. `format` is the one that a storage image declares. */
  image?: Omit<ImageType, 'format'> & { format?: Format };
}

/** What a pipeline's shaders declare. */
export interface PipelineReflection {
  /** Those of the first stage, such as vertex attributes: an entry for each location. */
  inputs: InterfaceSlot[];
  /** Those of the last stage, such as colour targets. */
  outputs: InterfaceSlot[];
  /** In order of set and binding. */
  bindings: BindingReflection[];
  /** The layout of each uniform and storage block, by its binding's `name`. */
  blocks: Record<string, StructType>;
  /** The layout of the push constants, where there are any. */
  pushConstants?: StructType;
  /** The specialization constants. */
  constants: SpecializationConstant[];
  /** The `local_size`; ones for a stage that has no workgroups. */
  workgroupSize: [number, number, number];
}

/** Stages may each declare some of a block's members, or use some. */
function joinBlocks(blocks: readonly StructType[]): StructType | undefined {
  if (blocks.length === 0) return undefined;
  const all = blocks.flatMap(({ members }) => members).sort((a, b) => a.offset - b.offset || +a.used - +b.used);
  const members = new Map(all.map((member) => [`${member.offset} ${member.name}`, member]));
  return { kind: 'struct', members: [...members.values()], size: Math.max(...blocks.map(({ size }) => size)) };
}

function describeBindings(stages: readonly StageInterface[]): Pick<PipelineReflection, 'bindings' | 'blocks'> {
  const declared = stages
    .flatMap(({ stage, reflection }) => reflection.bindings.map((binding) => ({ ...binding, stage })))
    .sort((a, b) => a.set - b.set || a.binding - b.binding || +b.used - +a.used);
  // As in `slotsOf`, a name that two bindings share means the last that is used.
  const byUse = declared.toSorted((a, b) => +a.used - +b.used);
  const owners = new Map(byUse.flatMap((binding) => binding.names.map((name) => [name, slotKey(binding)])));
  const blocks: [string, StructType | undefined][] = [];
  const bindings = [...new Set(declared.map(slotKey))].map((key): BindingReflection => {
    const all = declared.filter((each) => slotKey(each) === key);
    const used = all.filter((each) => each.used);
    const deciding = used.length > 0 ? used : all.slice(0, 1);
    const [name, ...aliases] = new Set([
      ...all.flatMap(({ names }) => names).filter((each) => owners.get(each) === key),
      key,
    ]);
    const { set, binding, kind, length, image } = deciding.find((each) => each.image) ?? deciding[0];
    blocks.push([name, joinBlocks(deciding.flatMap(({ block }) => block ?? []))]);
    return {
      name,
      aliases,
      set,
      binding,
      length,
      // HLSL compilers put a texture and its sampler on one binding.
      kind: image && deciding.some((each) => each.kind !== kind) ? 'combined-image-sampler' : kind,
      stages: [...new Set(used.map(({ stage }) => stage))],
      written: used.some(({ written }) => written),
      image: image && { ...image, format: image.format === 0 ? undefined : (formatNamed(image.format) as Format) },
    };
  });
  return { bindings, blocks: Object.fromEntries(blocks) as PipelineReflection['blocks'] };
}

export function describeStages(stages: readonly StageInterface[]): PipelineReflection {
  const [first, last] = [stages[0], stages[stages.length - 1]];
  const constants = stages.flatMap(({ specialization }) => specialization?.constants ?? []);
  const described = {
    inputs: first.reflection.inputs,
    outputs: last.reflection.outputs,
    ...describeBindings(stages),
    pushConstants: joinBlocks(stages.flatMap(({ reflection }) => reflection.pushConstants ?? [])),
    constants: [...new Map(constants.map((constant) => [constant.name, constant])).values()],
    workgroupSize: first.reflection.workgroupSize,
  };
  // A copy, since shaders are shared through a cache. It also drops what is undefined.
  return JSON.parse(JSON.stringify(described)) as PipelineReflection;
}
