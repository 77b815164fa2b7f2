// A table, as one array of one kind of shader sees it.
//
// A descriptor set must not change while the GPU uses it. So a table has a few copies of its set. A submit after a
// change takes a copy that is idle, and writes just the elements that have changed since that copy last served.
import type { Vulkan } from '../../binding/index.js';
import type { SetLayout } from '../pipeline/set-layouts.js';
import type { Queue } from '../queue/queue.js';
import type { Tracked } from '../queue/tracked.js';
import { viewOf } from './descriptor-rules.js';
import type { SetSource, SetUse } from './set-source.js';
import { addWrite, allocateSets, arraySize, type Placeholders, recordWrites, type SetWrites } from './set-writes.js';
import type { TableContents } from './table-contents.js';

interface Copy {
  readonly set: number;
  readonly pool: number;
  /** The table's version that it holds. */
  version: number;
  /** The last batch that uses it. */
  serial: number;
}

/** A small table may have many copies. With all of them in use, a submit waits for the oldest. */
const DESCRIPTORS_IN_ALL_COPIES = 1 << 18;
const [MIN_COPIES, MAX_COPIES] = [3, 64];

export class TableSet implements SetSource {
  readonly uses: readonly SetUse[];
  readonly needs: readonly Tracked[];
  readonly reads = undefined;
  scope = 0;
  listId = 0;
  listIndex = 0;
  /** The most recently used first. */
  readonly #copies: Copy[] = [];
  readonly #size: number;

  constructor(
    readonly layout: SetLayout,
    private readonly table: TableContents,
    private readonly vulkan: Vulkan,
    private readonly queue: Queue,
    private readonly placeholders: Placeholders,
  ) {
    const { written, path } = layout.bindings[0].input;
    this.uses = [{ tracked: table.claim, write: written, range: undefined, start: 0, end: 0, path }];
    this.needs = [table.claim];
    this.#size = arraySize(layout, table.length);
  }

  /** Changes with the table. */
  get version(): number {
    return this.table.version;
  }

  /** Returns a set that holds the table as it is now. This may wait for the GPU. */
  prepare(): number {
    if (this.#copies.at(0)?.version !== this.table.version) {
      const copy = this.#takeIdleCopy();
      this.#copies.unshift(copy);
      recordWrites(this.queue.stream, copy.set, this.#writesSince(copy.version));
      copy.version = this.table.version;
    }
    return this.#copies[0].set;
  }

  /** Notes that the open batch uses what `prepare` returned. */
  markUsed(): void {
    this.#copies[0].serial = this.queue.openSerial;
  }

  release(): void {
    this.queue.retire(
      this.#copies.splice(0).flatMap(({ set, pool }) => [set, pool]),
      0,
    );
  }

  #takeIdleCopy(): Copy {
    const copies = this.#copies;
    const idle = copies.findIndex(({ serial }) => serial <= this.queue.completedSerial);
    if (idle >= 0) return copies.splice(idle, 1)[0];
    if (copies.length >= Math.min(Math.max(DESCRIPTORS_IN_ALL_COPIES / this.#size, MIN_COPIES), MAX_COPIES)) {
      this.queue.waitFor(copies[copies.length - 1].serial);
      return copies.pop() as Copy;
    }
    const { pool, sets } = allocateSets(this.vulkan, this.layout, 1, this.#size);
    return { set: sets[0], pool, version: -1, serial: 0 };
  }

  #writesSince(version: number): SetWrites {
    const { table, layout, placeholders } = this;
    const [binding] = layout.bindings;
    const writes: SetWrites = [];
    const writesAll = version < table.forgotten;
    if (writesAll) placeholders.addNulls(writes, binding, 0, this.#size);
    if (writesAll && layout.isOpen) placeholders.addLength(writes, this.#size);
    for (const index of writesAll ? table.elements.keys() : new Set(table.changes.slice(version - table.forgotten))) {
      if (index >= this.#size) continue;
      const element = table.elements.get(index);
      if (element) addWrite(writes, binding, index, element, viewOf(element, binding.input));
      else placeholders.addNulls(writes, binding, index, 1);
    }
    return writes;
  }
}
