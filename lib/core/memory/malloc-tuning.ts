import { MIB } from '../../base/bytes.js';

/** Just under the 32 MiB up to which glibc adjusts its thresholds. */
const LARGE_BLOCK_BYTES = 31 * MIB;

/**
 * A software driver allocates some 27 KiB for each draw, and frees it all after each batch. By default glibc returns
 * that to the system at once, and faulting it in again takes longer than drawing does. Once a process has freed a large
 * block, glibc keeps up to twice as much for reuse (see M_MMAP_THRESHOLD in mallopt(3)). So this makes such a block, for
 * V8 to free at its next collection. None of its pages is ever touched.
 */
export function raiseMallocThresholds(): void {
  Buffer.allocUnsafeSlow(LARGE_BLOCK_BYTES);
}
