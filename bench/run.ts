// npm run bench [-- suites]
// Each suite is the file of its name in this folder, whose default export is a `Suite`.
import { availableParallelism, cpus } from 'node:os';
import { Argument, program } from 'commander';
import { openDevice } from 'scoria';
import type { Suite } from './harness.js';

const BY_DEFAULT = ['frames', 'goals', 'filters'];
const SUITES = [
  ...BY_DEFAULT,
  'stereo',
  'wide',
  'filters-wide',
  'textures',
  'rays',
  'meshlets',
  'matrices',
  'terrain',
  'own',
  'instructions',
  'scaling',
  'capped',
  'large-shaders',
  'churn',
  'soak',
];

await program
  .name('npm run bench --')
  .addArgument(new Argument('[suite...]').choices([...SUITES, 'all']).default(BY_DEFAULT))
  .action(async (names: string[]) => {
    await using gpu = await openDevice();
    const host = `${availableParallelism()} threads of ${cpus()[0].model}, Node ${process.version}`;
    console.log(`${gpu.adapter.name} (${gpu.adapter.driver}), ${host}`);
    for (const name of names.includes('all') ? SUITES : names) {
      const suite = ((await import(`./${name}.js`)) as { default: Suite }).default;
      console.log(`\n## ${name}: ${suite.summary}`);
      await suite.run(gpu);
    }
  })
  .parseAsync();
