// Finds again what was worked out for a combination of resources, by their ids.
import { LRUCache } from 'lru-cache';
import { IdleTimer } from '../../base/idle-timer.js';
import { type Tracked, uniqueId } from '../queue/tracked.js';

/** A sequence of numbers. It is filled again for each look-up. */
export class Key {
  length = 0;
  readonly values: number[] = [];

  start(first: number): void {
    this.values[0] = first;
    this.length = 1;
  }

  add(value: number): void {
    this.values[this.length++] = value;
  }

  equals(other: readonly number[]): boolean {
    const { values, length } = this;
    if (other.length !== length) return false;
    for (let i = 0; i < length; i++) if (other[i] !== values[i]) return false;
    return true;
  }
}

function hashOf(values: readonly number[], length: number): number {
  let hash = 0;
  for (let i = 0; i < length; i++) {
    hash = Math.imul(hash ^ values[i], 0x9e37_79b1);
    hash ^= hash >>> 15;
  }
  return hash & 0x3fff_ffff;
}

export class CacheEntry {
  readonly id = uniqueId();
  readonly key: readonly number[];
  /** The entry that was wanted next, last time; null once this one has been dropped, so that it holds on to no other. */
  successor: CacheEntry | null | undefined = undefined;

  /** It is dropped when one of `needs` ends. `weight` is roughly the number of its descriptors. */
  constructor(
    key: Key,
    readonly needs: readonly Tracked[],
    readonly weight: number,
  ) {
    this.key = key.values.slice(0, key.length);
  }

  /** One frame is much like the last, so the entry that was wanted next then is the first to try. */
  guessNext(): CacheEntry | undefined {
    const { successor } = this;
    return successor === undefined || successor === null || successor.successor === null ? undefined : successor;
  }
}

/** An entry costs about as much as this many descriptors, beyond its own. */
export const ENTRY_WEIGHT = 6;
/** Some 65,000 sets of two textures, which take about 50 MB. */
const MAX_WEIGHT = 1 << 19;

export class SetCache {
  /** By hash. Of two keys with one hash the later wins, which costs the other only its time. */
  readonly #entries = new LRUCache<number, CacheEntry>({
    maxSize: MAX_WEIGHT,
    sizeCalculation: ({ weight }) => weight + ENTRY_WEIGHT,
    dispose: (entry) => (entry.successor = null),
  });
  #sawRelease = false;
  #changes = 0;
  readonly #sweeper: IdleTimer;

  constructor(whenIdle: () => void) {
    this.#sweeper = new IdleTimer(() => {
      this.#sweep();
      whenIdle();
      return false;
    });
  }

  get weight(): number {
    return this.#entries.calculatedSize;
  }

  /** `previous` is the entry that was wanted before this one. */
  find(key: Key, previous?: CacheEntry): CacheEntry | undefined {
    const guess = previous?.guessNext();
    if (guess !== undefined && key.equals(guess.key)) return guess;
    if (previous !== undefined && key.equals(previous.key)) return previous;
    const entry = this.#entries.get(hashOf(key.values, key.length));
    if (entry === undefined || !key.equals(entry.key)) return undefined;
    if (previous && previous.successor !== null) previous.successor = entry;
    return entry;
  }

  keep<Entry extends CacheEntry>(entry: Entry): Entry {
    this.#entries.set(hashOf(entry.key, entry.key.length), entry);
    this.#noteChange();
    return entry;
  }

  /** Ids are never reused, so the entries of a released object can no longer be found. They only wait for a sweep. */
  noteRelease(): void {
    this.#sawRelease = true;
    if (this.#entries.size === 0) return;
    this.#noteChange();
    this.#sweeper.touch();
  }

  /** Sweeping after changes in proportion to the size keeps its cost for each change constant. */
  #noteChange(): void {
    if (++this.#changes > this.#entries.size / 2 + 64) this.#sweep();
  }

  #sweep(): void {
    this.#changes = 0;
    if (!this.#sawRelease) return;
    this.#sawRelease = false;
    const ended: number[] = [];
    this.#entries.forEach(({ needs }, hash) => {
      if (!needs.every(({ live }) => live)) ended.push(hash);
    });
    for (const hash of ended) this.#entries.delete(hash);
  }
}
