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
  /** The viewport transform rounds differently after a geometry stage, or where `gl_ViewportIndex` is written. */
  readonly roundsDepthAfterGeometryStage: boolean;
  /** Helper invocations read zero from storage buffers. */
  readonly helpersLoadZero: boolean;
  /** An invocation's loops stop, in silence, after 65,535 turns in all. */
  readonly cutsLongLoops: boolean;
}

const USUAL: Quirks = {
  pollMilliseconds: 8,
  runsOnCpu: false,
  setsPerBatch: Infinity,
  dropsCoveredStores: false,
  roundsDepthAfterGeometryStage: false,
  helpersLoadZero: false,
  cutsLongLoops: false,
};

const LAVAPIPE: Quirks = {
  ...USUAL,
  // It needs the core for itself.
  pollMilliseconds: 0.2,
  runsOnCpu: true,
  // Each takes a memory mapping, and it crashes when the process has used up its 65,530.
  setsPerBatch: 1024,
  dropsCoveredStores: true,
  roundsDepthAfterGeometryStage: true,
};

export function quirksOf({ type, driver }: Adapter): Quirks {
  const mesa = Number(/^llvmpipe Mesa (\d+)/.exec(driver)?.[1]);
  return type === 'software' ? { ...LAVAPIPE, helpersLoadZero: mesa < 26, cutsLongLoops: mesa < 25 } : USUAL;
}
