import assert from 'node:assert/strict';
import fc from 'fast-check';
import { openDevice } from 'scoria';
import { RESIZE_KERNELS } from 'scoria/filters';
import { useValidatedDevice } from '../support/device.js';
import { reference } from './reference.js';
import { assertClose, assertMatchesReference, chainOf, noise } from './support.js';

const RUNS = Number(process.env.SCORIA_FILTER_RUNS ?? 20);
const between = (min, max) => fc.integer({ min, max });
const real = (min, max) => between(min * 100, max * 100).map((value) => value / 100);
const side = fc.oneof(fc.constantFrom(1, 2, 3), between(1, 40), between(1, 90));
const radius = fc.oneof(between(0, 9), fc.record({ x: between(0, 80), y: between(0, 80) }));
const weights = (length) =>
  fc.array(real(-1, 2), { minLength: length, maxLength: length }).map((list) => list.map((each) => each / length));
const step = (name, options) => fc.tuple(fc.constant(name), options);

const STEPS = {
  resize: step('resize', fc.record({ width: side, height: side, kernel: fc.constantFrom(...RESIZE_KERNELS) })),
  blur: step('blur', fc.record({ sigma: fc.oneof(real(0.1, 6), real(0.1, 40)) })),
  sharpen: step('sharpen', fc.record({ sigma: fc.oneof(real(0.3, 4), real(20, 30)), amount: real(0, 3) })),
  boxBlur: step('boxBlur', fc.record({ radius })),
  dilate: step('dilate', fc.record({ radius })),
  erode: step('erode', fc.record({ radius })),
  // Few sizes, as each is a pipeline.
  convolve: step(
    'convolve',
    fc
      .constantFrom([1, 1], [3, 3], [2, 4], [7, 7], [9, 2], [4, 11], [19, 18])
      .chain(([width, height]) => weights(width * height).map((list) => ({ width, height, weights: list }))),
  ),
  'separable convolve': step(
    'convolve',
    fc.record({
      weights: fc.record({ horizontal: between(1, 150).chain(weights), vertical: between(1, 12).chain(weights) }),
    }),
  ),
};

const picture = (options) =>
  fc.tuple(side, side, fc.nat()).map(([width, height, seed]) => noise(width, height, { ...options, seed }));
const check = (numRuns, ...rest) => fc.assert(fc.asyncProperty(...rest), { numRuns, seed: 6, endOnFailure: true });

describe('filters against a float64 reference', function () {
  this.timeout(30_000 + RUNS * 1000);
  const t = useValidatedDevice();

  for (const [name, arbitrary] of Object.entries(STEPS)) {
    it(`${name}, over random sizes and parameters`, () =>
      check(name === 'resize' ? 3 * RUNS : RUNS, picture(), arbitrary, async (pixels, one) => {
        await assertMatchesReference(t.gpu, pixels, [one]);
      }));
  }

  for (const Type of [Uint8Array, Uint16Array, Float32Array]) {
    for (const channels of [1, 2, 3, 4]) {
      it(`resizes ${channels} channels in a ${Type.name}`, () => {
        const size = fc.record({ width: between(10, 50), height: between(10, 50) });
        return check(RUNS / 4, picture({ channels, Type }), size, async (pixels, options) => {
          await assertMatchesReference(t.gpu, pixels, [['resize', { ...options, kernel: 'catmull-rom' }]]);
        });
      });
    }
  }

  it('chains steps, whole and in tiles', () => {
    const chain = fc.array(fc.oneof(STEPS.resize, STEPS.blur, STEPS.sharpen, STEPS.boxBlur), {
      minLength: 2,
      maxLength: 4,
    });
    return check(
      RUNS,
      picture({ channels: 3 }),
      chain,
      fc.constantFrom(4096, 20_000, undefined),
      async (pixels, steps, stripBytes) => {
        await assertMatchesReference(t.gpu, pixels, steps, { stripBytes });
      },
    );
  });

  it('does not cut wide kernels into tiles that would each repeat all the work', () =>
    assertMatchesReference(t.gpu, noise(86, 85, { channels: 3 }), Array(5).fill(['blur', { sigma: 25 }]), {
      stripBytes: 4096,
    }));

  it('cuts wide kernels into tiles where the device leaves no choice', async () => {
    const gpu = await openDevice();
    const limits = { ...gpu.adapter.limits, maxStorageBufferRange: 16384 };
    Object.defineProperty(gpu, 'adapter', { value: { ...gpu.adapter, limits } });
    try {
      await assertMatchesReference(gpu, noise(90, 70), [
        ['sharpen', { sigma: 22, amount: 1 }],
        ['resize', { width: 30, height: 20 }],
      ]);
      await assert.rejects(chainOf(gpu, noise(90, 70), [['glsl', { code: '' }]]).toPixels(), /smaller `radius`/);
    } finally {
      await gpu.dispose();
    }
  });

  it('clamps at the edges of a crop', () => {
    const crop = (x, y, width, height) => ['crop', { x, y, width, height }];
    const chain = [
      crop(7, 5, 31, 40),
      ['blur', { sigma: 3 }],
      crop(9, 1, 21, 30),
      crop(1, 2, 20, 9),
      ['blur', { sigma: 1 }],
    ];
    return assertMatchesReference(t.gpu, noise(100, 60), [...chain, crop(3, 3, 11, 5)]);
  });

  it('works in gamma space on request', () =>
    assertMatchesReference(t.gpu, noise(40, 30), [['resize', { width: 17, height: 45 }]], { space: 'gamma' }));

  it('crosses many workgroups', async () => {
    const pixels = noise(701, 75);
    for (const width of [233, 9, 1501])
      await assertMatchesReference(t.gpu, pixels, [['resize', { width, height: 31 }]]);
    for (const sigma of [4, 20, 60]) await assertMatchesReference(t.gpu, pixels, [['blur', { sigma }]]);
  });

  it('runs short kernels on a large picture', async () => {
    const pixels = noise(523, 509);
    await assertMatchesReference(t.gpu, pixels, [['sharpen', { sigma: 0.6, amount: 2 }]]);
    const [horizontal, vertical] = [33, 2].map((length) => Array.from({ length }, (_, i) => (i + 1) / length ** 1.5));
    await assertMatchesReference(t.gpu, pixels, [['convolve', { weights: { horizontal, vertical } }]]);
  });

  it('gives the same pixels for a large picture in strips as for the whole image', async () => {
    const chain = [['boxBlur', { radius: 1 }]];
    // Kernels store RGBA straight into the result, and RGB by way of a buffer.
    for (const channels of [4, 3]) {
      const pixels = noise(2049, 1600, { channels });
      const image = t.own(await chainOf(t.gpu, pixels, []).toImage());
      const [strips, whole] = await Promise.all(
        [pixels, image].map((input) => chainOf(t.gpu, input, chain).toPixels()),
      );
      assertClose(strips, { ...whole, data: whole.data.filter((_, i) => i % 4 < channels) }, 1);
    }
  });

  it('keeps alpha through a kernel that sums to zero', async () => {
    const [horizontal, vertical] = [
      [-1, 0, 1],
      [1, 2, 1],
    ];
    const sobel = { width: 3, height: 3, weights: vertical.flatMap((v) => horizontal.map((h) => v * h)) };
    await assertMatchesReference(t.gpu, noise(20, 20), [['convolve', sobel]]);
    await assertMatchesReference(t.gpu, noise(20, 20), [['convolve', { weights: { horizontal, vertical } }]]);
  });

  it('takes the largest 2D kernel', () => {
    const list = Array.from(noise(255, 255, { channels: 1 }).data, (value) => value / 255 ** 3 / 0.5);
    return assertMatchesReference(t.gpu, noise(9, 7), [['convolve', { width: 255, height: 255, weights: list }]]);
  });

  it('takes pictures wider and taller than any texture', async () => {
    const long = 2 ** 17;
    for (const [width, height] of [
      [long, 2],
      [2, long],
    ]) {
      const pixels = noise(width, height, { channels: 3 });
      await assertMatchesReference(t.gpu, pixels, [['resize', { width: 1, height: 1, kernel: 'box' }]]);
      await assertMatchesReference(t.gpu, pixels, [['boxBlur', { radius: 1 }]]);
    }
  });

  it('is as accurate from an sRGB image, even when sharpening', async () => {
    const pixels = noise(64, 64);
    const image = t.own(t.gpu.createImage({ width: 64, height: 64, format: 'rgba8unorm-srgb', data: pixels.data }));
    const chain = [['sharpen', { sigma: 1, amount: 3 }]];
    assertClose(await chainOf(t.gpu, image, chain).toPixels(), reference(pixels, chain), 0.6);
  });
});
