// What the commands of one callback use.
//
// Commands fall into scopes: a dispatch, a copy, or a render pass. Each scope starts with an empty slot for a barrier,
// and declares the memory that it reads and writes. Nothing here depends on earlier submits or changes the queue, so a
// recording can be thrown away, or submitted many times; `UseTracker` fills the slots when it is finished.
import type { Stream } from '../../binding/index.js';
import { reserveBarrier } from './barriers.js';
import { Tracked, WHOLE } from './tracked.js';

/** The numbers that describe a use: whether it writes, then the start and the end of its range. */
export const USE_FIELDS = 3;
/** The numbers that describe a scope: its slot in the stream, its `Work`, whether it always waits, and its first use. */
export const SCOPE_FIELDS = 4;

/** A scope with more uses counts as using everything. The barriers on each side cost less than going through them. */
export const MAX_TRACKED_USES = 512;

/** Flat arrays, since a frame declares tens of thousands of uses. Entries past the counts are stale. */
export interface Uses {
  readonly used: readonly Tracked[];
  readonly ranges: Int32Array;
  readonly useCount: number;
  readonly scopes: readonly number[];
  readonly scopeCount: number;
  /** The used memory that was still to be initialized. */
  readonly fresh: readonly Tracked[];
}

const FIRST_USES = 256;
/** Arrays longer than this are not kept for the next callback. */
const RETAINED_USES = 1 << 18;

export class UseLog implements Uses {
  used: Tracked[] = [];
  ranges = new Int32Array(FIRST_USES * USE_FIELDS);
  useCount = 0;
  scopes: number[] = [];
  scopeCount = 0;
  readonly fresh: Tracked[] = [];
  /** The number of the current scope. It only ever grows, so marks left by earlier callbacks need no clearing. */
  scope = 0;
  /** Contains all that shaders can reach with no binding of its own: the tables, and the buffers with an address. */
  readonly reachable = Object.assign(new Tracked(), { isContainer: true });
  /** Whether any buffer has given its address. */
  hasAddresses = false;
  #firstScope = 0;
  /** Once `useCount` is past this, the scope's further reads are marked on their memory, but not listed. */
  #lastListedRead = 0;
  #isOpen = false;

  open(): void {
    this.#firstScope = ++this.scope;
    this.#isOpen = true;
  }

  close(): void {
    this.#isOpen = false;
    if (this.used.length > RETAINED_USES) {
      this.used = [];
      this.ranges = new Int32Array(FIRST_USES * USE_FIELDS);
      this.scopes = [];
    }
    this.useCount = this.scopeCount = 0;
    if (this.fresh.length > 0) this.fresh.length = 0;
  }

  /** A scope that `waits` gets a barrier, whatever it uses. `listsAll` is for when more than barriers is made of the list. */
  beginScope(stream: Stream, work: number, waits: boolean, listsAll: boolean): void {
    const { scopes } = this;
    this.#lastListedRead = listsAll ? WHOLE : this.useCount + MAX_TRACKED_USES;
    const at = this.scopeCount * SCOPE_FIELDS;
    scopes[at] = reserveBarrier(stream);
    scopes[at + 1] = work;
    scopes[at + 2] = waits ? 1 : 0;
    scopes[at + 3] = this.useCount;
    this.scopeCount++;
    this.scope++;
  }

  /** Declares a use of all of it. Repeating that within a scope costs nothing. */
  use(tracked: Tracked, write: boolean): void {
    if ((write ? tracked.writeScope : tracked.readScope) !== this.scope) this.#add(tracked, write, 0, WHOLE);
  }

  /** Declares a use of some bytes. Within one scope, this must not be followed by `use` for the same access. */
  useRange(tracked: Tracked, write: boolean, start: number, end: number): void {
    this.#add(tracked, write, Math.min(start, WHOLE - 1), Math.min(end, WHOLE));
  }

  #add(tracked: Tracked, write: boolean, start: number, end: number): void {
    if (write) tracked.beforeWrite?.();
    if (tracked.initialize !== undefined) this.fresh.push(tracked);
    if (write) tracked.writeScope = this.scope;
    else tracked.readScope = this.scope;
    if (write || this.useCount <= this.#lastListedRead) this.#list(tracked, write, start, end);
  }

  #list(tracked: Tracked, write: boolean, start: number, end: number): void {
    const at = this.useCount * USE_FIELDS;
    const ranges = at < this.ranges.length ? this.ranges : this.#growRanges();
    this.used[this.useCount++] = tracked;
    ranges[at] = write ? 1 : 0;
    ranges[at + 1] = start;
    ranges[at + 2] = end;
  }

  #growRanges(): Int32Array {
    const larger = new Int32Array(this.ranges.length * 2);
    larger.set(this.ranges);
    return (this.ranges = larger);
  }

  /** Whether such a use depends on an earlier one in the current scope. */
  conflictsInScope({ readScope, writeScope }: Tracked, write: boolean): boolean {
    return writeScope === this.scope || (write && readScope === this.scope);
  }

  /** Whether such a use depends on a command of the callback that is running, if one is. */
  conflictsInCallback(tracked: Tracked, write: boolean): boolean {
    if (!this.#isOpen) return false;
    const conflicts = ({ readScope, writeScope }: Tracked): boolean =>
      writeScope >= this.#firstScope || (write && readScope >= this.#firstScope);
    return conflicts(tracked) || (tracked.containers?.some(conflicts) ?? false);
  }

  /** Takes back the scopes from `scopeCount` on. */
  truncate(scopeCount: number): void {
    if (scopeCount < this.scopeCount) this.useCount = this.scopes[scopeCount * SCOPE_FIELDS + 3];
    this.scopeCount = scopeCount;
  }
}
