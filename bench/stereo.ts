import assert from 'node:assert/strict';
import { openDevice } from 'scoria';
import { compete } from './contest.js';
import { scoriaFrames } from './frames/scoria.js';
import { printTable, type Suite } from './harness.js';
import { CHECKS, type Job } from './works.js';

const OBJECTS = 10_000;
const JOBS: Job[] = [
  ['objects', OBJECTS],
  ['stereoObjects', OBJECTS],
];
const [WARM_UP, TURNS] = [5, 25];

/** For each job, how long `gpu.submit` takes to return. The jobs take turns, and the GPU is idle before each. */
async function timeRecording(adapter: string): Promise<number[][]> {
  const gpu = await openDevice({ adapter });
  const works = scoriaFrames(gpu);
  const trials = await Promise.all(JOBS.map(async ([work, size]) => (await works[work]?.(size)) ?? assert.fail(work)));
  const times = JOBS.map((): number[] => []);
  for (let turn = 0; turn < WARM_UP + TURNS; turn++) {
    for (const [i, trial] of trials.entries()) {
      const start = performance.now();
      const finished = trial.run();
      times[i].push(performance.now() - start);
      await finished;
      if (turn === 0) CHECKS[JOBS[i][0]](await trial.output(), OBJECTS);
    }
  }
  await gpu.dispose();
  return times.map((each) => each.slice(WARM_UP));
}

export default {
  summary: 'the frame of 10,000 objects with two views, beside the same with one',
  async run({ adapter }): Promise<void> {
    const [single, stereo] = await timeRecording(adapter.name);
    // A process for each, so that neither inherits the other's resources.
    const whole = [];
    for (const job of JOBS) whole.push((await compete('scoria', adapter, [job]))(job));
    printTable('10,000 objects with `views: 2`', [
      {
        title: 'recorded, on the CPU',
        outcomes: { scoria: stereo, 'one view': single },
        // A software driver does its drawing on the same CPU.
        goals: adapter.type === 'software' ? undefined : { 'one view': 1 / 1.15 },
      },
      {
        title: 'recorded and run, with the GPU drawing twice as much',
        outcomes: { scoria: whole[1], 'one view': whole[0] },
      },
    ]);
  },
} satisfies Suite;
