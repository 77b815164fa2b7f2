import { assertExit, runNode } from '../support/child.js';

const COMPILING = `
  const { loadShader } = await import(${JSON.stringify(import.meta.resolve('#shader'))});
  const compile = (n) => loadShader('#version 450\\nshared float a; void main() {' + ('a += ' + n + ';').repeat(2000) + '}', 'compute', 'shader');`;

const run = (script) => runNode(['--input-type=module', '-e', script]);

describe('the compiler threads', () => {
  it('let the process exit with its status in the middle of a compile', async () => {
    for (const delay of [0, 30, 150]) {
      const script = `${COMPILING} for (let n = 0; n < 200; n++) compile(n); setTimeout(() => process.exit(7), ${delay});`;
      assertExit(await run(script), 7);
    }
  });

  it('serve several workers, one of which is terminated', async () => {
    const work = `${COMPILING}
      const { parentPort } = await import('node:worker_threads');
      const all = Promise.all([1, 2, 3, 4, 5, 6].map(compile));
      parentPort.postMessage('started');
      await all;`;
    const script = `
      import { once } from 'node:events';
      import { Worker } from 'node:worker_threads';
      const url = new URL('data:text/javascript,' + ${JSON.stringify(encodeURIComponent(work))});
      const [victim, ...others] = [0, 1, 2].map(() => new Worker(url));
      victim.once('message', () => victim.terminate());
      const statuses = await Promise.all(others.map((worker) => once(worker, 'exit')));
      process.exitCode = statuses.flat().join() === '0,0' ? 5 : 1;`;
    assertExit(await run(script), 5);
  });
});
