// The parts of the caller's own memory that one recording's dispatches write.
import { ValidationError } from '../../base/errors.js';
import type { HostMemory, HostRange } from './host-memory.js';

/** The index of the first of the sorted `edges` that is above `value`. */
function firstAbove(edges: readonly number[], value: number): number {
  let [low, high] = [0, edges.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (edges[middle] > value) high = middle;
    else low = middle + 1;
  }
  return low;
}

export class DirectWrites {
  ranges: HostRange[] = [];
  /** The ranges of the dispatch that is being recorded, which may also read the same bytes. */
  readonly #offered: HostRange[] = [];
  /** For each buffer, the starts and ends of its written ranges in turn, sorted, with those that touch joined. */
  readonly #edges = new Map<ArrayBufferLike, number[]>();

  constructor(private readonly host: HostMemory) {}

  /** Where `bytes` lie, if a shader can write there. They count as written from `endDispatch` on. */
  offer(bytes: Uint8Array): HostRange | undefined {
    const range = this.host.bindable(bytes);
    if (range) this.#offered.push(range);
    return range;
  }

  endDispatch(wasRecorded: boolean): void {
    if (this.#offered.length === 0) return;
    for (const range of this.#offered.splice(0)) if (wasRecorded) this.#add(range);
  }

  /** Bytes that a shader reads are copied at the call, which is before this callback's dispatches fill them. */
  checkNotWritten(bytes: Uint8Array): void {
    const edges = this.ranges.length > 0 ? this.#edges.get(bytes.buffer) : undefined;
    if (!edges) return;
    const next = firstAbove(edges, bytes.byteOffset);
    if (next % 2 === 0 && !(edges[next] < bytes.byteOffset + bytes.length)) return;
    throw new ValidationError('', 'an earlier dispatch of this submit fills this memory; pass the values in a buffer');
  }

  clear(): void {
    if (this.ranges.length === 0) return;
    this.ranges = [];
    this.#edges.clear();
  }

  #add(range: HostRange): void {
    const { buffer, byteOffset: start, length } = range.bytes;
    this.ranges.push(range);
    const edges = this.#edges.get(buffer) ?? [];
    this.#edges.set(buffer, edges);
    // An odd index lies inside a range that is already there, whose edge then serves.
    const [from, to] = [firstAbove(edges, start - 1), firstAbove(edges, start + length)];
    edges.splice(from, to - from, ...(from % 2 === 0 ? [start] : []), ...(to % 2 === 0 ? [start + length] : []));
  }
}
