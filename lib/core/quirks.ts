// Where drivers need different handling.
import type { Adapter } from './adapter.js';

export interface Quirks {
  /**
   * Waking a thread and then the event loop takes longer than a small batch does, so the loop polls for this long
   * first. After that, the delay is a twentieth of the wait.
   */
  readonly pollMilliseconds: number;
  /** Its threads may be waiting for the very core that polls. */
  readonly runsOnCpu: boolean;
  /** The descriptor sets that one batch may write or offset. Four times as many may be pending. */
  readonly setsPerBatch: number;
  /** A draw's stores are lost in any tile that a later opaque draw of the same pass covers. */
  readonly dropsCoveredStores: boolean;
}

const USUAL: Quirks = { pollMilliseconds: 8, runsOnCpu: false, setsPerBatch: Infinity, dropsCoveredStores: false };

const LAVAPIPE: Quirks = {
  // It needs the core for itself.
  pollMilliseconds: 0.2,
  runsOnCpu: true,
  // Each takes a memory mapping, and it crashes when the process has used up its 65,530.
  setsPerBatch: 1024,
  dropsCoveredStores: true,
};

export function quirksOf({ type }: Adapter): Quirks {
  return type === 'software' ? LAVAPIPE : USUAL;
}
