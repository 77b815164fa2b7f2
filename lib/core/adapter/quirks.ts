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
   * Each descriptor set takes a memory mapping, and so does each bind with dynamic offsets while its batch runs. The
   * driver crashes when the process has used up Linux's 65,530.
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
  /** So is every primitive of a pipeline that has cull distances, or the polygon mode 'line'. */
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

/** `driver` captures the major version. A row holds for the versions below `fixedIn`. */
const DRIVERS: readonly { driver: RegExp; fixedIn?: number; quirks: Partial<Quirks> }[] = [
  {
    driver: /^llvmpipe/,
    // It keeps 80 levels of conditions, and uses some of them itself.
    quirks: {
      mapsEachSet: true,
      loadsInSkippedBranches: true,
      allocatesWholeArrays: true,
      dropsCoveredStores: true,
      keepsDrawCount: true,
      cullsIntoFirstView: true,
      roundsDepthAfterGeometryStage: true,
      maxBranchDepth: 78,
    },
  },
  { driver: /^llvmpipe Mesa (\d+)/, fixedIn: 26, quirks: { helpersLoadZero: true } },
  { driver: /^llvmpipe Mesa (\d+)/, fixedIn: 25, quirks: { clipsIntoFirstView: true, cutsLongLoops: true } },
];

export function quirksOf(adapter: Adapter): Quirks {
  const ofType = adapter.type === 'software' ? { pollMilliseconds: 0.2, runsOnCpu: true } : {};
  const rows = DRIVERS.filter(({ driver, fixedIn }) => {
    const match = driver.exec(adapter.driver);
    return match !== null && (fixedIn === undefined || Number(match[1]) < fixedIn);
  });
  return rows.reduce<Quirks>((all, { quirks }) => ({ ...all, ...quirks }), { ...USUAL, ...ofType });
}
