// Shapes of code that compilers scale badly on, at one and ten times the size. Each runs in a process of its own.
import { fileURLToPath } from 'node:url';
import { printCells, readJsonLines, type Suite, threeDigits } from './harness.js';
import type { Measurement, Shape } from './large-shaders-worker.js';

const WORKER = fileURLToPath(new URL('large-shaders-worker.ts', import.meta.url));
const MEMORY_CAP_MIB = 1024;
const SIZES: readonly [Shape, number][] = [
  ['else-ifs', 100],
  ['calls in a chain', 200],
  ['ifs in a row', 500],
  ['cases', 300],
  ['nested conditionals', 70],
  ['early returns', 70],
  ['levels of doubled calls', 10],
];

function measure(shape: Shape, size: number): string {
  const command = [process.execPath, ...process.execArgv, WORKER, shape, String(size), String(MEMORY_CAP_MIB)];
  const { values, failure } = readJsonLines<Measurement>(command, { MESA_SHADER_CACHE_DISABLE: 'true' });
  if (failure !== undefined) return `failed: ${failure}`;
  const [{ milliseconds, peakMib, refused }] = values;
  return `${refused ? 'refused in ' : ''}${threeDigits(milliseconds)} ms, ${Math.round(peakMib)} MiB`;
}

export default {
  summary: `from GLSL to a checked result, in CPU time and peak memory, under a cap of ${MEMORY_CAP_MIB} MiB`,
  async run() {
    const rows = SIZES.map(([shape, size]) => [`${size} ${shape}`, measure(shape, size), measure(shape, 10 * size)]);
    printCells('Large shaders', ['Shader', 'At this size', 'At ten times the size'], rows);
  },
} satisfies Suite;
