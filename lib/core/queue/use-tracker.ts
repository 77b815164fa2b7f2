// Turns declared uses into barriers, in the order in which the queue runs them.
//
// Each barrier starts an epoch. Memory remembers the range that was used in the current epoch, and a later use needs a
// barrier if it meets that range and either of the two writes. So writing A, writing B and reading both takes one
// barrier, before the read.
import type { Stream, Words } from '../../binding/index.js';
import { addBarrier, clearBarrier, setEarlierWork, setLaterWork, Work } from './barriers.js';
import { type Tracked, WHOLE } from './tracked.js';
import { MAX_TRACKED_USES, SCOPE_FIELDS, USE_FIELDS, type Uses } from './use-log.js';

export class UseTracker {
  #epoch = 1;
  /** The kinds of work since the last barrier. */
  #work = 0;
  /** Whether anything at all may have been used since the last barrier, with no record of it. */
  #usedAll = false;

  /** `stream` holds the queue's own commands. */
  constructor(private readonly stream: Stream) {}

  /** Declares that the next transfer on the queue uses a range: bytes of a buffer, or rows of an image. */
  use(tracked: Tracked, write: boolean, start = 0, end = WHOLE): void {
    tracked.initialize?.();
    if (write) tracked.beforeWrite?.();
    if (this.#usedAll || this.#conflicts(tracked, write, start, end)) this.barrier();
    this.mark(tracked, write, start, end);
    this.#work |= Work.Transfer;
  }

  /** Fills the barrier slots of a recording that is about to join the queue. */
  apply({ used, ranges, useCount, scopes, scopeCount, fresh }: Uses, commands: Words): void {
    for (const tracked of fresh) tracked.initialize?.();
    let lastBarrier = -1;
    for (let scope = 0; scope < scopeCount; scope++) {
      const fields = scope * SCOPE_FIELDS;
      const slot = scopes[fields];
      const first = scopes[fields + 3];
      const end = scope + 1 < scopeCount ? scopes[fields + SCOPE_FIELDS + 3] : useCount;
      const usesAll = end - first > MAX_TRACKED_USES;
      let waits = scopes[fields + 2] === 1 || this.#usedAll || (usesAll && this.#work !== 0);
      for (let i = first, at = i * USE_FIELDS; i < end && !waits && !usesAll; i++, at += USE_FIELDS) {
        waits = this.#conflicts(used[i], ranges[at] === 1, ranges[at + 1], ranges[at + 2]);
      }
      if (waits) {
        if (lastBarrier >= 0) setLaterWork(commands, lastBarrier, this.#work);
        setEarlierWork(commands, slot, this.#work || Work.Any);
        lastBarrier = slot;
        this.forget();
      } else {
        clearBarrier(commands, slot);
      }
      for (let i = first, at = i * USE_FIELDS; i < end && !usesAll; i++, at += USE_FIELDS) {
        this.mark(used[i], ranges[at] === 1, ranges[at + 1], ranges[at + 2]);
      }
      this.#usedAll = usesAll;
      this.#work |= scopes[fields + 1];
    }
    // Later submits count on the last barrier too, and their work is not known yet.
    if (lastBarrier >= 0) setLaterWork(commands, lastBarrier, Work.Any);
  }

  /**
   * Fills the barrier slots of a command list, once, as if the queue were idle. `runList` then sets each of its
   * submits apart from the work around it, at a cost that does not depend on how much the list uses.
   */
  planList(uses: Uses, commands: Words): void {
    const { used, useCount, scopeCount, fresh } = uses;
    for (const tracked of fresh) tracked.initialize?.();
    const earlierWork = this.#work;
    // What a container will hold at a submit is not known, so a scope that uses one has a barrier on each side.
    const scopes = uses.scopes.slice(0, scopeCount * SCOPE_FIELDS);
    for (let i = 0, scope = 0; i < useCount; i++) {
      while (scope + 1 < scopeCount && scopes[(scope + 1) * SCOPE_FIELDS + 3] <= i) scope++;
      if (used[i].isContainer) scopes[scope * SCOPE_FIELDS + 2] = scopes[(scope + 1) * SCOPE_FIELDS + 2] = 1;
    }
    this.forget();
    this.apply({ used, ranges: uses.ranges, useCount, scopes, scopeCount, fresh }, commands);
    this.forget();
    this.#work = earlierWork;
    this.#usedAll = earlierWork !== 0;
  }

  /** Declares that a planned list is about to join the queue. */
  runList(): void {
    if (this.#work !== 0) this.barrier();
    this.#work = Work.Any;
    this.#usedAll = true;
  }

  /** Has `heir` answer for the pending use of `tracked`, when one of them starts or stops containing the other. */
  inherit(heir: Tracked, tracked: Tracked): void {
    if (tracked.epoch === this.#epoch) this.#widen(heir, tracked.written, 0, WHOLE);
  }

  barrier(): void {
    addBarrier(this.stream, Work.Any, Work.Any);
    this.forget();
  }

  /** For when no later command can overtake any earlier one. */
  forget(): void {
    this.#epoch++;
    this.#work = 0;
    this.#usedAll = false;
  }

  #conflicts(tracked: Tracked, write: boolean, start: number, end: number): boolean {
    const meets = tracked.epoch === this.#epoch && Math.min(start, WHOLE - 1) < tracked.end && tracked.start < end;
    if (meets && (write || tracked.written)) return true;
    const { containers } = tracked;
    return containers !== undefined && containers.some((each) => this.#conflicts(each, write, 0, WHOLE));
  }

  /** Notes a use that is known to need no barrier. */
  mark(tracked: Tracked, write: boolean, start: number, end: number): void {
    this.#widen(tracked, write, Math.min(start, WHOLE - 1), Math.min(end, WHOLE));
    if (tracked.containers) for (const each of tracked.containers) this.mark(each, write, 0, WHOLE);
  }

  #widen(tracked: Tracked, write: boolean, start: number, end: number): void {
    const seen = tracked.epoch === this.#epoch;
    tracked.epoch = this.#epoch;
    tracked.written = write || (seen && tracked.written);
    tracked.start = seen ? Math.min(start, tracked.start) : start;
    tracked.end = seen ? Math.max(end, tracked.end) : end;
  }
}
