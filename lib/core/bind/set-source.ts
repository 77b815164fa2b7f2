// A recording names descriptor sets by their place in a list. The driver's sets are found, or written, at submit. So a
// command list outlives the sets that it first ran with, and sees its tables as they are at each submit.
import type { SetLayout } from '../pipeline/set-layouts.js';
import type { Tracked } from '../queue/tracked.js';
import type { ViewRange } from '../resource/view-range.js';

/** Memory that a set gives the shaders. */
export interface SetUse {
  readonly tracked: Tracked;
  readonly write: boolean;
  /** The levels and layers of an image. */
  readonly range: ViewRange | undefined;
  /** For the caller's direct memory; otherwise 0 and 0, as all of it counts as used. */
  readonly start: number;
  readonly end: number;
  readonly path: string;
}

/** What a recording needs of a set. */
export interface SetSource {
  readonly layout: SetLayout;
  readonly uses: readonly SetUse[];
  /** If `uses` only read: just their memory, which is quicker to go through. */
  readonly reads: readonly Tracked[] | undefined;
  /** All that must be alive for it to be bound. */
  readonly needs: readonly Tracked[];
  /** The last scope in which its uses were declared. */
  scope: number;
  /** The last list that it was put in, and its place there. */
  listId: number;
  listIndex: number;
}

let lastListId = 0;

/** The sets of one batch of a recording. */
export class SetList {
  readonly sources: SetSource[] = [];
  #id = ++lastListId;

  indexOf(source: SetSource): number {
    if (source.listId !== this.#id) {
      source.listId = this.#id;
      source.listIndex = this.sources.length;
      // Not `push`, which V8 does not inline for an array that began empty.
      this.sources[source.listIndex] = source;
    }
    return source.listIndex;
  }

  /** Takes back the sets from `length` on. Those that stay are listed a second time if they are used again. */
  truncate(length: number): void {
    this.sources.length = length;
    this.#id = ++lastListId;
  }
}
