// What callers bind, and what an extension may add to the rules for it.
import type { Bytes } from '../../base/bytes.js';
import type { BlockValues } from '../format/block-plan.js';
import type { BufferView } from '../resource/buffer-view.js';
import type { Buffer } from '../resource/buffer.js';
import type { Image, ImageView } from '../resource/image.js';
import type { OpaqueResource } from '../resource/opaque-resource.js';
import type { Sampler } from '../resource/sampler.js';

/** Part of a buffer, in bytes. */
export interface BufferRange {
  buffer: Buffer;
  /** Default: 0. */
  offset?: number;
  /** Default: the rest of the buffer. */
  size?: number;
}

/** An image with the sampler to read it through. */
export interface CombinedSampler {
  image: Image | ImageView;
  sampler: Sampler;
}

/** What one descriptor takes. */
export type BindingResource = Buffer | BufferRange | BufferView | Image | ImageView | Sampler | CombinedSampler;

type BindingElement = BindingResource | OpaqueResource | BlockValues | Bytes;

/** One element, or an array of them. */
export type BindingElements = BindingElement | readonly BindingElement[];

/** One element of a binding of images or samplers, checked. */
export interface Descriptor {
  readonly view: ImageView | undefined;
  readonly sampler: Sampler | undefined;
}

/** The images and samplers that the caller bound at a `'set.binding'`, one for each array element. */
export type BoundDescriptors = (slot: string) => readonly Descriptor[];

export interface BindingRules {
  /** By `'set.binding'`: values that follow from the caller's. They also override a caller's own binding. */
  readonly derived: Map<string, (bound: BoundDescriptors) => BindingElements>;
  /** By `'set.binding'`: a `VkDescriptorType` in place of the one that reflection gives. */
  readonly descriptorTypes: Map<string, number>;
  /**
   * Rules for a draw or dispatch, run once for each new combination of images and samplers. `nameOf` gives a slot's
   * path. Of a table, they see one element of each kind.
   */
  readonly checks: ((bound: BoundDescriptors, nameOf: (slot: string) => string) => void)[];
  /** By `'set.binding'`: bindings whose views may have any dimension: derived ones, and those that only `derived` reads. */
  readonly anyDimension: Set<string>;
  /** Opcodes whose images and samplers `checks` covers, in place of the core's rules for ordinary sampling. */
  readonly ownSamplings: Set<number>;
}
