import { compete } from './contest.js';
import { printTable, type Row, type Suite } from './harness.js';
import type { Job } from './works.js';

const FRAMES: [title: string, job: Job, goals: Row['goals']][] = [
  ['# objects, each with its own buffers, textures and block', ['objects', 10_000], { Dawn: 10 }],
  ['the same, from a command list', ['objectList', 10_000], { 'C++': 1 / 1.5 }],
  ['# characters, each with 64 bone matrices', ['skinning', 2000], { Dawn: 2 }],
  ['# dispatches of a tensor graph', ['graph', 2000], { Dawn: 3 }],
  ['deferred: # objects, 4 shadow maps, 256 lights, 18 passes', ['deferred', 2000], { Dawn: 3 }],
  ['2D: # sprites, in buffers that change in every frame', ['sprites', 10_000], { Dawn: 3 }],
  ['streaming: # tiles, of whose textures 50 are new', ['streaming', 1000], { Dawn: 3 }],
];
const DRAWS = 1000;
const BESIDE: [string, Job][] = [
  ['an array of 1,000 textures', ['besideArray', DRAWS]],
  ['a table of 100,000, with 1,000 set', ['besideTable', DRAWS]],
];

export default {
  summary: "frames shaped like a renderer's, recorded and run, beside Dawn and plain C++",
  async run({ adapter }): Promise<void> {
    const alone: Job = ['besideOneTexture', DRAWS];
    const jobs = FRAMES.map(([, job]) => job);
    const scoria = await compete('scoria', adapter, [...jobs, alone, ...BESIDE.map(([, job]) => job)]);
    const dawn = await compete('Dawn', adapter, jobs);
    const plain = await compete('C++', adapter, jobs.slice(0, 2));
    const rows = FRAMES.map(([title, job, goals]): Row => ({
      title: title.replace('#', job[1].toLocaleString('en')),
      outcomes: { scoria: scoria(job), Dawn: dawn(job), 'C++': plain(job) },
      goals: adapter.type === 'software' ? undefined : goals,
    }));
    printTable('Real frames', rows);
    const beside = BESIDE.map(([title, job]): Row => ({
      title,
      outcomes: { scoria: scoria(job), 'beside one texture': scoria(alone) },
      goals: { 'beside one texture': 1 / 2 },
    }));
    printTable('1,000 draws that each change one buffer, beside many textures', beside);
  },
} satisfies Suite;
