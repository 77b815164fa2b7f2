// Host-visible memory for data on its way to or from the GPU, handed out in order from reusable chunks.
import { alignUp, MIB } from '../../base/bytes.js';
import { IdleTimer } from '../../base/idle-timer.js';
import type { Vulkan } from '../../binding/index.js';
import type { Queue } from '../queue/queue.js';
import { Tracked } from '../queue/tracked.js';
import { HOST_MEMORY, STAGING_USAGE } from './memory-types.js';

export const CHUNK_BYTES = 4 * MIB;

/** One mapped buffer. */
export class Chunk extends Tracked {
  /** The last batch that uses it. */
  serial = 0;
  /** A buffer of the same size on the device, which goes when it does. */
  twin: Chunk | undefined = undefined;

  constructor(
    readonly handle: number,
    readonly size: number,
  ) {
    super();
  }
}

export class Staging {
  /** Where the last allocation starts, in its chunk. */
  offset = 0;
  /** Oldest first; the last is being filled. */
  readonly #chunks: Chunk[] = [];
  #end = 0;
  readonly #trimmer = new IdleTimer(() => this.#trim());

  /** Chunks start at `chunkBytes`, and double up to `CHUNK_BYTES`. */
  constructor(
    private readonly vulkan: Vulkan,
    private readonly queue: Queue,
    private chunkBytes = CHUNK_BYTES,
  ) {}

  /** Takes `size` bytes until the batch `serial` is done. `alignment` is a power of two. */
  allocate(size: number, alignment: number, serial: number): Chunk {
    const chunks = this.#chunks;
    let chunk = chunks.length > 0 ? chunks[chunks.length - 1] : undefined;
    this.offset = chunk && this.#isFree(chunk) ? 0 : (this.#end + alignment - 1) & -alignment;
    if (!chunk || this.offset + size > chunk.size) {
      chunk = this.#nextChunk(size);
      this.offset = 0;
    }
    this.#end = this.offset + size;
    chunk.serial = serial;
    return chunk;
  }

  /** Has the last allocation reach to `end`, in its chunk. */
  extendTo(end: number): void {
    this.#end = end;
  }

  /** Frees every chunk, once the GPU is done with it. */
  release(): void {
    while (this.#chunks.length > 0) this.#dropOldest();
  }

  #isFree(chunk: Chunk): boolean {
    return chunk.serial <= this.queue.completedSerial;
  }

  #nextChunk(needed: number): Chunk {
    const chunks = this.#chunks;
    // One that is too small would otherwise stay at the front, and keep all behind it from being used again.
    while (chunks.length > 0 && this.#isFree(chunks[0]) && chunks[0].size < needed) this.#dropOldest();
    const chunk = chunks.length > 0 && this.#isFree(chunks[0]) ? (chunks.shift() as Chunk) : this.#create(needed);
    if (chunks.push(chunk) > 1) this.#trimmer.touch();
    return chunk;
  }

  #create(needed: number): Chunk {
    const size = alignUp(needed, this.chunkBytes);
    this.chunkBytes = Math.min(this.chunkBytes * 2, CHUNK_BYTES);
    return new Chunk(this.vulkan.createBuffer(size, STAGING_USAGE, HOST_MEMORY), size);
  }

  #dropOldest(): void {
    const chunk = this.#chunks.shift() as Chunk;
    for (const each of chunk.twin ? [chunk, chunk.twin] : [chunk]) {
      each.live = false;
      this.queue.retire([each.handle], 0);
    }
  }

  #trim(): boolean {
    const chunks = this.#chunks;
    while (chunks.length > 1 && this.#isFree(chunks[0])) this.#dropOldest();
    return chunks.length > 1 && chunks[0].serial !== Infinity && !this.queue.closed;
  }
}
