// Large results are pages that the GPU writes directly and the caller then owns, which saves a copy. The pages come
// back to this pool when the caller's array is collected, and outlive the device if it is not.
import { MIB } from '../base/bytes.js';
import { VulkanError } from '../base/errors.js';
import type { Core } from './core.js';
import { IdleTimer } from '../base/idle-timer.js';
import { PendingUse, type Tracked } from './queue.js';
import { STAGING_USAGE } from './staging.js';

// Below this, a copy costs less than a block of pages.
const MIN_BYTES = MIB;
// Results that the caller keeps must not use up the driver's allocations, nor make the search long.
const MAX_BLOCKS = 64;

export interface HostBlock extends Tracked {
  readonly handle: number;
  readonly size: number;
}

export class HostMemory {
  /** Least recently lent first. */
  readonly #blocks = new Set<HostBlock>();
  readonly #blockOf = new WeakMap<ArrayBufferLike, HostBlock>();
  readonly #trimmer = new IdleTimer(() => this.#trim());
  #available: boolean;

  constructor(private readonly core: Core) {
    this.#available = core.device.extensions.has('VK_EXT_external_memory_host');
  }

  /** Memory with unspecified contents. */
  allocate(size: number): ArrayBuffer {
    const lent = this.#available && size >= MIN_BYTES ? this.#lend(size) : undefined;
    return lent ?? Buffer.allocUnsafeSlow(size).buffer;
  }

  /** The block under `buffer`, if the GPU can write there. */
  blockOf(buffer: ArrayBufferLike): HostBlock | undefined {
    const block = this.#blockOf.get(buffer);
    return block && this.#blocks.has(block) ? block : undefined;
  }

  #lend(size: number): ArrayBuffer | undefined {
    const block = this.#findFree(size) ?? this.#create(size);
    if (!block) return undefined;
    this.#blocks.delete(block);
    this.#blocks.add(block);
    if (this.#blocks.size > MAX_BLOCKS) this.#drop(this.#blocks.values().next().value as HostBlock);
    this.#trimmer.touch();
    const buffer = this.core.vulkan.lend(block.handle, size);
    if (buffer) this.#blockOf.set(buffer, block);
    else this.#available = false;
    return buffer;
  }

  #findFree(size: number): HostBlock | undefined {
    for (const block of this.#blocks) {
      if (block.size >= size && block.size <= size * 2 && !this.core.vulkan.isLent(block.handle)) return block;
    }
    return undefined;
  }

  #create(size: number): HostBlock | undefined {
    if (size > this.core.adapter.properties.maxBufferSize) return undefined;
    try {
      return { handle: this.core.vulkan.createHostBuffer(size, STAGING_USAGE), size, pending: new PendingUse() };
    } catch (error) {
      if (!(error instanceof VulkanError)) throw error;
      this.#available = error.result.includes('OUT_OF');
      return undefined;
    }
  }

  #drop(block: HostBlock): void {
    this.#blocks.delete(block);
    this.core.queue.retire([block.handle], 0);
  }

  // Dropping a block that is still lent only ends its import: the pages go when the caller's array does.
  #trim(): boolean {
    for (const block of this.#blocks) this.#drop(block);
    return false;
  }
}
