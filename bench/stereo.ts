import { compete } from './contest.js';
import { printTable, type Suite } from './harness.js';
import type { Job } from './works.js';

const OBJECTS = 10_000;

const suite: Suite = {
  summary: 'the frame of 10,000 objects with two views, beside the same with one',
  async run({ adapter }): Promise<void> {
    const jobs: Job[] = [
      ['objects', OBJECTS],
      ['stereoObjects', OBJECTS],
    ];
    // A process for each, so that neither inherits the other's resources.
    const [single, stereo] = [await compete('scoria', adapter, [jobs[0]]), await compete('scoria', adapter, [jobs[1]])];
    printTable('Stereo', [
      {
        title: '10,000 objects with `views: 2`, recorded and run',
        outcomes: { scoria: stereo(jobs[1]), 'one view': single(jobs[0]) },
        goals: adapter.type === 'software' ? undefined : { 'one view': 1 / 1.15 },
      },
    ]);
  },
};

export default suite;
