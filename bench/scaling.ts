// Ten times the work, and whether waiting leaves the event loop and libuv's threads free.
import { stat } from 'node:fs/promises';
import { performance } from 'node:perf_hooks';
import type { Device } from 'scoria';
import { commandOf, peerEnvironment } from './contest.js';
import {
  type Cost,
  type Growth,
  printCells,
  printGrowth,
  quantile,
  readJsonLines,
  type Suite,
  threeDigits,
} from './harness.js';
import type { WorkName } from './works.js';

const STEPS: [string, WorkName, number, number][] = [
  ['100,000 to 1,000,000 draws', 'constants', 100_000, 1_000_000],
  ['2,000 to 20,000 dispatches', 'dispatches', 2000, 20_000],
  ['2,000 to 20,000 buffers', 'createBuffers', 2000, 20_000],
  ['2,000 to 20,000 images', 'createImages', 2000, 20_000],
  ['3.3 to 33 million pixels', 'transferInto', 1368, 4320],
];

const busy = (salt: number, terms: number): string => `#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { float values[]; };
void main() {
  float x = values[gl_LocalInvocationIndex];
  for (int i = 0; i < 4096; i++) { ${Array.from({ length: terms }, (_, i) => `x = sin(x * ${salt + i});`).join('')} }
  values[gl_LocalInvocationIndex] = x;
}`;

/** Each `stat` needs both a thread of libuv's and a turn of the loop. */
async function statsDuring(title: string, work: () => Promise<unknown>): Promise<string[]> {
  const state = { done: false };
  const start = performance.now();
  const finished = work().finally(() => (state.done = true));
  const gaps = [performance.now() - start];
  while (!state.done) {
    const before = performance.now();
    await stat('.');
    gaps.push(performance.now() - before);
  }
  await finished;
  return [title, ...[performance.now() - start, quantile(gaps, 0.5), quantile(gaps, 1)].map(threeDigits)];
}

async function responsiveness(gpu: Device): Promise<string[][]> {
  const compile = (terms: number): ReturnType<Device['createComputePipeline']> =>
    gpu.createComputePipeline({ shader: busy(1 + Math.random(), terms) });
  using kernel = await compile(4);
  using Values = gpu.createBuffer({ size: 256 });
  const groups = gpu.adapter.type === 'software' ? 8 : 30_000;
  const run = (): Promise<unknown> =>
    gpu.submit((cmd) => {
      cmd.dispatch(kernel, { groups, bind: { Values } });
    });
  await run();
  return [
    await statsDuring('32 long submits', () => Promise.all(Array.from({ length: 32 }, run))),
    await statsDuring('32 pipelines compiling', () => Promise.all(Array.from({ length: 32 }, () => compile(200)))),
  ];
}

export default {
  summary: 'ten times the work; the event loop under load',
  async run(gpu): Promise<void> {
    const command = await commandOf('scoria', gpu.adapter);
    const alone = (job: string): Cost => {
      const { values, failure } = readJsonLines<{ outcome: number[]; peakKiB: number }>(
        [...command, job],
        peerEnvironment(gpu.adapter),
      );
      if (failure !== undefined || !Array.isArray(values[0].outcome))
        throw new Error(`${job}: ${failure ?? String(values[0].outcome)}`);
      return { time: quantile(values[0].outcome, 0.5), memory: values[0].peakKiB / 1024 };
    };
    const rows = STEPS.map(([title, work, ...sizes]): Growth => {
      const [small, large] = sizes.map((size) => alone(`${work}:${size}`));
      return [title, small, large];
    });
    printGrowth(rows);
    printCells(
      '`fs.stat` in a loop, meanwhile',
      ['Work', 'Its time, ms', 'Median stat, ms', 'Longest, ms'],
      await responsiveness(gpu),
    );
  },
} satisfies Suite;
