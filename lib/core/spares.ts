// Programs make the same temporary buffers and images again and again, and the driver is slow to create them. So once
// the GPU is done with one of a kind that has been disposed before, it is kept for a while, with its views.
import { MIB } from '../base/bytes.js';
import { VulkanError } from '../base/errors.js';
import { IdleTimer } from '../base/idle-timer.js';
import type { Core } from './core.js';
import { isSameRange, type ViewRange } from './image-view.js';
import type { Recyclable } from './queue.js';

const MAX_BYTES = 256 * MIB;
// What even the smallest takes of the driver's memory, roughly.
const MIN_BYTES = 64 << 10;
const MAX_KINDS = 64;
const MAX_VIEWS = 16;

/** One of the driver's buffers or images, which may serve several of the caller's in turn. */
export class Allocation implements Recyclable {
  /** Whether an image has entered the layout that it then stays in. */
  inLayout = false;
  readonly #views: { range: ViewRange; handle: number }[] = [];

  constructor(
    private readonly spares: Spares,
    readonly handle: number,
    /** Equal for those that can stand in for one another; undefined if none can. */
    readonly kind: string | undefined,
    readonly bytes: number,
  ) {}

  /** A view that lasts as long as this does; undefined if it has too many. */
  sharedView(range: ViewRange, create: () => number): number | undefined {
    let view = this.#views.find((each) => isSameRange(each.range, range));
    if (!view && this.#views.length < MAX_VIEWS) this.#views.push((view = { range, handle: create() }));
    return view?.handle;
  }

  get handles(): number[] {
    return [...this.#views.map(({ handle }) => handle), this.handle];
  }

  recycle(): void {
    this.spares.offer(this);
  }
}

export class Spares {
  /** In the order in which the kinds were first offered. */
  readonly #byKind = new Map<string, Allocation[]>();
  readonly #maxBytes: number;
  #bytes = 0;
  readonly #trimmer = new IdleTimer(() => {
    if (!this.core.disposed) this.#dropAll();
    return false;
  });

  constructor(private readonly core: Core) {
    this.#maxBytes = Math.min(MAX_BYTES, core.adapter.memoryBytes / 32);
  }

  /** A spare, whose contents are an earlier owner's, or else what `create` makes. */
  obtain(kind: string | undefined, bytes: number, create: () => number): Allocation {
    const spare = kind === undefined ? undefined : this.#byKind.get(kind)?.pop();
    if (!spare) return new Allocation(this, this.#create(create), kind, Math.max(bytes, MIN_BYTES));
    this.#bytes -= spare.bytes;
    if (this.core.validation) this.core.vulkan.setLabel(spare.handle, '');
    return spare;
  }

  offer(allocation: Allocation): void {
    const { kind, bytes } = allocation;
    if (kind === undefined || bytes > this.#maxBytes) return this.#destroy(allocation);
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
    for (const spare of this.#byKind.get(kind) ?? []) {
      this.#bytes -= spare.bytes;
      this.#destroy(spare);
    }
    this.#byKind.delete(kind);
  }

  #destroy({ handles }: Allocation): void {
    for (const handle of handles) this.core.vulkan.destroy(handle);
  }
}
