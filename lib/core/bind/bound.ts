// One element that the caller has bound, sorted into one shape.
import { checkOptions, expected } from '../../base/check.js';
import type { BlockPlan, BlockValues } from '../format/block-plan.js';
import type { Claim, Lifetimes } from '../queue/lifetimes.js';
import type { Tracked } from '../queue/tracked.js';
import { BufferView } from '../resource/buffer-view.js';
import { Buffer } from '../resource/buffer.js';
import { checkImageOrView, Image, ImageView } from '../resource/image.js';
import { OpaqueResource } from '../resource/opaque-resource.js';
import { CLAIM, Resource } from '../resource/resource.js';
import { Sampler } from '../resource/sampler.js';

/** A buffer, a chunk of block data, or the caller's direct memory. */
export interface BufferMemory extends Tracked {
  readonly handle: number;
}

const RANGE_OPTIONS = ['buffer', 'offset', 'size'];
const COMBINED_OPTIONS = ['image', 'sampler'];

export function notBindable(value: unknown): Error {
  return expected('', 'a buffer, an image, a view, a sampler, { image, sampler } or the members of a block', value);
}

/** It is filled again at each `bind`, so that binding allocates nothing. The paths of its errors start at the value. */
export class Bound {
  resource: Buffer | BufferView | Image | ImageView | OpaqueResource | undefined = undefined;
  sampler: Sampler | undefined = undefined;
  /** Where a block lies. */
  memory: BufferMemory | undefined = undefined;
  offset = 0;
  size = 0;
  /** The ids of the resource or the memory, and of the sampler; 0 for none. A kept set is found by these. */
  id = 0;
  samplerId = 0;
  /** Whether `memory` is the caller's own, for a dispatch to write. */
  isDirect = false;
  /** The plan that a block's values were packed by. */
  plan: BlockPlan | undefined = undefined;
  /** A copy of those values, where they may have to be packed again. */
  values: BlockValues | undefined = undefined;
  /** Without such a copy, the names of the members that were given, unless all were. */
  given: readonly string[] | undefined = undefined;

  /** Returns false, and changes nothing, if the value is no resource: it may then be a block's values or bytes. */
  setResource(value: object, lifetimes: Lifetimes): boolean {
    if (!(value instanceof Resource)) return this.setParts(value, lifetimes);
    this.setObject(value, lifetimes);
    return true;
  }

  /** Takes `{ image, sampler }` or `{ buffer, offset, size }`. Returns false, and changes nothing, for any other value. */
  setParts(value: object, lifetimes: Lifetimes): boolean {
    const { image, sampler } = value as Record<string, unknown>;
    if (sampler instanceof Sampler) {
      for (const key in value) if (key !== 'image' && key !== 'sampler') checkOptions(value, '', COMBINED_OPTIONS);
      const checked = checkImageOrView(image, lifetimes, 'image');
      sampler[CLAIM].check(lifetimes, 'sampler');
      this.#set(checked, sampler);
      return true;
    }
    if (image instanceof Resource || sampler instanceof Resource) {
      checkOptions(value, '', COMBINED_OPTIONS);
      checkImageOrView(image, lifetimes, 'image');
      throw expected('sampler', Sampler.noun, sampler);
    }
    const { buffer, offset = 0, size } = value as Record<string, unknown>;
    if (!(buffer instanceof Buffer)) return false;
    checkOptions(value, '', RANGE_OPTIONS);
    buffer[CLAIM].check(lifetimes, '');
    this.#setBuffer(buffer, offset as number, buffer.checkRange(offset as number, size as number, 'offset', 'size'));
    return true;
  }

  /** Forgets what it held, for data that `place` then puts somewhere. */
  clear(): void {
    this.#set(undefined, undefined);
  }

  place(memory: BufferMemory, offset: number, size: number): void {
    this.memory = memory;
    this.id = memory.id;
    this.offset = offset;
    this.size = size;
  }

  /** The claims of the resource, of a view's image and of the sampler. */
  claims(): Claim[] {
    const own = this.resource?.[CLAIM];
    return [own, own?.parent, this.sampler?.[CLAIM]].filter((claim) => claim !== undefined);
  }

  setObject(value: Resource, lifetimes: Lifetimes): void {
    value[CLAIM].check(lifetimes, '');
    if (value instanceof Buffer) this.#setBuffer(value, 0, value.size);
    else if (value instanceof Image || value instanceof ImageView) this.#set(value, undefined);
    else if (value instanceof Sampler) this.#set(undefined, value);
    else if (value instanceof OpaqueResource) this.#setBuffer(value, 0, 0);
    else if (value instanceof BufferView) this.#setTexels(value);
    else throw notBindable(value);
  }

  #setTexels(view: BufferView): void {
    this.#setBuffer(view.buffer, 0, 0);
    this.resource = view;
    this.id = view[CLAIM].id;
  }

  #setBuffer(buffer: Buffer | OpaqueResource, offset: number, size: number): void {
    this.#set(undefined, undefined);
    this.resource = buffer;
    this.place(buffer[CLAIM], offset, size);
  }

  #set(image: Image | ImageView | undefined, sampler: Sampler | undefined): void {
    this.resource = image;
    this.sampler = sampler;
    this.id = image === undefined ? 0 : image[CLAIM].id;
    this.samplerId = sampler === undefined ? 0 : sampler[CLAIM].id;
    this.memory = this.plan = this.values = this.given = undefined;
    this.offset = this.size = 0;
    this.isDirect = false;
  }
}
