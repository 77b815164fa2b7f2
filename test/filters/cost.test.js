// These count work and objects. The device only pretends to run what would take minutes.
import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { filter } from 'scoria/filters';
import { useValidatedDevice } from '../support/device.js';
import { assertClose, chainOf, noise, paint } from './support.js';

const box = (side) => ['convolve', { width: side, height: side, weights: Array(side * side).fill(side ** -2) }];

describe('what a filter costs', () => {
  // Behind a mock, the leak check cannot tell that the library made a buffer.
  const t = useValidatedDevice({ allowLeaks: true });
  afterEach(() => mock.restoreAll());

  it('sends a 255x255 convolution of 4K in jobs that no watchdog would reset', async () => {
    const jobs = [0];
    const dispatch = (_, { push: [left, top, right, bottom] }) =>
      (jobs[jobs.length - 1] += (right - left + 1) * (bottom - top + 1));
    mock.method(t.gpu, 'submit', async (record) => record({ dispatch }));
    mock.method(t.gpu, 'idle', async () => void jobs.push(0));
    const image = t.own(t.gpu.createImage({ width: 3840, height: 2160, format: 'rgba8unorm' }));
    t.own(await chainOf(t.gpu, image, [box(255)]).toImage());
    const most = t.gpu.adapter.type === 'discrete' ? 2 ** 35 : 2 ** 32;
    // The first job also holds the pass that decodes the source, at one tap a pixel.
    jobs[0] -= 3840 * 2160;
    assert.ok(Math.max(...jobs) * 255 * 255 <= most, String(jobs));
    assert.equal(
      jobs.reduce((a, b) => a + b),
      3840 * 2160,
    );
  });

  it('gives the same picture when cost cuts a pass into several dispatches', async () => {
    const idle = mock.method(t.gpu, 'idle').mock;
    const side = t.gpu.adapter.type === 'discrete' ? 3000 : 1100;
    const pixels = noise(side, side, { channels: 1 });
    const code = 'vec4 apply(ivec2 p) { return source(sourceSize - 1 - p); }';
    const result = await filter(t.gpu, pixels).glsl({ code }).toPixels();
    assert.ok(idle.callCount() > 0);
    assert.ok(Buffer.from(result.data).equals(pixels.data.toReversed()));
  });

  it('keeps a bounded number of pipelines, however many different steps run at once or in one chain', async () => {
    const made = [];
    let most = 0;
    const { createComputePipeline } = Object.getPrototypeOf(t.gpu);
    mock.method(t.gpu, 'submit', async (record) => record({ dispatch: (pipeline) => assert.ok(!pipeline.disposed) }));
    mock.method(t.gpu, 'createComputePipeline', async () => {
      made.push(await createComputePipeline.call(t.gpu, { shader: '#version 450\nvoid main() {}' }));
      most = Math.max(most, made.filter(({ disposed }) => !disposed).length);
      return made.at(-1);
    });
    const step = (i) => ['glsl', { code: `vec4 apply(ivec2 p) { return vec4(${i}); }` }];
    const run = async (steps) => (await chainOf(t.gpu, noise(1, 1), steps).toImage()).dispose();
    await Promise.all(Array.from({ length: 400 }, (_, i) => run([step(i)])));
    assert.ok(made.length === 400 && most < 270, `${most} of ${made.length}`);
    await Promise.all([0, 1000].map((start) => run(Array.from({ length: 256 }, (_, i) => step(start + i)))));
    assert.equal(made.filter(({ disposed }) => !disposed).length, 256);
  });

  it('reuses a few buffers along a long chain', async () => {
    const created = mock.method(t.gpu, 'createBuffer').mock;
    const flat = paint(9, 9, () => [1, 2, 3, 255]);
    assertClose(await chainOf(t.gpu, flat, Array(50).fill(['boxBlur', { radius: 1 }])).toPixels(), flat, 0);
    assert.ok(created.callCount() < 8, `${created.callCount()} buffers`);
  });
});
