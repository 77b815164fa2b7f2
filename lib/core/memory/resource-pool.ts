// Programs make the same temporary buffers and images again and again, and the driver is slow to create them. So once
// the GPU is done with one of a kind that has been disposed before, it is kept for a while, with its views.
import { MIB } from '../../base/bytes.js';
import { VulkanError } from '../../base/errors.js';
import { IdleTimer } from '../../base/idle-timer.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import type { Queue, Recyclable } from '../queue/queue.js';

const MAX_BYTES = 256 * MIB;
// What even the smallest takes of the driver's memory, roughly.
const MIN_BYTES = 64 << 10;
const MAX_KINDS = 64;
/** An image keeps this many views. Further ones belong to the caller's view objects. */
const MAX_VIEWS = 4096;
/** An image with more views than this is not worth keeping. */
const MAX_POOLED_VIEWS = 16;

/** One of the driver's buffers or images, which may serve several of the caller's in turn. */
export class Allocation implements Recyclable {
  /** Whether an image has entered the layout that it then stays in. */
  inLayout = false;
  #views: Map<string, number> | undefined;

  constructor(
    private readonly pool: ResourcePool,
    readonly handle: number,
    /** Equal for those that can stand in for one another; undefined if none can. */
    readonly kind: string | undefined,
    readonly bytes: number,
  ) {}

  /** A view that lasts as long as this does, and is the same for equal keys; undefined if it has too many. */
  sharedView(key: string, create: () => number): number | undefined {
    const views = (this.#views ??= new Map<string, number>());
    if (!views.has(key) && views.size < MAX_VIEWS) views.set(key, create());
    return views.get(key);
  }

  get isReusable(): boolean {
    return (this.#views?.size ?? 0) <= MAX_POOLED_VIEWS;
  }

  get handles(): number[] {
    return [...(this.#views?.values() ?? []), this.handle];
  }

  recycle(): void {
    this.pool.offer(this);
  }
}

export class ResourcePool {
  /** In the order in which the kinds were first offered. */
  readonly #byKind = new Map<string, Allocation[]>();
  readonly #maxBytes: number;
  #bytes = 0;
  readonly #trimmer = new IdleTimer(() => {
    if (!this.queue.closed) this.#dropAll();
    return false;
  });

  constructor(
    private readonly device: VulkanDevice,
    private readonly queue: Queue,
  ) {
    this.#maxBytes = Math.min(MAX_BYTES, device.adapter.memoryBytes / 32);
  }

  /** A pooled allocation, whose contents are an earlier owner's, or else what `create` makes. */
  obtain(kind: string | undefined, bytes: number, create: () => number): Allocation {
    const pooled = kind === undefined ? undefined : this.#byKind.get(kind)?.pop();
    if (!pooled) return new Allocation(this, this.#create(create), kind, Math.max(bytes, MIN_BYTES));
    this.#bytes -= pooled.bytes;
    if (this.device.validation) this.device.vulkan.setLabel(pooled.handle, '');
    return pooled;
  }

  offer(allocation: Allocation): void {
    const { kind, bytes } = allocation;
    if (kind === undefined || !allocation.isReusable || bytes > this.#maxBytes) return this.#destroy(allocation);
    this.#trimmer.touch();
    const alike = this.#byKind.get(kind);
    if (!alike) this.#byKind.set(kind, []);
    if (this.#byKind.size > MAX_KINDS || this.#bytes + bytes > this.#maxBytes) this.#dropOldestBut(kind);
    if (!alike || this.#bytes + bytes > this.#maxBytes) return this.#destroy(allocation);
    alike.push(allocation);
    this.#bytes += bytes;
  }

  #create(create: () => number): number {
    try {
      return create();
    } catch (error) {
      if (!(error instanceof VulkanError) || this.#bytes === 0) throw error;
      this.#dropAll();
      return create();
    }
  }

  #dropOldestBut(kept: string): void {
    for (const kind of this.#byKind.keys()) if (kind !== kept) return this.#drop(kind);
  }

  #dropAll(): void {
    for (const kind of this.#byKind.keys()) this.#drop(kind);
  }

  #drop(kind: string): void {
    for (const pooled of this.#byKind.get(kind) ?? []) {
      this.#bytes -= pooled.bytes;
      this.#destroy(pooled);
    }
    this.#byKind.delete(kind);
  }

  #destroy({ handles }: Allocation): void {
    for (const handle of handles) this.device.vulkan.destroy(handle);
  }
}
