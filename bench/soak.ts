// A long mixed load from four workers, watched for growth.
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { printCells, quantile, type Suite } from './harness.js';

const WORKERS = 4;
const PERIODS = 6;
const SAMPLE_MILLISECONDS = 250;

export default {
  summary: 'four workers under mixed load: ten minutes on a software driver, two on a GPU (Linux)',
  async run({ adapter }): Promise<void> {
    const seconds = Number(process.env.SCORIA_SOAK_SECONDS ?? (adapter.type === 'software' ? 600 : 120));
    const end = Date.now() + seconds * 1000;
    const objects = new Array<number>(WORKERS).fill(0);
    let rounds = 0;
    // A worker does not inherit the hooks that load TypeScript.
    const start = `import('tsx/esm/api').then((tsx) => { tsx.register(); return import(${JSON.stringify(import.meta.resolve('./soak-worker.ts'))}); })`;
    const exits = objects.map((_, seed) => {
      const worker = new Worker(start, { eval: true, execArgv: [], workerData: { adapter: adapter.name, end, seed } });
      worker.on('message', (count: number) => {
        objects[seed] = count;
        rounds++;
      });
      return once(worker, 'exit');
    });
    const samples: number[][] = [];
    const sampler = setInterval(() => {
      const [threads, files] = ['task', 'fd'].map((folder) => readdirSync(`/proc/self/${folder}`).length);
      const live = objects.reduce((sum, count) => sum + count);
      if (Date.now() < end) samples.push([process.memoryUsage.rss() / 2 ** 20, threads, files, live]);
    }, SAMPLE_MILLISECONDS);
    await Promise.all(exits).finally(() => {
      clearInterval(sampler);
    });
    const rows = Array.from({ length: PERIODS }, (_, period) => {
      const own = samples.slice((samples.length * period) / PERIODS, (samples.length * (period + 1)) / PERIODS);
      const medians = own[0].map((_, column) =>
        quantile(
          own.map((sample) => sample[column]),
          0.5,
        ),
      );
      return [(seconds * (period + 1)) / PERIODS, ...medians].map((value) => String(Math.round(value)));
    });
    printCells(
      'Soak: the median of each period',
      ['Up to second', 'Memory, MiB', 'Threads', 'Open files', 'Live objects'],
      rows,
    );
    console.log(`\n${rounds} rounds of a draw, a transfer, a compute job and a filter, each checked.`);
  },
} satisfies Suite;
