// Where a recording puts the blocks that the caller gives as values or bytes. They are written straight into mapped
// memory. Shaders read the first few from there. The rest are copied to the device at submit, in one go, since
// reading each across the bus would hold up every draw.
import { MAX_SUBMIT_BYTES, submitTooLarge, type Vulkan } from '../../binding/index.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import { type AddressOf, BlockMemory } from '../format/block-plan.js';
import type { Queue } from '../queue/queue.js';
import { DEVICE_MEMORY, STAGING_USAGE } from './memory-types.js';
import { Chunk, Staging } from './staging.js';
import { recordBufferCopy } from './transfers.js';

/** Up to this much, reading across the bus costs less than a copy and its barrier. */
const READ_IN_PLACE_BYTES = 8 << 10;
/** From this size on, the addon copies on several threads. */
const THREADED_COPY_BYTES = 1 << 20;

/** A chunk's memory in JavaScript. Where a runtime forbids mapping, it is a stand-in that is copied in at the end. */
interface ChunkView {
  readonly memory: BlockMemory;
  readonly isMapped: boolean;
}

/** A part of a chunk that one recording has filled, and the buffer in which the shaders find it. */
interface Span {
  readonly chunk: Chunk;
  readonly view: ChunkView;
  readonly target: Chunk;
  readonly start: number;
  end: number;
  /** How far it may grow. */
  readonly limit: number;
}

const NO_MEMORY = new BlockMemory(new ArrayBuffer(0));

export class BlockArena {
  /** The memory of the last allocation, and where in it that starts. */
  memory = NO_MEMORY;
  offset = 0;
  /** What the current recording has taken. */
  bytes = 0;
  readonly #vulkan: Vulkan;
  readonly #queue: Queue;
  readonly #staging: Staging;
  readonly #alignment: number;
  readonly #views = new WeakMap<Chunk, ChunkView>();
  readonly #spans: Span[] = [];
  #span: Span | undefined;

  constructor(
    { vulkan, limits }: VulkanDevice,
    queue: Queue,
    private readonly addressOf: AddressOf,
    firstChunkBytes?: number,
  ) {
    this.#vulkan = vulkan;
    this.#queue = queue;
    this.#staging = new Staging(vulkan, queue, firstChunkBytes);
    // A block may be bound before it is known which of the two kinds the shader declares.
    this.#alignment = Math.max(limits.minUniformBufferOffsetAlignment, limits.minStorageBufferOffsetAlignment, 8);
  }

  /** Returns the buffer in which the shaders will find the block. */
  allocate(size: number): Chunk {
    const taken = (size + this.#alignment - 1) & -this.#alignment;
    let span = this.#span;
    if (span === undefined || size > span.limit - span.end) span = this.#startSpan(size);
    this.offset = span.end;
    span.end += taken;
    this.bytes += taken;
    return span.target;
  }

  /** Allocates a block that holds these bytes. */
  store(bytes: Uint8Array): Chunk {
    const target = this.allocate(bytes.length);
    const { chunk, view } = this.#span as Span;
    if (bytes.length >= THREADED_COPY_BYTES && view.isMapped) this.#vulkan.copyIn(chunk.handle, this.offset, bytes);
    else view.memory.bytes.set(bytes, this.offset);
    return target;
  }

  /** Has what the recording has written reach the GPU, ahead of the commands that join the queue next. */
  flush(): void {
    let copies = false;
    for (const { chunk, view, target, start, end } of this.#spans) {
      if (!view.isMapped) this.#vulkan.copyIn(chunk.handle, start, view.memory.bytes.subarray(start, end));
      if (target === chunk) continue;
      recordBufferCopy(this.#queue.stream, chunk.handle, start, target.handle, start, end - start);
      copies = true;
    }
    // A part of a chunk serves again only after its batch, so this is the only barrier that a twin needs.
    if (copies) this.#queue.tracker.barrier();
  }

  /** Ends a recording. Its memory serves again once the batch `serial` is done. */
  end(serial: number): void {
    if (this.#span === undefined) return;
    this.#staging.extendTo(this.#span.end);
    for (const { chunk } of this.#spans.splice(0)) chunk.serial = serial;
    this.#span = undefined;
    this.memory = NO_MEMORY;
    this.bytes = 0;
  }

  release(): void {
    this.#staging.release();
  }

  #createTwin({ size }: Chunk): Chunk {
    return new Chunk(this.#vulkan.createBuffer(size, STAGING_USAGE, DEVICE_MEMORY), size);
  }

  #startSpan(size: number): Span {
    if (this.bytes + size > MAX_SUBMIT_BYTES) throw submitTooLarge();
    const last = this.#span;
    if (last) this.#staging.extendTo(last.end);
    const chunk = this.#staging.allocate(size, this.#alignment, Infinity);
    const start = this.#staging.offset;
    const roomInPlace = READ_IN_PLACE_BYTES - this.bytes;
    const target = size <= roomInPlace ? chunk : (chunk.twin ??= this.#createTwin(chunk));
    const limit = target === chunk ? Math.min(chunk.size, start + roomInPlace) : chunk.size;
    let view = this.#views.get(chunk);
    if (!view) {
      const mapped = this.#vulkan.map(chunk.handle, chunk.size);
      view = {
        memory: new BlockMemory(mapped ?? new ArrayBuffer(chunk.size), this.addressOf),
        isMapped: mapped !== undefined,
      };
      this.#views.set(chunk, view);
    }
    this.memory = view.memory;
    this.#span = { chunk, view, target, start, end: start, limit };
    this.#spans.push(this.#span);
    return this.#span;
  }
}
