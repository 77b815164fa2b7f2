// A discarded attachment reads as zero, though Vulkan leaves its memory undefined.
//
// So a clear is recorded after the pass. Clearing costs what discarding saved, and so it is skipped unless a later
// command of the recording would see the difference. The image is then left to be cleared at its next use, like a new
// one, and a pass that starts by clearing all of it cancels that. A frame that clears and discards never pays.
import type { Stream } from '../../binding/index.js';
import type { Claim } from '../queue/lifetimes.js';
import type { Queue } from '../queue/queue.js';
import type { Tracked } from '../queue/tracked.js';
import type { UseLog } from '../queue/use-log.js';
import type { ImageShape } from '../resource/image-shape.js';
import type { Image } from '../resource/image.js';
import { CLAIM } from '../resource/resource.js';
import { clearToZero } from '../resource/zero-clear.js';

interface ImageUse {
  readonly claim: Claim;
  /** Its index in the `UseLog`. */
  readonly use: number;
}

interface Clear extends ImageUse {
  readonly shape: ImageShape;
  /** The index of the operand of its `Op.Skip`, and the number of words that follow. */
  readonly skip: number;
  readonly words: number;
}

/** What a recording does about undefined contents. */
export interface Discards {
  /** The images whose earlier contents it never sees. */
  readonly overwritten: readonly Claim[];
  /** The images that it leaves undefined. */
  readonly left: readonly Clear[];
}

const NONE: Discards = { overwritten: [], left: [] };

/** Each note is made just before the use that it describes is declared. */
export class DiscardLog {
  /** Whether the device has ever been asked to discard. Until then, passes make no notes. */
  isActive = false;
  #overwrites: (ImageUse & { readonly isFirst: boolean })[] = [];
  #clears: Clear[] = [];

  constructor(private readonly uses: UseLog) {}

  noteOverwrite(claim: Claim): void {
    const { uses } = this;
    this.#overwrites.push({ claim, use: uses.useCount, isFirst: !uses.conflictsInCallback(claim, true) });
  }

  noteClear(image: Image, skip: number, words: number): void {
    this.#clears.push({ claim: image[CLAIM], shape: image.shape, use: this.uses.useCount, skip, words });
  }

  /** Takes back the notes of the uses from `useCount` on. */
  truncate(useCount: number): void {
    if (!this.isActive) return;
    for (const notes of [this.#overwrites, this.#clears]) while ((notes.at(-1)?.use ?? -1) >= useCount) notes.pop();
  }

  /** Skips the clears that no command would notice. */
  finish({ words }: Stream, isList: boolean): Discards {
    if (this.#overwrites.length + this.#clears.length === 0) return NONE;
    const { used, useCount } = this.uses;
    const overwriting = new Set(this.#overwrites.map(({ use }) => use));
    const waiting = new Map<Tracked, Clear>();
    const clearAt = new Map(this.#clears.map((clear) => [clear.use, clear]));
    const skip = (clear: Clear): void => void (words[clear.skip] = clear.words);
    for (let use = this.#clears.at(0)?.use ?? useCount; use < useCount; use++) {
      const tracked = used[use];
      const earlier = waiting.get(tracked);
      if (earlier && overwriting.has(use)) skip(earlier);
      waiting.delete(tracked);
      // By the time that a list runs, any image may be in a table.
      if (tracked.isContainer) for (const each of waiting.keys()) if (isList || each.containers) waiting.delete(each);
      const clear = clearAt.get(use);
      if (clear) waiting.set(tracked, clear);
    }
    const left = [...waiting.values()];
    left.forEach(skip);
    return { overwritten: this.#overwrites.filter(({ isFirst }) => isFirst).map(({ claim }) => claim), left };
  }
}

/** The images that submits have left undefined, and that nothing has used since. */
export class PendingClears {
  /** Each with the function that was made its `initialize`, which a write of the whole image may have dropped. */
  readonly #clears = new Map<Claim, () => void>();
  readonly #forget = (claim: Claim): void => void this.#clears.delete(claim);

  constructor(private readonly queue: Queue) {}

  /** Runs `append`, which puts a recording on the queue. A list gives its `needs`, as it initializes nothing itself. */
  around<T>({ overwritten, left }: Discards, needs: ReadonlySet<Tracked> | undefined, append: () => T): T {
    if (this.#clears.size + left.length === 0) return append();
    const cancelled = overwritten.filter((claim) => claim.initialize && claim.initialize === this.#clears.get(claim));
    for (const claim of cancelled) claim.initialize = undefined;
    if (needs) for (const claim of this.#clears.keys()) if (needs.has(claim)) claim.initialize?.();
    try {
      const result = append();
      for (const { claim, shape } of left) if (claim.live) this.#add(claim, shape);
      return result;
    } catch (error) {
      for (const claim of cancelled) claim.initialize = this.#clears.get(claim);
      throw error;
    }
  }

  #add(claim: Claim, shape: ImageShape): void {
    const clear = (): void => {
      claim.initialize = undefined;
      this.#forget(claim);
      clearToZero(this.queue, claim, shape);
    };
    // A use through a table would not run it.
    if (claim.containers) return clear();
    claim.initialize = clear;
    claim.onRelease(this.#forget);
    this.#clears.set(claim, clear);
  }
}
