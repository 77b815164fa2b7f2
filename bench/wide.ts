import { bestOf, compete } from './contest.js';
import { printTable, ratioTo, type Row, type Suite, threeDigits } from './harness.js';
import type { Job, WorkName } from './works.js';

const DRAWS = [300, 30_000];

const WORKS: [WorkName, string, number[]][] = [
  ['constants', '# draws, constants by name', DRAWS],
  ['rawConstants', '# draws, constants as bytes', DRAWS],
  ['textures', '# draws, changing the texture', DRAWS],
  ['vertexBuffers', '# draws, changing the vertex buffer', DRAWS],
  ['uniformOffsets', '# draws, changing the uniform range', DRAWS],
  ['pipelines', '# draws, changing the pipeline', DRAWS],
  ['list', '# draws from a recorded list', DRAWS],
  ['passes', '# passes', [20, 2000]],
  ['submits', '# submits', [20, 2000]],
  ['dispatches', '# dependent dispatches', [50, 5000]],
  ['createBuffers', 'create, fill and dispose # buffers', [20, 2000]],
  ['createImages', 'create, fill and dispose # images', [20, 2000]],
  ['writes', '# writes of 64 bytes', [100, 10_000]],
  ['reads', '# reads of 64 bytes, in turn', [1, 100]],
  ['transfer', '#p to the GPU and back', [360, 1080, 4320]],
  ['coldPipelines', '# new compute pipelines', [1, 16]],
  ['warmPipelines', '# compute pipelines made before', [1, 16]],
];

export default {
  summary: 'every kind of call that Dawn has too, small and large',
  async run({ adapter }): Promise<void> {
    const entries = WORKS.flatMap(([work, title, sizes]) =>
      sizes.map((size) => ({ job: [work, size] as Job, title: title.replace('#', String(size)) })),
    );
    const jobs = entries.map(({ job }) => job);
    const scoria = await compete('scoria', adapter, jobs);
    const dawn = await compete('Dawn', adapter, jobs);
    const rows = entries.map(({ job, title }): Row => ({
      title,
      outcomes: { scoria: scoria(job), Dawn: bestOf(dawn, job) },
    }));
    printTable('The wider set', rows);
    const ratios = rows.flatMap((row) => ratioTo(row, 'Dawn') ?? []);
    const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
    console.log(
      `\nOver ${ratios.length} rows: geometric mean ${threeDigits(mean)}x, least ${threeDigits(Math.min(...ratios))}x.`,
    );
  },
} satisfies Suite;
