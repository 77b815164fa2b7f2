// Larger results are pages that the GPU writes directly and the caller then owns. That saves a copy and, as pages come
// back here when the caller's array is collected, the page faults of fresh memory. They may outlive the device.
import { setImmediate } from 'node:timers';
import { alignUp, MIB } from '../../base/bytes.js';
import { VulkanError } from '../../base/errors.js';
import { IdleTimer } from '../../base/idle-timer.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import type { Queue } from '../queue/queue.js';
import { Tracked } from '../queue/tracked.js';
import { HOST_MEMORY, STAGING_USAGE } from './memory-types.js';

// Below this, a copy costs less than lending does.
const MIN_BYTES = 64 << 10;
const SLAB_BYTES = 2 * MIB;
// Results that the caller keeps must not use up the driver's allocations; beyond this, they are ordinary memory.
const MAX_SLABS = 256;

/** One import, cut into equal slots. */
class Slab extends Tracked {
  constructor(
    readonly handle: number,
    readonly slotBytes: number,
  ) {
    super();
  }
}

export interface HostSlot {
  readonly slab: Slab;
  readonly offset: number;
  /** The last batch after which JavaScript copies a result in. The GPU must not write here before that. */
  copySerial: number;
}

/** A caller's array, and its bytes within a slab. */
export interface HostRange {
  readonly bytes: Uint8Array;
  readonly slot: HostSlot;
  readonly start: number;
  readonly end: number;
}

/** Rounds up by at most a quarter, so that results of like sizes share slots. */
function slotSizeFor(size: number): number {
  return alignUp(size, 2 ** (Math.floor(Math.log2(size)) - 2));
}

// V8 weighs young array buffers only as it allocates one itself. Without this, dead results wait for a full collection.
function promptCollection(): ArrayBuffer {
  return new ArrayBuffer(256);
}

export class HostMemory {
  readonly #slabs = new Set<Slab>();
  readonly #freeBySize = new Map<number, HostSlot[]>();
  readonly #lentByTicket = new Map<number, HostSlot>();
  readonly #slotOf = new WeakMap<ArrayBufferLike, HostSlot>();
  readonly #trimmer = new IdleTimer(() => this.#trim());
  #tickets = 0;
  #available: boolean;

  constructor(
    private readonly device: VulkanDevice,
    private readonly queue: Queue,
  ) {
    this.#available = device.extensions.has('VK_EXT_external_memory_host');
  }

  /** Memory with unspecified contents. */
  allocate(size: number): ArrayBuffer {
    const lent = this.#available && size >= MIN_BYTES ? this.#lend(size) : undefined;
    return lent ?? new ArrayBuffer(size);
  }

  /** Where `buffer` lies, if the GPU can write there. */
  slotOf(buffer: ArrayBufferLike): HostSlot | undefined {
    return this.#slotOf.get(buffer);
  }

  /** Where `bytes` lie, if a shader can write there. */
  bindable(bytes: Uint8Array): HostRange | undefined {
    const slot = this.slotOf(bytes.buffer);
    if (!slot || bytes.byteOffset % this.device.limits.minStorageBufferOffsetAlignment !== 0) return undefined;
    const start = slot.offset + bytes.byteOffset;
    return { bytes, slot, start, end: start + bytes.length };
  }

  #lend(size: number): ArrayBuffer | undefined {
    const slotBytes = slotSizeFor(size);
    if (this.#freeSlots(slotBytes).length <= 1) this.#takeReturns();
    if (this.#freeSlots(slotBytes).length === 0) this.#addSlab(slotBytes);
    const free = this.#freeSlots(slotBytes);
    const slot = free.pop();
    if (!slot) return undefined;
    if (free.length === 0) setImmediate(promptCollection).unref();
    this.#trimmer.touch();
    const buffer = this.device.vulkan.lend(slot.slab.handle, slot.offset, size, ++this.#tickets);
    this.#available = buffer !== undefined;
    this.#lentByTicket.set(this.#tickets, slot);
    if (buffer) this.#slotOf.set(buffer, slot);
    return buffer;
  }

  #freeSlots(slotBytes: number): HostSlot[] {
    let free = this.#freeBySize.get(slotBytes);
    if (!free) this.#freeBySize.set(slotBytes, (free = []));
    return free;
  }

  #takeReturns(): void {
    for (const ticket of this.device.vulkan.takeReturns()) {
      const slot = this.#lentByTicket.get(ticket) as HostSlot;
      this.#lentByTicket.delete(ticket);
      this.#freeSlots(slot.slab.slotBytes).push(slot);
    }
  }

  #addSlab(slotBytes: number): void {
    const slots = Math.max(1, Math.floor(SLAB_BYTES / slotBytes));
    if (slotBytes > this.device.adapter.properties.maxBufferSize) return;
    if (this.#slabs.size === MAX_SLABS) this.#dropUnused();
    if (this.#slabs.size === MAX_SLABS) return;
    try {
      const handle = this.device.vulkan.createHostBuffer(slots * slotBytes, STAGING_USAGE, HOST_MEMORY);
      const slab = new Slab(handle, slotBytes);
      this.#slabs.add(slab);
      for (let i = 0; i < slots; i++) this.#freeSlots(slotBytes).push({ slab, offset: i * slotBytes, copySerial: 0 });
    } catch (error) {
      if (!(error instanceof VulkanError)) throw error;
      this.#available = error.result.includes('OUT_OF');
    }
  }

  /** Slabs with a slot still lent stay, so that a caller's memory remains direct for as long as it lives. */
  #dropUnused(): void {
    this.#takeReturns();
    const inUse = new Set([...this.#lentByTicket.values()].map(({ slab }) => slab));
    for (const [size, free] of this.#freeBySize) {
      const kept = free.filter(({ slab }) => inUse.has(slab));
      this.#freeBySize.set(size, kept);
    }
    for (const slab of this.#slabs) {
      if (inUse.has(slab)) continue;
      this.#slabs.delete(slab);
      slab.live = false;
      this.queue.retire([slab.handle], 0);
    }
  }

  #trim(): boolean {
    if (this.queue.closed) return false;
    this.#dropUnused();
    return this.#slabs.size > 0;
  }
}
