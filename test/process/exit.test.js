import assert from 'node:assert/strict';
import { assertExit } from '../support/child.js';
import { hasLayer } from '../support/device.js';
import { useFolder } from '../support/folder.js';
import { resultOf, runProgram } from './support.js';

describe('the end of a process', () => {
  const folder = useFolder();

  it('comes by itself when nothing is disposed', async () => {
    assert.equal(await resultOf('exit.disposeNothing'), 'rendered');
  });

  it('comes by itself under the layer, and with a pipeline cache to save', async () => {
    const argument = { validation: hasLayer, pipelineCache: folder.path };
    const child = await runProgram('exit.disposeNothing', { argument });
    assertExit(child);
    assert.doesNotMatch(child.stderr, /validation/);
  });

  it('waits for a submit that nobody awaits', async () => {
    assert.equal(await resultOf('exit.awaitNothing'), 'submitted');
  });

  it('has the right status on process.exit() while a worker has work in flight', async () => {
    assertExit(await runProgram('exit.withWorkerBusy', { argument: { ending: 'exit', milliseconds: 300 } }), 7);
  });

  const QUEUED_MILLISECONDS = 15_000;
  const STATUSES = { exit: 7, 'exit, and a later listener': 9, throw: 1, reject: 1 };
  for (const [program, state, endings] of [
    ['withGpuBusy', 'work on the GPU', ['exit', 'exit, and a later listener', 'throw', 'reject']],
    ['withCompilersBusy', 'pipelines compiling', ['exit', 'throw']],
    ['whileOpening', 'a device opening', ['exit']],
    ['whileDisposing', 'a device closing', ['exit']],
  ]) {
    for (const ending of endings) {
      it(`does not wait for ${state}, and has the right status, on '${ending}'`, async () => {
        const child = await runProgram(`exit.${program}`, { argument: { ending, milliseconds: QUEUED_MILLISECONDS } });
        const waited = Date.now() - Number(child.stdout);
        assertExit(child, STATUSES[ending]);
        if (STATUSES[ending] === 1) assert.match(child.stderr, /on purpose/);
        // NVIDIA's kernel driver holds a process that ends with work in flight for five seconds.
        assert.ok(waited < QUEUED_MILLISECONDS / 2, `it took ${waited} ms to end`);
      });
    }
  }
});

describe('an idle device', () => {
  it('uses next to no CPU time in two seconds', async () => {
    const milliseconds = await resultOf('exit.idle');
    assert.ok(milliseconds < 100, `it used ${milliseconds} ms`);
  });
});
