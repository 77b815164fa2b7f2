import { alignUp, type Bytes, bytesOf, isEmptyArray } from '../../base/bytes.js';
import { checkArray, checkBoolean, checkInteger, checkOneOf, checkOptions, expected } from '../../base/check.js';
import { ValidationError, VulkanError } from '../../base/errors.js';
import { memoize } from '../../base/memoize.js';
import * as vk from '../../binding/vk.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import { fixedBytesOf } from '../format/pixels.js';
import { DEVICE_MEMORY, STAGING_USAGE, USAGE_BY_FEATURE } from '../memory/memory-types.js';
import { recordFill } from '../memory/transfers.js';
import { Claim, type Lifetimes } from '../queue/lifetimes.js';
import type { Queue } from '../queue/queue.js';
import { CLAIM, type Labelled, labelOf, Resource } from './resource.js';
import { checkNotRecorded, type StorageContext, writeOver } from './storage.js';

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
  /** Skips clearing it to zero, for a buffer that will be written whole. Its contents are unspecified until then. */
  uninitialized?: boolean;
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
  vk.BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
  vk.BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
  vk.BUFFER_USAGE_VERTEX_BUFFER_BIT |
  vk.BUFFER_USAGE_INDEX_BUFFER_BIT;

const vulkanUsageOn = memoize(({ features }: VulkanDevice): number =>
  USAGE_BY_FEATURE.reduce((all, [feature, bit]) => (features.has(feature) ? all | bit : all), VULKAN_USAGE),
);

const OPTIONS = ['label', 'size', 'data', 'usage', 'uninitialized'];

function clearOnFirstUse(queue: Queue, claim: Claim, size: number): void {
  claim.initialize = () => {
    claim.initialize = undefined;
    queue.tracker.use(claim, true);
    recordFill(queue.stream, claim.handle, 0, size, 0);
    queue.commit();
  };
}

/** Memory on the device. */
export class Buffer extends Resource {
  /** @internal */
  static readonly noun = 'a buffer from createBuffer';
  readonly #context: StorageContext;
  readonly #size: number;
  readonly #usage: readonly BufferUsage[];
  #address: bigint | undefined = undefined;

  private constructor(context: StorageContext, claim: Claim, size: number, usage: readonly BufferUsage[]) {
    super(context, claim);
    this.#context = context;
    this.#size = size;
    this.#usage = usage;
  }

  /** @internal */
  static create(context: StorageContext, options: BufferOptions): Buffer {
    const { uninitialized = false } = checkOptions(options, '', OPTIONS);
    const { device, lifetimes, pool, queue } = context;
    const { memoryBytes, properties } = device.adapter;
    checkBoolean(uninitialized, 'uninitialized');
    const label = labelOf(options);
    const data = options.data === undefined ? undefined : bytesOf(options.data, 'data');
    const size = checkInteger(options.size ?? data?.length, 'size', data?.length ?? 1, Number.MAX_SAFE_INTEGER);
    const usage = options.usage === undefined ? USAGES : checkArray(options.usage, 'usage', 0, USAGES.length);
    usage.forEach((each, i) => checkOneOf(each, `usage[${i}]`, USAGES));
    if (size > Math.min(memoryBytes, properties.maxMemoryAllocationSize)) {
      throw new VulkanError(`creating a buffer of ${size} bytes`, 'VK_ERROR_OUT_OF_DEVICE_MEMORY');
    }
    // Whole words, so that one fill clears it all.
    const padded = alignUp(size, 4);
    checkInteger(padded, 'size', 1, properties.maxBufferSize, 'VUID-VkBufferCreateInfo-size-06409');
    lifetimes.checkOpen();
    const allocation = pool.obtain(String(padded), padded, () =>
      device.vulkan.createBuffer(padded, vulkanUsageOn(device), DEVICE_MEMORY),
    );
    const claim = new Claim(lifetimes, 'buffer', label, {
      handle: allocation.handle,
      trash: [allocation],
      bytes: size,
    });
    if (!uninitialized) clearOnFirstUse(queue, claim, padded);
    const buffer = new Buffer(context, claim, size, usage);
    try {
      if (data) buffer.write(data);
    } catch (error) {
      buffer.dispose();
      throw error;
    }
    return buffer;
  }

  get [Symbol.toStringTag](): 'Buffer' {
    return 'Buffer';
  }

  /** In bytes. */
  get size(): number {
    return this.#size;
  }

  /** The uses that it serves. */
  get usage(): BufferUsage[] {
    return [...this.#usage];
  }

  /**
   * Where it starts, for shaders with `GL_EXT_buffer_reference`. Store it in other buffers, and name this one in the
   * `uses` of the commands that reach it. It is good until the buffer is disposed or collected.
   */
  get address(): bigint {
    this.checkAlive('buffer');
    if (this.#address !== undefined) return this.#address;
    const { queue, uses } = this.#context;
    const claim = this[CLAIM];
    const address = this.untrackedAddress();
    // From now on, a shader may reach it with no word to the tracker.
    claim.initialize?.();
    queue.tracker.inherit(uses.reachable, claim);
    (claim.containers ??= []).push(uses.reachable);
    uses.hasAddresses = true;
    return (this.#address = address);
  }

  /** @internal For the library's own commands, which declare their use of the buffer. */
  untrackedAddress(): bigint {
    const { device } = this.#context;
    device.requireFeature('bufferDeviceAddress', "A buffer's address");
    return device.vulkan.call('vkGetBufferDeviceAddress', { pInfo: { buffer: this.handle } }).returnValue;
  }

  /** Copies `data` in, in call order with submits. The array may be reused as soon as this returns. */
  write(data: Bytes, offset = 0): void {
    this.checkAlive('buffer');
    if (isEmptyArray(data)) return;
    const { uses, transfers } = this.#context;
    const claim = this[CLAIM];
    const bytes = bytesOf(data, 'data');
    checkNotRecorded(uses, claim, 'write', 'buffer');
    this.checkRange(offset, bytes.length, 'offset', 'data');
    writeOver(claim, bytes.length === this.#size, () => transfers.writeBuffer(claim, offset, bytes));
  }

  /**
   * The contents after everything submitted so far: in `into`, or else in a new array. The result is the caller's, and
   * outlives the device.
   */
  read<Into extends ArrayBufferView>(options: BufferReadOptions & { into: Into }): Promise<Into>;
  read(options?: BufferReadOptions): Promise<Uint8Array>;
  async read(options: BufferReadOptions = {}): Promise<ArrayBufferView> {
    const { offset = 0, size: wanted, into } = checkOptions(options, '', ['offset', 'size', 'into']);
    const { uses, transfers } = this.#context;
    const given = into === undefined ? undefined : fixedBytesOf(bytesOf(into, 'into'));
    this.checkAlive('buffer');
    checkNotRecorded(uses, this[CLAIM], 'read', 'buffer');
    const size = this.checkRange(offset, wanted ?? given?.length, 'offset', 'size');
    if (given && given.length !== size) throw expected('into', `an array of ${size} bytes`, into);
    const bytes = given ?? new Uint8Array(transfers.host.allocate(size));
    await transfers.readBuffer(this[CLAIM], offset, bytes);
    return ArrayBuffer.isView(into) ? into : bytes;
  }

  /** @internal Returns the size of the range, which by default reaches to the end of the buffer. */
  checkRange(offset: number, size: number | undefined, offsetPath: string, sizePath: string): number {
    if (offset === 0 && size === undefined) return this.#size;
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
}

export function checkBuffer(value: unknown, lifetimes: Lifetimes, usage: BufferUsage, path: string): Buffer {
  if (!(value instanceof Buffer)) throw expected(path, Buffer.noun, value);
  value[CLAIM].check(lifetimes, path);
  value.checkUsage(usage, path);
  return value;
}

/** The address of a buffer that is given for a pointer member; undefined for any other value. */
export function addressOf(value: unknown, lifetimes: Lifetimes): bigint | undefined {
  if (!(value instanceof Buffer)) return undefined;
  value[CLAIM].check(lifetimes, '');
  return value.address;
}
