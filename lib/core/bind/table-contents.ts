// What a table holds, with enough bookkeeping that no operation has to look at all of it.
import type { Claim } from '../queue/lifetimes.js';
import type { Queue } from '../queue/queue.js';
import { uniqueId } from '../queue/tracked.js';
import type { UseLog } from '../queue/use-log.js';
import { BufferView } from '../resource/buffer-view.js';
import { Buffer } from '../resource/buffer.js';
import { type Image, ImageView } from '../resource/image.js';
import { CLAIM } from '../resource/resource.js';
import type { Bound } from './bound.js';

/** No block's fixed part is larger, and no adapter asks for more alignment. */
const LARGEST_BLOCK = 1 << 16;
const LARGEST_ALIGNMENT = 256;

/** Equal for elements that pass and fail the same checks, so that one of each kind can stand for the rest. */
function kindOf({ resource, sampler, offset, size }: Bound): string {
  if (resource instanceof Buffer) {
    const sizeClass = size <= LARGEST_BLOCK ? size : 2 ** Math.ceil(Math.log2(size));
    return `${resource.usage.join()} ${sizeClass} ${offset % LARGEST_ALIGNMENT}`;
  }
  if (resource instanceof BufferView) return `texels ${resource.format} ${resource.buffer.usage.join()}`;
  const view = resource instanceof ImageView ? resource.range : undefined;
  const image = resource instanceof ImageView ? resource.image : (resource as Image | undefined);
  const { dimension, format, layers = 0, mipLevels } = view ?? image?.shape ?? {};
  const ofImage = [
    view?.aspectMask,
    !view?.swizzle,
    dimension,
    format,
    layers === 6 || Math.min(layers, 2),
    mipLevels === 1,
  ];
  return [...ofImage, image?.samples, image?.usageFlags, sampler?.handle].join();
}

function add<Key>(map: Map<Key, Set<number>>, key: Key, index: number): boolean {
  const isNew = !map.has(key);
  map.set(key, (map.get(key) ?? new Set<number>()).add(index));
  return isNew;
}

function remove<Key>(map: Map<Key, Set<number>>, key: Key, index: number): boolean {
  const indices = map.get(key);
  return indices !== undefined && indices.delete(index) && indices.size === 0 && map.delete(key);
}

export class TableContents {
  readonly elements = new Map<number, Bound>();
  /** Changes whenever a new kind of element comes in, which draws then have to check. */
  kindsId = uniqueId();
  /** The indices of the latest changes. Earlier ones, `forgotten` in number, are no longer listed. */
  changes: number[] = [];
  forgotten = 0;
  readonly #byKind = new Map<string, Set<number>>();
  readonly #byClaim = new Map<Claim, Set<number>>();

  constructor(
    readonly claim: Claim,
    readonly length: number,
    private readonly queue: Queue,
    private readonly uses: UseLog,
  ) {
    claim.isContainer = true;
    // Its elements may also be reached through another table, or by address.
    claim.containers = [uses.reachable];
    claim.onRelease(() => this.#whenUnused(() => this.#empty(this.elements.keys())));
  }

  /** How many changes there have ever been. */
  get version(): number {
    return this.forgotten + this.changes.length;
  }

  /** The index of one element of each kind. */
  representatives(): number[] {
    return Array.from(this.#byKind.values(), ([first]) => first);
  }

  set(index: number, element: Bound | undefined): void {
    const old = this.elements.get(index);
    if (old && remove(this.#byKind, kindOf(old), index) && element && kindOf(element) === kindOf(old)) {
      // The last of its kind makes way for another like it, so there is nothing new to check.
      this.#byKind.set(kindOf(old), new Set());
    }
    for (const claim of old?.claims() ?? []) if (remove(this.#byClaim, claim, index)) this.#letGo(claim);
    if (element) {
      this.elements.set(index, element);
      if (add(this.#byKind, kindOf(element), index)) this.kindsId = uniqueId();
      const resource = element.resource?.[CLAIM];
      const memory = resource?.parent ?? resource;
      for (const claim of element.claims()) if (add(this.#byClaim, claim, index)) this.#take(claim, claim === memory);
    } else {
      this.elements.delete(index);
    }
    // Past this length, writing the whole table again costs less than going through the list.
    if (this.changes.push(index) > this.length + 16) [this.forgotten, this.changes] = [this.version, []];
  }

  #take(claim: Claim, isMemory: boolean): void {
    claim.onRelease(this.#onElementReleased);
    if (!isMemory) return;
    claim.initialize?.();
    this.queue.tracker.inherit(this.claim, claim);
    (claim.containers ??= []).push(this.claim);
  }

  #letGo(claim: Claim): void {
    claim.offRelease(this.#onElementReleased);
    if (!claim.containers) return;
    this.queue.tracker.inherit(claim, this.claim);
    const others = claim.containers.filter((container) => container !== this.claim);
    claim.containers = others.length > 0 ? others : undefined;
  }

  readonly #onElementReleased = (claim: Claim): void => {
    this.#whenUnused(() => this.#empty(this.#byClaim.get(claim) ?? []));
  };

  #empty(indices: Iterable<number>): void {
    for (const index of [...indices]) this.set(index, undefined);
  }

  /** The commands that a running callback has recorded must still find the table as it was. */
  #whenUnused(change: () => void): void {
    if (this.uses.conflictsInCallback(this.claim, true)) this.queue.afterHolding(change);
    else change();
  }
}
