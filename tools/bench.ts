// npm run bench [-- arguments]. The peers are installed apart, so that they are no dependencies of the package.
import { join } from 'node:path';
import { whenStale } from './build/step.js';
import { launch } from './launch.js';
import { main, mustRun, ROOT } from './project.js';

main(async () => {
  await whenStale(
    { name: 'peers', inputs: ['bench/packages/package.json'], outputs: ['bench/packages/node_modules'] },
    () =>
      mustRun(['npm', 'install', '--prefix', join(ROOT, 'bench/packages'), '--no-package-lock', '--ignore-scripts']),
  );
  return launch('bench/run.ts', ['--expose-gc']);
});
