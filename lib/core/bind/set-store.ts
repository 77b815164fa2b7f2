// A device's descriptor sets, kept from one submit to the next.
//
// A `KeptSet` is a combination of resources that has been checked, with the writes that make a set of it. The driver's
// sets come from pools that are dropped all at once, as a generation, when most of them have become useless or there
// are too many. What is still in use is then written again, with no second check. So no set is ever freed on its own.
import { VulkanError } from '../../base/errors.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import type { SetLayout } from '../pipeline/set-layouts.js';
import type { Queue } from '../queue/queue.js';
import type { Tracked } from '../queue/tracked.js';
import { CacheEntry, ENTRY_WEIGHT, type Key, SetCache } from './set-cache.js';
import type { SetSource, SetUse } from './set-source.js';
import { allocateSets, Placeholders, recordSetList, recordWrites, type SetWrites } from './set-writes.js';
import type { TableContents } from './table-contents.js';
import { TableSet } from './table-set.js';

export class KeptSet extends CacheEntry implements SetSource {
  scope = 0;
  listId = 0;
  listIndex = 0;
  /** The driver's set, which is good for as long as its generation is the store's. */
  handle = 0;
  generation = 0;
  readonly reads: readonly Tracked[] | undefined;

  constructor(
    key: Key,
    needs: readonly Tracked[],
    size: number,
    readonly layout: SetLayout,
    readonly uses: readonly SetUse[],
    readonly writes: SetWrites,
  ) {
    super(key, needs, size);
    this.reads = uses.some(({ write }) => write) ? undefined : uses.map(({ tracked }) => tracked);
  }
}

/** A generation may grow to this weight, plus twice that of the sets that are still of use. */
const SPARE_WEIGHT = 8192;
/** The pools of a layout double in size, up to this many descriptors. */
const POOL_DESCRIPTORS = 1024;

// For a driver with the quirk `mapsEachSet`.
/** A recording starts another batch after so many sets. */
export const MAPPED_SETS_PER_BATCH = 512;
/** Past this many in the process, a device frees all its own sets before it takes more. */
const MAPPED_SETS_SHARED = 30_000;
/** Past this many even so, a submit is refused. The rest is for the batches that are running, and for Node itself. */
const MAPPED_SETS_AT_MOST = 40_000;

export class SetStore {
  readonly cache = new SetCache(() => {
    if (this.#weight > 2 * this.cache.weight) this.#endGeneration();
  });
  readonly placeholders: Placeholders;
  generation = 1;
  #weight = 0;
  /** The generation's sets and pools. */
  #handles: number[] = [];
  /** By set layout: the sets that are allocated but unused, and how many the last pool had. */
  readonly #unused = new Map<number, { sets: number[]; count: number }>();
  readonly #tableSets = new WeakMap<TableContents, Map<string, TableSet>>();

  constructor(
    private readonly device: VulkanDevice,
    private readonly queue: Queue,
  ) {
    this.placeholders = new Placeholders(device.vulkan);
  }

  /** Pipelines that declare the array alike share the table's sets. */
  tableSet(table: TableContents, layout: SetLayout): TableSet {
    let sets = this.#tableSets.get(table);
    if (!sets) {
      const made = (sets = new Map<string, TableSet>());
      this.#tableSets.set(table, made);
      table.claim.onRelease(() => this.#releaseLater(made));
    }
    const { image, written, plan } = layout.bindings[0].input;
    const key = `${layout.handle} ${image?.dimension} ${written} ${plan?.size}`;
    const set = sets.get(key) ?? new TableSet(layout, table, this.device.vulkan, this.queue, this.placeholders);
    sets.set(key, set);
    return set;
  }

  /** Throws if the process has no room for another submit's sets. */
  checkRoom(): void {
    if (!this.#isCrowded(MAPPED_SETS_AT_MOST)) return;
    this.#freeAll();
    if (this.#isCrowded(MAPPED_SETS_AT_MOST))
      throw new VulkanError('allocating descriptor sets', 'VK_ERROR_OUT_OF_HOST_MEMORY');
  }

  /** Writes those of a batch's sets that the driver lacks, and lists them all for the commands that follow. */
  prepare(sources: readonly SetSource[]): void {
    if (sources.length === 0) return;
    const kept = this.#currentHandlesOf(sources);
    if (kept) return recordSetList(this.queue.stream, kept);
    this.#makeRoom(sources);
    recordSetList(this.queue.stream, this.handlesOf(sources));
    // Only now, as waiting for a later table may have started another batch.
    for (const source of sources) if (source instanceof TableSet) source.markUsed();
  }

  /** The driver's set for each source. The writes of any that are missing join the queue. */
  handlesOf(sources: readonly SetSource[]): number[] {
    return sources.map((source) =>
      source instanceof KeptSet ? this.#handleOf(source) : (source as TableSet).prepare(),
    );
  }

  /** A callback that has disposed a table after using it is still to be submitted, which may make further sets. */
  #releaseLater(sets: ReadonlyMap<string, TableSet>): void {
    this.queue.afterHolding(() => sets.forEach((set) => set.release()));
  }

  /** Undefined if any of the sets has yet to be written, or is a table's. */
  #currentHandlesOf(sources: readonly SetSource[]): number[] | undefined {
    const handles = new Array<number>(sources.length);
    for (let i = 0; i < sources.length; i++) {
      const source = sources[i];
      if (!(source instanceof KeptSet) || source.generation !== this.generation) return undefined;
      handles[i] = source.handle;
    }
    return handles;
  }

  #makeRoom(sources: readonly SetSource[]): void {
    const lacksAny = sources.some((source) => source instanceof KeptSet && source.generation !== this.generation);
    if (!lacksAny) return;
    if (this.#isCrowded(MAPPED_SETS_SHARED)) this.#freeAll();
    else if (this.#weight > SPARE_WEIGHT + 2 * this.cache.weight) this.#endGeneration();
  }

  #isCrowded(limit: number): boolean {
    return this.device.quirks.mapsEachSet && this.device.vulkan.countDescriptorSets() > limit;
  }

  #freeAll(): void {
    this.#endGeneration();
    this.queue.waitFor(this.queue.lastSerial);
  }

  #endGeneration(): void {
    const handles = this.#handles;
    this.generation++;
    this.#weight = 0;
    this.#handles = [];
    this.#unused.clear();
    this.queue.retireNow(handles, 0);
  }

  #handleOf(set: KeptSet): number {
    if (set.generation === this.generation) return set.handle;
    set.handle = this.#allocate(set);
    recordWrites(this.queue.stream, set.handle, set.writes);
    set.generation = this.generation;
    this.#weight += set.weight + ENTRY_WEIGHT;
    return set.handle;
  }

  #allocate({ layout, weight }: KeptSet): number {
    let unused = this.#unused.get(layout.handle);
    if (!unused?.sets.length) {
      // The sets of an open array differ in size, so none is made ahead.
      const count = layout.isOpen
        ? 1
        : Math.ceil(Math.min((unused?.count ?? 1) * 2, POOL_DESCRIPTORS / (weight + ENTRY_WEIGHT)));
      const { pool, sets } = allocateSets(this.device.vulkan, layout, count, weight);
      this.#handles.push(...sets, pool);
      this.#unused.set(layout.handle, (unused = { sets, count }));
    }
    return unused.sets.pop() as number;
  }
}
