// Every way in which a driver needs different handling, keyed on the driver and its version.
import type { Adapter } from './adapter.js';

export interface Quirks {
  /**
   * How long the event loop polls for a batch, before a thread takes over the wait. Waking that thread, and then the
   * loop, takes longer than a small batch does.
   */
  readonly pollMilliseconds: number;
  /** The driver's threads compete with JavaScript for the cores, and read uploads through the same caches. */
  readonly runsOnCpu: boolean;
  /**
   * Each descriptor set takes a memory mapping, and the driver crashes when the process has used up Linux's 65,530.
   * A bind with dynamic offsets maps a copy of its set, which costs far more than keeping a set for each offset.
   */
  readonly mapsEachSet: boolean;
  /** A set takes memory for the longest array that its layout allows, whatever length was asked for: up to 90 MB. */
  readonly allocatesWholeArrays: boolean;
  /** A draw's stores are lost in any tile that a later opaque draw of the same pass covers. */
  readonly dropsCoveredStores: boolean;
  /** The viewport transform rounds differently after a geometry stage, or where `gl_ViewportIndex` is written. */
  readonly roundsDepthAfterGeometryStage: boolean;
  /** A load from an address that every invocation shares runs even in a branch that none of them takes. */
  readonly loadsInSkippedBranches: boolean;
  /** An indirect draw with no count in a buffer is held to the count of the last one that had. */
  readonly keepsDrawCount: boolean;
  /** Helper invocations read zero from storage buffers. */
  readonly helpersLoadZero: boolean;
  /** With multiview, a primitive that has to be clipped is drawn into the first view's layer only. */
  readonly clipsIntoFirstView: boolean;
  /** With multiview, a pipeline with cull distances or the polygon mode 'line' draws into the first view's layer only. */
  readonly cullsIntoFirstView: boolean;
  /** An invocation's loops stop, in silence, after 65,535 turns in all. */
  readonly cutsLongLoops: boolean;
  /** A branch that is nested deeper than this runs unconditionally. */
  readonly maxBranchDepth: number;
}

const USUAL: Quirks = {
  pollMilliseconds: 8,
  runsOnCpu: false,
  mapsEachSet: false,
  allocatesWholeArrays: false,
  dropsCoveredStores: false,
  roundsDepthAfterGeometryStage: false,
  loadsInSkippedBranches: false,
  keepsDrawCount: false,
  helpersLoadZero: false,
  clipsIntoFirstView: false,
  cullsIntoFirstView: false,
  cutsLongLoops: false,
  maxBranchDepth: Infinity,
};

/** `driver` captures the major version. A row holds for the versions from `since` on, and below `fixedIn`. */
const DRIVERS: readonly { driver: RegExp; since?: number; fixedIn?: number; quirks: Partial<Quirks> }[] = [
  {
    driver: /^llvmpipe/,
    quirks: {
      loadsInSkippedBranches: true,
      allocatesWholeArrays: true,
      dropsCoveredStores: true,
      keepsDrawCount: true,
      cullsIntoFirstView: true,
      roundsDepthAfterGeometryStage: true,
      // It keeps 80 levels of conditions, and uses some of them itself.
      maxBranchDepth: 78,
    },
  },
  { driver: /^llvmpipe Mesa (\d+)/, since: 23, quirks: { mapsEachSet: true } },
  { driver: /^llvmpipe Mesa (\d+)/, fixedIn: 26, quirks: { helpersLoadZero: true } },
  { driver: /^llvmpipe Mesa (\d+)/, fixedIn: 25, quirks: { clipsIntoFirstView: true, cutsLongLoops: true } },
];

export function quirksOf(adapter: Adapter): Quirks {
  const ofType = adapter.type === 'software' ? { pollMilliseconds: 0.2, runsOnCpu: true } : {};
  const rows = DRIVERS.filter(({ driver, since = 0, fixedIn = Infinity }) => {
    const match = driver.exec(adapter.driver);
    const version = Number(match?.[1] ?? 0);
    return match !== null && version >= since && version < fixedIn;
  });
  return rows.reduce<Quirks>((all, { quirks }) => ({ ...all, ...quirks }), { ...USUAL, ...ofType });
}
