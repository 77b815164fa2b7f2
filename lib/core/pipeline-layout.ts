// Joins the bindings and push constants of a pipeline's stages into its layout.
import { checkLimit } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import * as vk from '../binding/vk.js';
import type { BindingKind, BindingUse, Sampling, Shader, ShaderBinding } from '../shader/index.js';
import type { Limits } from './adapter.js';
import type { Core } from './core.js';
import type { PipelineDraft } from './extension.js';
import { PushBlock } from './push.js';

/** In one pipeline, counting each element of an array. */
export const MAX_DESCRIPTORS = 4096;

export const STAGE_BITS = {
  vertex: vk.SHADER_STAGE_VERTEX_BIT,
  tessellationControl: vk.SHADER_STAGE_TESSELLATION_CONTROL_BIT,
  tessellationEvaluation: vk.SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
  geometry: vk.SHADER_STAGE_GEOMETRY_BIT,
  fragment: vk.SHADER_STAGE_FRAGMENT_BIT,
  compute: vk.SHADER_STAGE_COMPUTE_BIT,
};

const DESCRIPTOR_TYPES: Record<BindingKind, number> = {
  'uniform-buffer': vk.DESCRIPTOR_TYPE_UNIFORM_BUFFER,
  'storage-buffer': vk.DESCRIPTOR_TYPE_STORAGE_BUFFER,
  sampler: vk.DESCRIPTOR_TYPE_SAMPLER,
  'sampled-image': vk.DESCRIPTOR_TYPE_SAMPLED_IMAGE,
  'combined-image-sampler': vk.DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
  'storage-image': vk.DESCRIPTOR_TYPE_STORAGE_IMAGE,
};

const COUNTED_AS = {
  UniformBuffers: ['uniform-buffer'],
  StorageBuffers: ['storage-buffer'],
  Samplers: ['sampler', 'combined-image-sampler'],
  SampledImages: ['sampled-image', 'combined-image-sampler'],
  StorageImages: ['storage-image'],
};

/** A set and binding that the shaders use, with all that they say of it. */
export interface Slot extends Omit<ShaderBinding, 'used'> {
  readonly key: string;
  readonly path: string;
  readonly stages: number;
  readonly count: number;
  readonly anyDimension?: boolean;
}

/** A slot that takes a value by name. */
export interface InputSlot extends Slot {
  /** Its offset is given as the set is bound, so that one set serves every offset. */
  readonly dynamic: boolean;
}

export interface SetLayout {
  readonly index: number;
  readonly handle: number;
  readonly bindings: readonly (Slot & { readonly type: number })[];
  /** Indices into `inputs`, in binding order. */
  readonly dynamicInputs: readonly number[];
}

export interface PipelineLayout extends Pick<PipelineDraft, 'derived' | 'checks'> {
  readonly handle: number;
  readonly inputs: readonly InputSlot[];
  readonly inputByKey: ReadonlyMap<string, number>;
  /** Every name that may be bound, with its index into `inputs`; -1 for a binding that is declared but not used. */
  readonly inputByName: ReadonlyMap<string, number>;
  readonly sets: readonly SetLayout[];
  /** Those that follow the rules of ordinary sampling. */
  readonly samplings: readonly Sampling[];
  readonly writes: boolean;
  readonly push: PushBlock;
  readonly pushStages: number;
}

export function slotKey({ set, binding }: Pick<BindingUse, 'set' | 'binding'>): string {
  return `${set}.${binding}`;
}

function join(slot: Slot, added: Slot): Slot {
  const kinds = [slot.kind, added.kind];
  const combines = kinds.every((kind) => kind.includes('sample'));
  const differs = slot.image && added.image && JSON.stringify(slot.image) !== JSON.stringify(added.image);
  if ((slot.kind !== added.kind && !combines) || differs || slot.count !== added.count) {
    const problem = `it and ${added.path} are both at set ${slot.set}, binding ${slot.binding}, but differ in type`;
    throw new ValidationError(slot.path, problem);
  }
  return {
    ...slot,
    kind: slot.kind === added.kind ? slot.kind : 'combined-image-sampler',
    names: [...new Set([...slot.names, ...added.names])],
    stages: slot.stages | added.stages,
    written: slot.written || added.written,
    atomic: slot.atomic || added.atomic,
    image: slot.image ?? added.image,
    block: slot.block &&
      added.block && {
        kind: 'struct',
        size: Math.max(slot.block.size, added.block.size),
        members: [...slot.block.members, ...added.block.members],
      },
  };
}

function slotsOf(shaders: readonly Shader[]): Slot[] {
  const slots = new Map<string, Slot>();
  for (const { stage, reflection } of shaders) {
    for (const binding of reflection.bindings.filter(({ used }) => used)) {
      const key = slotKey(binding);
      const slot: Slot = {
        ...binding,
        key,
        path: `bind.${binding.names.at(0) ?? key}`,
        stages: STAGE_BITS[stage],
        count: binding.length ?? 1,
      };
      const earlier = slots.get(key);
      slots.set(key, earlier ? join(earlier, slot) : slot);
    }
  }
  return [...slots.values()].sort((a, b) => a.set - b.set || a.binding - b.binding);
}

function checkLimits(limits: Limits, slots: readonly Slot[], push: PushBlock): void {
  const total = (some: readonly Slot[]): number => some.reduce((sum, { count }) => sum + count, 0);
  checkLimit('push', 'the size of the push constants in bytes', push.wordCount * 4, limits.maxPushConstantsSize);
  checkLimit('bind', 'the number of descriptors', total(slots), Math.min(MAX_DESCRIPTORS, limits.maxPerStageResources));
  for (const { path, set, binding, kind, block } of slots) {
    checkLimit(path, 'its set', set, limits.maxBoundDescriptorSets - 1);
    checkLimit(path, 'its binding', binding, MAX_DESCRIPTORS - 1);
    const maxSize = kind === 'uniform-buffer' ? limits.maxUniformBufferRange : limits.maxStorageBufferRange;
    checkLimit(path, 'its size in bytes', block?.size ?? 0, maxSize);
  }
  for (const group of Object.keys(COUNTED_AS) as (keyof typeof COUNTED_AS)[]) {
    const members = slots.filter(({ kind }) => COUNTED_AS[group].includes(kind));
    const what = `the number of ${group.replace(/\B[A-Z]/, ' $&').toLowerCase()}`;
    checkLimit('bind', what, total(members), limits[`maxDescriptorSet${group}`]);
    for (const [stage, bit] of Object.entries(STAGE_BITS)) {
      checkLimit(
        stage,
        what,
        total(members.filter(({ stages }) => stages & bit)),
        limits[`maxPerStageDescriptor${group}`],
      );
    }
  }
}

function namesOf(declared: readonly Shader[], inputs: readonly Slot[]): Map<string, number> {
  const inputByName = new Map<string, number>();
  for (const binding of declared.flatMap(({ reflection }) => reflection.bindings)) {
    const index = inputs.findIndex(({ key }) => key === slotKey(binding));
    for (const name of [...binding.names, slotKey(binding)]) inputByName.set(name, binding.used ? index : -1);
  }
  inputs.forEach(({ names, key }, index) => {
    for (const name of [...names, key]) inputByName.set(name, index);
  });
  return inputByName;
}

function createSetLayout(core: Core, bindings: SetLayout['bindings']): number {
  const pBindings = bindings.map(({ binding, type, count, stages }) => ({
    binding,
    descriptorType: type,
    descriptorCount: count,
    stageFlags: stages,
  }));
  return core.memo(
    `set ${JSON.stringify(pBindings)}`,
    () => core.vulkan.call('vkCreateDescriptorSetLayout', { pCreateInfo: { pBindings } }).pSetLayout,
  );
}

/** `original` are the caller's shaders, and `draft` has them as the extensions left them. */
export function createLayout(core: Core, original: readonly Shader[], draft: PipelineDraft): PipelineLayout {
  const { shaders, derived, descriptorTypes } = draft;
  const pushing = shaders.filter(({ reflection }) => reflection.pushConstants);
  const push = new PushBlock([...original, ...shaders].flatMap(({ reflection }) => reflection.pushConstants ?? []));
  const final = slotsOf(shaders);
  checkLimits(core.limits, final, push);

  const own = slotsOf(original);
  const hidden = final.filter(({ key }) => !derived.has(key) && !own.some((slot) => slot.key === key));
  let dynamicLeft = core.limits.maxDescriptorSetUniformBuffersDynamic;
  const inputs = [...own, ...hidden].map((slot) => ({
    ...slot,
    anyDimension: draft.anyDimension.has(slot.key) && !final.some(({ key }) => key === slot.key),
    dynamic: slot.kind === 'uniform-buffer' && slot.count === 1 && !derived.has(slot.key) && dynamicLeft-- > 0,
  }));
  const inputByKey = new Map(inputs.map(({ key }, index) => [key, index]));
  const isDynamic = ({ key }: Slot): boolean => inputs.some((input) => input.key === key && input.dynamic);

  const sets = Array.from({ length: (final.at(-1)?.set ?? -1) + 1 }, (_, index): SetLayout => {
    const bindings = final
      .filter(({ set }) => set === index)
      .map((slot) => {
        const usual = isDynamic(slot) ? vk.DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC : DESCRIPTOR_TYPES[slot.kind];
        return { ...slot, type: descriptorTypes.get(slot.key) ?? usual };
      });
    const dynamicInputs = bindings.filter(isDynamic).map(({ key }) => inputByKey.get(key) as number);
    return { index, handle: createSetLayout(core, bindings), bindings, dynamicInputs };
  });
  // A rewritten shader may no longer read the constants that the caller still pushes.
  const pushStages = (pushing.length > 0 ? pushing : shaders).reduce((all, { stage }) => all | STAGE_BITS[stage], 0);
  const pCreateInfo = {
    pSetLayouts: sets.map(({ handle }) => handle),
    pPushConstantRanges: push.wordCount > 0 ? [{ stageFlags: pushStages, size: push.wordCount * 4 }] : [],
  };
  return {
    handle: core.memo(
      `layout ${JSON.stringify(pCreateInfo)}`,
      () => core.vulkan.call('vkCreatePipelineLayout', { pCreateInfo }).pPipelineLayout,
    ),
    inputs,
    inputByKey,
    inputByName: namesOf(original, inputs),
    sets: sets.filter(({ bindings }) => bindings.length > 0),
    samplings: original.flatMap((s) => s.reflection.samplings).filter(({ opcode }) => !draft.ownSamplings.has(opcode)),
    writes: final.some(({ written }) => written),
    derived,
    checks: draft.checks,
    push,
    pushStages,
  };
}
