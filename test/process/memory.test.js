import assert from 'node:assert/strict';
import { skipUnless } from '../support/skip.js';
import { resultOf } from './support.js';

const sanitized = process.env.ASAN_OPTIONS !== undefined;

describe('garbage collection', () => {
  it('leaves an image readable after its device is dropped', async () => {
    assert.equal((await resultOf('memory.dropDevice')).collected, true);
  });

  it('frees a device once only the results of its reads are held', async () => {
    assert.deepEqual(await resultOf('memory.dropEverything'), { collected: 3, reds: [5, 5, 5] });
  });

  it('never reuses the memory of a result that is still held', async () => {
    assert.equal(await resultOf('memory.keepResults'), 80);
  });
});

describe('memory', function () {
  const timeout = 150_000;
  this.timeout(timeout + 5000);
  const needRealSizes = (context) => skipUnless(context, !sanitized, 'AddressSanitizer holds on to freed memory');

  it('is bounded under 100,000 submits that nobody awaits', async function () {
    needRealSizes(this);
    const { total, growth } = await resultOf('memory.submitWithoutAwaiting', { argument: 100_000, timeout });
    assert.equal(total, 100_000);
    assert.ok(growth < 600, `it grew by ${growth} MiB`);
  });

  // A cycle takes 128 KiB, so a leak would add 625 MiB and 10,000 allocations in the second half.
  for (const [dispose, maxAllocations, maxGrowth] of [
    [true, 10, 40],
    [false, 4000, 150],
  ]) {
    it(`is flat over 10,000 cycles of create and use, ${dispose ? 'with' : 'without'} dispose`, async function () {
      needRealSizes(this);
      const result = await resultOf('memory.cycle', { argument: { cycles: 10_000, dispose }, timeout });
      const [first, second] = result.halves;
      assert.ok(second.mebibytes - first.mebibytes < maxGrowth, JSON.stringify(result));
      assert.ok(second.allocations < maxAllocations, JSON.stringify(result));
      assert.ok(result.allocationsLeft < 10, JSON.stringify(result));
    });
  }
});

describe('an array that was handed over', () => {
  for (const spoiler of ['overwrite', 'transfer', 'shrink']) {
    it(`gives its data as it was at the call, whatever follows: ${spoiler}`, async () => {
      const intact = Object.entries(await resultOf('arrays.spoilInputs', { argument: spoiler }));
      assert.equal(intact.length, 9);
      assert.deepEqual(
        intact.filter(([, holds]) => !holds),
        [],
      );
    });
  }

  for (const spoiler of ['transfer', 'shrink']) {
    it(`as the target of a read does no harm when a ${spoiler} takes its memory away`, async () => {
      assert.equal(await resultOf('arrays.spoilTargets', { argument: spoiler }), true);
    });
  }
});
