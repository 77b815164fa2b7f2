import assert from 'node:assert/strict';
import { resultOf } from './support.js';

describe('worker threads', function () {
  const timeout = 90_000;
  this.timeout(timeout + 5000);

  it('finish, as does the main thread, when one of four is terminated mid-job', async () => {
    assert.deepEqual(await resultOf('workers.terminateOne', { timeout }), [200, 200, 200, 200, 1]);
  });

  it('can be terminated while opening, compiling, drawing or closing', async () => {
    assert.equal(await resultOf('workers.terminateAtAnyMoment', { argument: [0, 5, 20, 50, 100, 250], timeout }), 1);
  });

  it('open and close devices, five at once, over and over', async () => {
    assert.deepEqual(await resultOf('workers.openAndCloseInFive', { argument: 6, timeout }), [6, 6, 6, 6, 6]);
  });

  it('hand on results that outlive them', async () => {
    assert.deepEqual(await resultOf('workers.outliveWorker'), [2 << 20, true]);
  });
});
