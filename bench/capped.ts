// Work whose cost could run away, at one and ten times its size, each in a process with capped memory and open files.
import { join } from 'node:path';
import type { JobName } from './capped-worker.js';
import { type Cost, type Growth, printGrowth, readJsonLines, type Suite, withFolder } from './harness.js';

const MAX_DATA_KIB = 3 * 2 ** 20;
const MAX_OPEN_FILES = 256;
const CAPPED = ['sh', '-c', `ulimit -d ${MAX_DATA_KIB} && ulimit -n ${MAX_OPEN_FILES} && exec "$@"`, 'sh'];

const JOBS: [title: string, job: JobName, size: number][] = [
  ['dispatches into direct memory', 'directDispatches', 4000],
  ['live command lists of one small block', 'lists', 3300],
  ['dropped views', 'views', 300_000],
  ['changes to a table of 100,000, one a submit', 'tableChanges', 1000],
  ['failing goldens, in turn', 'goldens', 400],
  ['failing goldens, at once', 'goldensAtOnce', 200],
  ['different `glsl` steps, in turn', 'steps', 300],
  ['different `glsl` steps, at once', 'stepsAtOnce', 300],
  ['rows of a 255x255 convolution', 'convolve', 64],
];

function runAlone(job: JobName, size: number, adapter: string): Promise<Cost> {
  return withFolder(async (folder) => {
    const worker = [process.execPath, ...process.execArgv, join(import.meta.dirname, 'capped-worker.ts')];
    const { values, failure } = readJsonLines<Cost>([...CAPPED, ...worker, job, String(size), folder, adapter]);
    if (failure !== undefined) throw new Error(`${job} at ${size}: ${failure}`);
    return values[0];
  });
}

export default {
  summary: 'ten times the work whose cost could run away, under a cap on memory',
  async run({ adapter }) {
    const rows: Growth[] = [];
    for (const [title, job, size] of JOBS) {
      const small = await runAlone(job, size, adapter.name);
      const large = await runAlone(job, 10 * size, adapter.name);
      rows.push([`${size} to ${(10 * size).toLocaleString('en')} ${title}`, small, large]);
    }
    printGrowth(rows);
  },
} satisfies Suite;
