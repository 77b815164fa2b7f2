// Allocates the driver's descriptor sets, and encodes what is written to them.
import { Op, type Stream, type Vulkan } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import { DEVICE_MEMORY } from '../memory/memory-types.js';
import { BINDING_KINDS } from '../pipeline/binding-kinds.js';
import type { SetBinding, SetLayout } from '../pipeline/set-layouts.js';
import { LENGTH_BINDING } from '../pipeline/set-placement.js';
import type { ImageView } from '../resource/image.js';
import type { Bound } from './bound.js';

/** Descriptor writes, in the words that `Op.WriteSet` takes. */
export type SetWrites = number[];

const WRITE_WORDS = 11;
const HIGH = 2 ** 32;
const WHOLE_SIZE = [0xffff_ffff, 0xffff_ffff];

export function addWrite(
  writes: SetWrites,
  { binding, type, input }: SetBinding,
  element: number,
  bound: Bound,
  view: ImageView | undefined,
): void {
  if (input.block && bound.size === 0) {
    // Vulkan has no empty range, but an array in a null descriptor has no elements.
    writes.push(binding, element, 1, type, 0, 0, 0, 0, 0, ...WHOLE_SIZE);
    return;
  }
  const sampler = BINDING_KINDS[input.kind].hasSampler ? (bound.sampler?.handle ?? 0) : 0;
  const offset = input.dynamic ? 0 : bound.offset;
  const size = input.kind === 'uniform-buffer' ? (input.plan?.size ?? 0) : bound.size;
  const viewHandle = (input.texels ? bound.resource : view)?.handle ?? 0;
  writes.push(binding, element, 1, type, sampler, viewHandle, bound.memory?.handle ?? 0);
  writes.push(offset % HIGH, Math.floor(offset / HIGH), size % HIGH, Math.floor(size / HIGH));
}

export function recordWrites(stream: Stream, set: number, writes: SetWrites): void {
  const at = stream.op(Op.WriteSet, 2 + writes.length);
  stream.words[at] = set;
  stream.words[at + 1] = writes.length / WRITE_WORDS;
  stream.words.set(writes, at + 2);
}

/** Says which sets the commands that follow mean by each number. */
export function recordSetList(stream: Stream, sets: readonly number[]): void {
  const at = stream.op(Op.UseSets, 1 + sets.length);
  stream.words[at] = sets.length;
  stream.words.set(sets, at + 1);
}

/** The descriptors of an array's set, for so many elements. An open array has one more, which stray indices read. */
export function arraySize({ isOpen, capacity }: SetLayout, length: number): number {
  return isOpen ? Math.min(length + 1, capacity) : capacity;
}

/** Makes `count` sets in a pool of their own, which is to be destroyed with them. `size` is for an open array. */
export function allocateSets(
  vulkan: Vulkan,
  layout: SetLayout,
  count: number,
  size: number,
): { pool: number; sets: number[] } {
  const { handle, bindings, isOpen } = layout;
  const pPoolSizes = bindings.map(({ type, input }) => ({ type, descriptorCount: (input.count || size) * count }));
  if (isOpen) pPoolSizes.push({ type: vk.DESCRIPTOR_TYPE_STORAGE_BUFFER, descriptorCount: count });
  const pool = vulkan.call('vkCreateDescriptorPool', { pCreateInfo: { maxSets: count, pPoolSizes } }).pDescriptorPool;
  const sizes = {
    sType: 'VkDescriptorSetVariableDescriptorCountAllocateInfo',
    pDescriptorCounts: Array<number>(count).fill(size),
  } as const;
  const pAllocateInfo = {
    pNext: isOpen ? [sizes] : [],
    descriptorPool: pool,
    pSetLayouts: Array<number>(count).fill(handle),
  };
  try {
    return { pool, sets: [...vulkan.call('vkAllocateDescriptorSets', { pAllocateInfo }).pDescriptorSets] };
  } catch (error) {
    vulkan.destroy(pool);
    throw error;
  }
}

/** The writes for what the caller has left empty. The few objects that they need last as long as the device. */
export class Placeholders {
  #sampler: number | undefined;
  readonly #lengthBuffers = new Map<number, number>();

  constructor(private readonly vulkan: Vulkan) {}

  /** Has a run of elements read as zero. */
  addNulls(writes: SetWrites, { binding, type, input }: SetBinding, first: number, count: number): void {
    // Vulkan has null images and buffers, but no null sampler.
    const sampler = BINDING_KINDS[input.kind].hasSampler
      ? (this.#sampler ??= this.vulkan.call('vkCreateSampler', { pCreateInfo: {} }).pSampler)
      : 0;
    if (count > 0) writes.push(binding, first, count, type, sampler, 0, 0, 0, 0, ...WHOLE_SIZE);
  }

  /** Tells the shaders the size of an open array, as the range of a buffer whose contents nothing reads. */
  addLength(writes: SetWrites, size: number): void {
    const bytes = 4 * 2 ** Math.ceil(Math.log2(size));
    const buffer =
      this.#lengthBuffers.get(bytes) ??
      this.vulkan.createBuffer(bytes, vk.BUFFER_USAGE_STORAGE_BUFFER_BIT, DEVICE_MEMORY);
    this.#lengthBuffers.set(bytes, buffer);
    writes.push(LENGTH_BINDING, 0, 1, vk.DESCRIPTOR_TYPE_STORAGE_BUFFER, 0, 0, buffer, 0, 0, size * 4, 0);
  }
}
