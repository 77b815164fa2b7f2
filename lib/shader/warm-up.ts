import { availableParallelism } from 'node:os';
import { loadRoutines } from './load.js';

const MIN_CORES = 4;

/**
 * The first compile of each `#version` spends some 100 ms building glslang's tables of built-ins. Where there is a core
 * to spare, this builds those of version 450 while the driver starts, which takes as long.
 */
export function warmUpCompiler(): void {
  if (availableParallelism() >= MIN_CORES) loadRoutines('#version 450', 'compute').catch(() => undefined);
}
