// Joins what a pipeline's stages say of each set and binding, and checks the totals against the adapter's limits.
import { checkLimit } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import type { BindingUse, Shader, ShaderBinding } from '../../shader/index.js';
import type { Limits } from '../adapter/adapter.js';
import { BINDING_KINDS, LIMIT_GROUPS } from './binding-kinds.js';
import { STAGES } from './stages.js';

/** In one pipeline, counting each element of an array that has a length. */
export const MAX_DESCRIPTORS = 4096;

/** A set and binding that the shaders use, with all that they say of it. */
export interface Slot extends Omit<ShaderBinding, 'used'> {
  /** `'set.binding'`, as the shaders declare it. */
  readonly key: string;
  readonly path: string;
  /** `VkShaderStageFlags`. */
  readonly stages: number;
  /** Its number of descriptors; 0 for an open array, which takes any number. */
  readonly count: number;
}

export function slotKey({ set, binding }: Pick<BindingUse, 'set' | 'binding'>): string {
  return `${set}.${binding}`;
}

function join(slot: Slot, added: Slot): Slot {
  const combines = [slot.kind, added.kind].every((kind) => kind.includes('sample'));
  // HLSL compilers put an array of textures and its one sampler on the same binding.
  const isLoneSampler = ({ kind, length }: Slot): boolean => kind === 'sampler' && length === undefined;
  // GLSL gives an open array a length in any stage that indexes it only with constants.
  const areArrays = slot.length !== undefined && added.length !== undefined;
  const isOpen = areArrays && slot.count * added.count === 0;
  const sized = isLoneSampler(slot) || (isOpen && added.count === 0) ? added : slot;
  const countsFit = slot.count === added.count || isOpen || isLoneSampler(slot) || isLoneSampler(added);
  const [a, b] = [slot, added].map(({ image, texels }) => JSON.stringify(image ?? texels));
  const imagesDiffer = a && b && a !== b;
  if ((slot.kind !== added.kind && !combines) || imagesDiffer || !countsFit) {
    const problem = `it and ${added.path} are both at set ${slot.set}, binding ${slot.binding}, but differ in type`;
    throw new ValidationError(slot.path, problem);
  }
  return {
    ...sized,
    kind: slot.kind === added.kind ? slot.kind : 'combined-image-sampler',
    names: [...new Set([...slot.names, ...added.names])],
    stages: slot.stages | added.stages,
    written: slot.written || added.written,
    atomic: slot.atomic || added.atomic,
    readsTexels: slot.readsTexels || added.readsTexels,
    image: slot.image ?? added.image,
    block: slot.block &&
      added.block && {
        kind: 'struct',
        size: Math.max(slot.block.size, added.block.size),
        members: [...slot.block.members, ...added.block.members],
      },
  };
}

export function slotsOf(shaders: readonly Shader[]): Slot[] {
  const slots = new Map<string, Slot>();
  for (const { stage, reflection } of shaders) {
    for (const binding of reflection.bindings.filter(({ used }) => used)) {
      const key = slotKey(binding);
      const path = `bind.${binding.names.at(0) ?? key}`;
      const slot: Slot = { ...binding, key, path, stages: STAGES[stage].bit, count: binding.length ?? 1 };
      const earlier = slots.get(key);
      slots.set(key, earlier ? join(earlier, slot) : slot);
    }
  }
  const sorted = [...slots.values()].sort((a, b) => a.set - b.set || a.binding - b.binding);
  // Two stages may give one name to different bindings. It then means the last.
  const owners = new Map(sorted.flatMap(({ names, key }) => names.map((name) => [name, key])));
  return sorted.map((slot) => {
    const names = slot.names.filter((name) => owners.get(name) === slot.key);
    return names.length === slot.names.length ? slot : { ...slot, names, path: `bind.${names.at(0) ?? slot.key}` };
  });
}

function total(slots: readonly Slot[]): number {
  return slots.reduce((sum, { count }) => sum + count, 0);
}

function inGroup(slots: readonly Slot[], group: (typeof LIMIT_GROUPS)[number]): Slot[] {
  return slots.filter(({ kind }) => BINDING_KINDS[kind].countsAs.includes(group));
}

export function checkSlotLimits(limits: Limits, slots: readonly Slot[]): void {
  checkLimit('bind', 'the number of descriptors', total(slots), Math.min(MAX_DESCRIPTORS, limits.maxPerStageResources));
  for (const { path, set, binding, kind, block } of slots) {
    checkLimit(path, 'its set', set, limits.maxBoundDescriptorSets - 1);
    checkLimit(path, 'its binding', binding, MAX_DESCRIPTORS - 1);
    const maxSize = kind === 'uniform-buffer' ? limits.maxUniformBufferRange : limits.maxStorageBufferRange;
    checkLimit(path, 'its size in bytes', block?.size ?? 0, maxSize);
  }
  for (const group of LIMIT_GROUPS) {
    const members = inGroup(slots, group);
    const what = `the number of ${group.replace(/\B[A-Z]/, ' $&').toLowerCase()}`;
    checkLimit('bind', what, total(members), limits[`maxDescriptorSet${group}`]);
    for (const [stage, { bit }] of Object.entries(STAGES)) {
      const ofStage = members.filter(({ stages }) => stages & bit);
      checkLimit(stage, what, total(ofStage), limits[`maxPerStageDescriptor${group}`]);
    }
  }
}

/** The most elements that an open array can have: its share of what the pipeline's other bindings leave. */
export function capacityOf({ kind }: Slot, slots: readonly Slot[], limits: Limits, maxPerSet: number): number {
  // Each open array also takes one storage buffer, which holds its length.
  const lengths = slots.filter(({ count }) => count === 0).length;
  const share = (rivals: readonly Slot[], limit: number): number =>
    Math.floor((limit - total(rivals)) / rivals.filter(({ count }) => count === 0).length);
  const byGroup = BINDING_KINDS[kind].countsAs.map((group) => {
    const limit = Math.min(limits[`maxDescriptorSet${group}`], limits[`maxPerStageDescriptor${group}`]);
    return share(inGroup(slots, group), limit - (group === 'StorageBuffers' ? lengths : 0));
  });
  const inStage = share(slots, limits.maxPerStageResources - lengths - limits.maxColorAttachments);
  return Math.min(...byGroup, inStage, maxPerSet - 1);
}
