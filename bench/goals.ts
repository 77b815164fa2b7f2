import { bestOf, compete } from './contest.js';
import { printTable, type Row, type Suite } from './harness.js';
import { startUpRow } from './start-up.js';
import type { Job } from './works.js';

interface Goal {
  readonly title: string;
  readonly job: Job;
  readonly onGpu?: Row['goals'];
  readonly onSoftware?: Row['goals'];
}

const DRAWS = 100_000;
const AHEAD = { Dawn: 1 };
const DRAW_GOALS = { onGpu: { Dawn: 15, nvk: 5, 'C++': 1 / 1.6 }, onSoftware: AHEAD };

export default {
  summary: 'the headline goals, beside Dawn, nvk and plain C++',
  async run({ adapter }): Promise<void> {
    const software = adapter.type === 'software';
    // With many more, Dawn's dynamic offsets crash lavapipe.
    const draws = software ? DRAWS / 10 : DRAWS;
    const goals: Goal[] = [
      {
        title: `${draws.toLocaleString('en')} draws, each with new constants`,
        job: ['rawConstants', draws],
        ...DRAW_GOALS,
      },
      { title: 'the same, with scoria packing them by name', job: ['constants', draws], ...DRAW_GOALS },
      { title: 'the same, only recorded', job: ['recording', draws], onSoftware: { Dawn: 5 } },
      { title: 'draw 256x256 and read it back', job: ['roundTrip', 1], onGpu: { Dawn: 2 }, onSoftware: AHEAD },
      { title: '4K to the GPU and back', job: ['transfer', 2160], onGpu: { Dawn: 12 }, onSoftware: AHEAD },
      { title: 'the same, into an earlier result', job: ['transferInto', 2160] },
      ...(adapter.extensions.has('VK_NV_shading_rate_image') ? [1, 2, 4] : []).map((side): Goal => ({
        title: `heavy 4K frame at ${side}x${side}`,
        job: ['heavy', side],
        onGpu: { 'C++': 1 / 1.05 },
      })),
    ];
    const jobs = goals.map(({ job }) => job);
    const scoria = await compete('scoria', adapter, jobs);
    const dawn = await compete('Dawn', adapter, jobs);
    const nvk = await compete('nvk', adapter, jobs);
    const plain = await compete('C++', adapter, jobs);
    const rows = goals.map(({ title, job, onGpu, onSoftware }): Row => ({
      title,
      outcomes: { scoria: scoria(job), Dawn: bestOf(dawn, job), nvk: bestOf(nvk, job), 'C++': bestOf(plain, job) },
      goals: software ? onSoftware : onGpu,
    }));
    printTable('Drawing, transfers and start-up', [...rows, await startUpRow(adapter)]);
  },
} satisfies Suite;
