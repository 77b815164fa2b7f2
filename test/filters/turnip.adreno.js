// Turnip compiles every kernel and runs none, so this shows only that they are valid there.
import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { findMotion } from 'scoria/filters';
import { tier, useValidatedDevice } from '../support/device.js';
import { chainOf, noise } from './support.js';

describe(`filters on ${tier}`, function () {
  this.timeout(120_000);
  const t = useValidatedDevice();

  it('check weight sampling once where the driver has it, and do not trust one that gives no pixels', async () => {
    const [views, submits] = ['createWeightView', 'submit'].map((name) => mock.method(t.gpu, name).mock);
    await chainOf(t.gpu, noise(20, 20), [['boxBlur', { radius: 2 }]]).toPixels();
    await chainOf(t.gpu, noise(20, 20), [['boxBlur', { radius: 3 }]]).toPixels();
    await Promise.all(submits.calls.map(({ result }) => result));
    const taps = views.calls.map(({ arguments: [{ weights }] }) => weights.length);
    assert.deepEqual(taps, tier === 'adreno-730' ? [] : [13, 13]);
    mock.restoreAll();
  });

  it('run every kernel', async () => {
    const image = await chainOf(t.gpu, noise(600, 500), [
      ['sharpen', {}],
      ['convolve', { width: 3, height: 3, weights: Array(9).fill(-1) }],
      ['convolve', { width: 21, height: 21, weights: Array(441).fill(1) }],
      ['dilate', { radius: 99 }],
      ['resize', { width: 300, kernel: 'nearest' }],
      ['resize', { width: 64, height: 64, fit: 'contain' }],
    ]).toImage();
    assert.equal((await findMotion(t.gpu, image, noise(64, 64, { channels: 3 }))).columns, 4);
    assert.equal((await chainOf(t.gpu, noise(5, 5, { channels: 3 }), []).toPixels()).data.length, 75);
  });
});
