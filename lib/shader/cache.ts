import { LRUCache } from 'lru-cache';

export type Cached<T> = (key: string, make: () => Promise<T>) => Promise<T>;

/** Keeps results up to a total size. Calls that ask for one key at once share the work, and a failure is not kept. */
export function createCache<T extends object>(maxSize: number, sizeOf: (value: T) => number): Cached<T> {
  const cache = new LRUCache<string, T, () => Promise<T>>({
    maxSize,
    sizeCalculation: (value, key) => key.length + sizeOf(value),
    fetchMethod: (_key, _stale, { context: make }) => make(),
    // A result that is evicted while it is being made must still reach its callers.
    ignoreFetchAbort: true,
  });
  return (key, make) => cache.forceFetch(key, { context: make });
}
