import { availableParallelism } from 'node:os';
import { loadRoutines } from './load.js';

const MIN_CORES = 4;

/**
 * A process's first compile spends some 100 ms on glslang's tables for its `#version`. Where there is a core to spare,
 * this has the usual version's built while the driver starts, which takes as long.
 */
export function warmUpCompiler(): void {
  if (availableParallelism() >= MIN_CORES) loadRoutines('#version 450', 'compute').catch(() => undefined);
}
