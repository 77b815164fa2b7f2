// Host-visible memory for data on its way to or from the GPU, handed out in order from reusable chunks.
import { alignUp, MIB } from '../base/bytes.js';
import * as vk from '../binding/vk.js';
import type { Core } from './core.js';
import { IdleTimer } from '../base/idle-timer.js';

export const CHUNK_BYTES = 4 * MIB;

export const STAGING_USAGE =
  vk.BUFFER_USAGE_TRANSFER_SRC_BIT |
  vk.BUFFER_USAGE_TRANSFER_DST_BIT |
  vk.BUFFER_USAGE_UNIFORM_BUFFER_BIT |
  vk.BUFFER_USAGE_STORAGE_BUFFER_BIT;
const MAPPABLE = vk.MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.MEMORY_PROPERTY_HOST_COHERENT_BIT;

export interface Chunk {
  readonly handle: number;
  readonly size: number;
  /** The last batch that uses it. */
  serial: number;
}

export class Staging {
  /** Where the last allocation starts, in its chunk. */
  offset = 0;
  /** Oldest first; the last is being filled. */
  readonly chunks: Chunk[] = [];
  #end = 0;
  readonly #trimmer = new IdleTimer(() => this.#trim());

  constructor(
    private readonly core: Core,
    private readonly chunkBytes = CHUNK_BYTES,
  ) {}

  /** Takes `size` bytes until the batch `serial` is done. */
  allocate(size: number, alignment: number, serial: number): Chunk {
    let chunk = this.chunks.at(-1);
    this.offset = chunk && this.#isFree(chunk) ? 0 : alignUp(this.#end, alignment);
    if (!chunk || this.offset + size > chunk.size) {
      chunk = this.#nextChunk(size);
      this.offset = 0;
    }
    this.#end = this.offset + size;
    chunk.serial = serial;
    return chunk;
  }

  #isFree(chunk: Chunk): boolean {
    return chunk.serial <= this.core.queue.completedSerial;
  }

  #nextChunk(needed: number): Chunk {
    // One that is too small would otherwise stay at the front, and keep all behind it from being used again.
    while (this.chunks.length > 0 && this.#isFree(this.chunks[0]) && this.chunks[0].size < needed) this.#dropOldest();
    const oldest = this.chunks.at(0);
    const size = alignUp(needed, this.chunkBytes);
    const chunk =
      oldest && this.#isFree(oldest)
        ? (this.chunks.shift() as Chunk)
        : {
            handle: this.core.vulkan.createBuffer(size, STAGING_USAGE, MAPPABLE, vk.MEMORY_PROPERTY_HOST_CACHED_BIT),
            size,
            serial: 0,
          };
    if (this.chunks.push(chunk) > 1) this.#trimmer.touch();
    return chunk;
  }

  #dropOldest(): void {
    this.core.queue.retire([(this.chunks.shift() as Chunk).handle], 0);
  }

  #trim(): boolean {
    while (this.chunks.length > 1 && this.#isFree(this.chunks[0])) this.#dropOldest();
    return this.chunks.length > 1 && this.chunks[0].serial !== Infinity && !this.core.disposed;
  }
}
