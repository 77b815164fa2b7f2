import { alignUp, type Bytes, bytesOf, isEmptyArray } from '../base/bytes.js';
import { checkArray, checkInteger, checkOneOf, checkOptions, expected } from '../base/check.js';
import { ValidationError, VulkanError } from '../base/errors.js';
import * as vk from '../binding/vk.js';
import type { Core } from './core.js';
import { checkResource, type Labelled, labelOf, Resource } from './resource.js';
import { STAGING_USAGE } from './staging.js';
import { recordFill } from './transfers.js';

const USAGES = ['vertex', 'index', 'uniform', 'storage', 'indirect'] as const;

/** A way to use a buffer. Copies, `write` and `read` always work. */
export type BufferUsage = (typeof USAGES)[number];

/** The options of `createBuffer`: a size, data, or both. */
export interface BufferOptions extends Labelled {
  /** In bytes. Default: the size of `data`. */
  size?: number;
  /** The first contents; the rest is zero. */
  data?: Bytes;
  /** Default: every use. */
  usage?: readonly BufferUsage[];
}

/** The options of `buffer.read`. */
export interface BufferReadOptions {
  /** In bytes. Default: 0. */
  offset?: number;
  /** Default: the size of `into`, or else the rest of the buffer. */
  size?: number;
  /** Memory to fill, of exactly that size. An earlier result, or part of one, is the fastest. */
  into?: ArrayBufferView;
}

const VULKAN_USAGE =
  STAGING_USAGE |
  vk.BUFFER_USAGE_VERTEX_BUFFER_BIT |
  vk.BUFFER_USAGE_INDEX_BUFFER_BIT |
  vk.BUFFER_USAGE_INDIRECT_BUFFER_BIT;

/** Memory on the device. */
export class Buffer extends Resource {
  /** @internal */
  static readonly noun = 'a buffer from createBuffer';
  readonly #size: number;
  readonly #usage: readonly BufferUsage[];

  /** @internal */
  constructor(core: Core, options: BufferOptions) {
    checkOptions(options, '', ['label', 'size', 'data', 'usage']);
    const label = labelOf(options);
    const data = options.data === undefined ? undefined : bytesOf(options.data, 'data');
    const size = checkInteger(options.size ?? data?.length, 'size', data?.length ?? 1, Number.MAX_SAFE_INTEGER);
    const usage = options.usage === undefined ? USAGES : checkArray(options.usage, 'usage', 0, USAGES.length);
    usage.forEach((each, i) => checkOneOf(each, `usage[${i}]`, USAGES));
    if (size > Math.min(core.adapter.memoryBytes, core.adapter.properties.maxMemoryAllocationSize)) {
      throw new VulkanError(`creating a buffer of ${size} bytes`, 'VK_ERROR_OUT_OF_DEVICE_MEMORY');
    }
    // Whole words, so that one fill clears it all.
    const padded = alignUp(size, 4);
    checkInteger(padded, 'size', 1, core.adapter.properties.maxBufferSize, 'VUID-VkBufferCreateInfo-size-06409');
    core.checkOpen();
    const allocation = core.spares.obtain(String(padded), padded, () =>
      core.vulkan.createBuffer(padded, VULKAN_USAGE, vk.MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0),
    );
    super(core, 'buffer', label, { handles: [allocation], bytes: size }, allocation.handle);
    this.#size = size;
    this.#usage = usage;
    this.fresh = true;
    try {
      if (data) this.write(data);
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  /** In bytes. */
  get size(): number {
    return this.#size;
  }

  /** Copies `data` in, in call order with submits. The array may be reused as soon as this returns. */
  write(data: Bytes, offset = 0): void {
    this.checkAlive('buffer');
    if (isEmptyArray(data)) return;
    const bytes = bytesOf(data, 'data');
    this.core.submitter.recording.checkNotRecorded(this, true, 'buffer');
    this.checkRange(offset, bytes.length, 'offset', 'data');
    const skipsClear = this.fresh && bytes.length === this.#size;
    if (skipsClear) this.fresh = false;
    try {
      this.core.transfers.writeBuffer(this, offset, bytes);
    } catch (error) {
      if (skipsClear) this.initialize();
      throw error;
    }
  }

  /** The contents after everything submitted so far. The result is the caller's, and outlives the device. */
  async read(options: BufferReadOptions = {}): Promise<Uint8Array> {
    const { offset = 0, size: wanted, into } = checkOptions(options, '', ['offset', 'size', 'into']);
    const given = into === undefined ? undefined : bytesOf(into, 'into');
    this.checkAlive('buffer');
    this.core.submitter.recording.checkNotRecorded(this, false, 'buffer');
    const size = this.checkRange(offset, wanted ?? given?.length, 'offset', 'size');
    if (given && given.length !== size) throw expected('into', `an array of ${size} bytes`, into);
    const bytes = given ?? new Uint8Array(this.core.transfers.host.allocate(size));
    await this.core.transfers.readBuffer(this, offset, bytes);
    return bytes;
  }

  /** @internal Gives the size, which defaults to the rest of the buffer. */
  checkRange(offset: number, size: number | undefined, offsetPath: string, sizePath: string): number {
    checkInteger(offset, offsetPath, 0, this.#size - 1);
    if (size === undefined) return this.#size - offset;
    if (offset + checkInteger(size, sizePath, 1, Number.MAX_SAFE_INTEGER) <= this.#size) return size;
    const problem = `${size} bytes at offset ${offset} run past the end of ${this.description}, which has ${this.#size}`;
    throw new ValidationError(sizePath, problem);
  }

  /** @internal */
  checkUsage(usage: BufferUsage, path: string): void {
    if (this.#usage === USAGES || this.#usage.includes(usage)) return;
    throw new ValidationError(path, `${this.description} was created without the usage '${usage}'`);
  }

  /** @internal */
  override initialize(): void {
    super.initialize();
    const { queue } = this.core;
    queue.hazards.use(this, true);
    recordFill(queue.stream, this.handle, 0, alignUp(this.#size, 4), 0);
    queue.commit();
  }
}

export function checkBuffer(value: unknown, core: Core, usage: BufferUsage, path: string): Buffer {
  const buffer = checkResource(value, Buffer, core, path);
  buffer.checkUsage(usage, path);
  return buffer;
}

export function checkAligned(value: number, alignment: number, path: string, vuid?: string): void {
  if (value % alignment !== 0) throw expected(path, `a multiple of ${alignment}`, value, vuid);
}
