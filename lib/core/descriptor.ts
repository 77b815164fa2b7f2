// What a caller may bind, sorted into one shape.
import { type Bytes, bytesOf, isBytes } from '../base/bytes.js';
import { checkOptions, expected, isRecord } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import type { StructType } from '../shader/index.js';
import { Buffer } from './buffer.js';
import type { Core } from './core.js';
import type { HostRange } from './host-memory.js';
import { ImageView } from './image-view.js';
import { Image } from './image.js';
import { type BlockValues, snapshot } from './pack.js';
import { checkResource, Resource } from './resource.js';
import { Sampler } from './sampler.js';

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

type BindingElement = Buffer | BufferRange | Image | ImageView | Sampler | CombinedSampler | BlockValues | Bytes;

/**
 * A resource, or an array of them. A block that the shader only reads may instead take its members, or its bytes. One
 * that a dispatch writes may take memory for which `gpu.isDirect` holds, which is filled when the submit resolves.
 */
export type BindingValue = BindingElement | readonly BindingElement[];

/** Values by the names in the shader, or by `'set.binding'`. */
export type Bindings = Readonly<Record<string, BindingValue>>;

/** One element of a binding, as the caller gave it. */
export class Bound {
  /** The block that `data` was last packed for, and where it went. */
  packedFor: StructType | undefined;
  chunk: { readonly handle: number } | undefined;
  /** Where `data` lies, if the shader writes it there. */
  result: HostRange | undefined;

  constructor(
    readonly resource: Buffer | Image | ImageView | undefined,
    readonly sampler?: Sampler,
    public offset = 0,
    public size = 0,
    readonly data?: BlockValues | Uint8Array,
  ) {}
}

/** One element of a binding, as it goes to the driver. */
export interface Descriptor {
  readonly view: ImageView | undefined;
  readonly sampler: Sampler | undefined;
  /** Undefined for an image, and for a block that was given as data. */
  readonly buffer: Buffer | undefined;
  readonly bound: Bound;
}

export function checkImageOrView(value: unknown, core: Core, path: string): Image | ImageView {
  if (!(value instanceof Image || value instanceof ImageView)) throw expected(path, 'an image or a view', value);
  value.checkUsable(core, path);
  return value;
}

function toBound(core: Core, value: unknown, path: string, atOnce: boolean): Bound {
  if (value instanceof Resource) {
    value.checkUsable(core, path);
    if (value instanceof Image || value instanceof ImageView) return new Bound(value);
    if (value instanceof Buffer) return new Bound(value, undefined, 0, value.size);
    if (value instanceof Sampler) return new Bound(undefined, value);
  } else if (isRecord(value) && value.buffer instanceof Buffer) {
    const { buffer, offset = 0, size } = checkOptions(value as unknown as BufferRange, path, RANGE_OPTIONS);
    buffer.checkUsable(core, path);
    return new Bound(buffer, undefined, offset, buffer.checkRange(offset, size, `${path}.offset`, `${path}.size`));
  } else if (isRecord(value) && (value.image instanceof Resource || value.sampler instanceof Resource)) {
    checkOptions(value, path, COMBINED_OPTIONS);
    const image = checkImageOrView(value.image, core, `${path}.image`);
    return new Bound(image, checkResource(value.sampler, Sampler, core, `${path}.sampler`));
  } else if (isBytes(value)) {
    const bytes = bytesOf(value, path);
    return new Bound(undefined, undefined, 0, 0, atOnce ? bytes : new Uint8Array(bytes));
  } else if (isRecord(value)) {
    return new Bound(undefined, undefined, 0, 0, snapshot(value, path) as BlockValues);
  }
  throw expected(path, 'a buffer, an image, a view, a sampler, { image, sampler } or the members of a block', value);
}

const RANGE_OPTIONS = ['buffer', 'offset', 'size'];
const COMBINED_OPTIONS = ['image', 'sampler'];

/** The elements of the value that is bound to `name`. Bytes are copied, unless they will be used `atOnce`. */
export function toBoundList(core: Core, value: unknown, name: string, atOnce = false): Bound[] {
  try {
    if (!Array.isArray(value)) return [toBound(core, value, '', atOnce)];
    return Array.from(value, (each, i) => toBound(core, each, `[${i}]`, atOnce));
  } catch (error) {
    // The name joins the path only now, as binding is frequent and failing is not.
    if (!(error instanceof ValidationError)) throw error;
    throw new ValidationError(`bind.${name}${error.path.replace(/^\w/, '.$&')}`, error.problem, error.vuids);
  }
}
