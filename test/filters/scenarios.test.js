import assert from 'node:assert/strict';
import { filter, RESIZE_KERNELS } from 'scoria/filters';
import sharp from 'sharp';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { assertClose, chainOf, noise, paint, pixelAt } from './support.js';

const MIXING_KERNELS = RESIZE_KERNELS.filter((kernel) => kernel !== 'nearest');
const turned = (pixels) =>
  paint(pixels.width, pixels.height, (x, y) => pixelAt(pixels, pixels.width - 1 - x, pixels.height - 1 - y));
const assertFlat = (pixels, color) =>
  assertClose(
    pixels,
    paint(pixels.width, pixels.height, () => color, pixels.data.constructor),
    0,
  );

describe('what filters get right by default', function () {
  this.timeout(30_000);
  const t = useValidatedDevice();

  it('halves a black and white checker to 188, or to 128 in gamma space', async () => {
    const checker = paint(32, 32, (x, y) => ((x + y) % 2 ? [255, 255, 255, 255] : [0, 0, 0, 255]));
    for (const kernel of MIXING_KERNELS) {
      const half = await filter(t.gpu, checker).resize({ width: 16, kernel }).toPixels();
      assert.deepEqual(pixelAt(half, 8, 8), [188, 188, 188, 255], kernel);
    }
    assertFlat(
      await filter(t.gpu, checker, { space: 'gamma' }).resize({ width: 16, kernel: 'box' }).toPixels(),
      [128, 128, 128, 255],
    );
  });

  it('keeps grey 51 at low alpha', async () => {
    for (const alpha of [128, 16, 4, 1]) {
      const color = [51, 51, 51, alpha];
      assertFlat(
        await filter(
          t.gpu,
          paint(30, 30, () => color),
        )
          .resize({ width: 13 })
          .toPixels(),
        color,
      );
    }
  });

  it('leaves no dark fringe round white on transparent black', async () => {
    const disc = paint(40, 40, (x, y) => Array(4).fill(Math.hypot(x - 20, y - 20) < 11 ? 255 : 0));
    for (const step of [
      ['resize', { width: 13 }],
      ['resize', { width: 97 }],
      ['blur', { sigma: 3 }],
    ]) {
      const { data } = await chainOf(t.gpu, disc, [step]).toPixels();
      const alphas = data.filter((_, i) => i % 4 === 3);
      assert.ok(alphas.some((alpha) => alpha > 0 && alpha < 128));
      assert.deepEqual(new Set(data.filter((_, i) => i % 4 < 3 && alphas[i >> 2] > 0)), new Set([255]));
    }
  });

  it('shifts nothing: a turned copy gives the same picture, turned', async () => {
    const pixels = noise(45, 31, { channels: 3 });
    for (const kernel of RESIZE_KERNELS) {
      // No pixel's centre lies on a border at these sizes, where the nearest would be a tie.
      for (const size of kernel === 'nearest'
        ? [[15, 93]]
        : [
            [20, 9],
            [100, 62],
          ]) {
        const resize = (input) => filter(t.gpu, input).resize({ width: size[0], height: size[1], kernel }).toPixels();
        assertClose(turned(await resize(turned(pixels))), await resize(pixels), 1);
      }
    }
  });

  it('keeps a flat colour exactly, by any amount', async () => {
    const steps = [
      ...RESIZE_KERNELS.flatMap((kernel) => [1, 77, 900].map((width) => ['resize', { width, height: 1, kernel }])),
      ...[0, 0.3, 4, 1000].map((sigma) => ['blur', { sigma }]),
      ['boxBlur', { radius: 4096 }],
      ['sharpen', { amount: 5 }],
    ];
    for (const [color, Type] of [
      [[1, 254, 137, 3], Uint8Array],
      [[1, 65534, 31000, 700], Uint16Array],
    ]) {
      const flat = paint(301, 9, () => color, Type);
      for (const step of steps) assertFlat(await chainOf(t.gpu, flat, [step]).toPixels(), color);
    }
  });

  it('returns every level unchanged from a kernel of one, from memory and from an image', async () => {
    const ramp = paint(256, 255, (x, y) => [x, 255 - x, x, y + 1]);
    const image = t.own(t.gpu.createImage({ width: 256, height: 255, format: 'rgba8unorm-srgb', data: ramp.data }));
    for (const input of [ramp, image]) {
      for (const space of ['linear', 'gamma'])
        assertClose(await filter(t.gpu, input, { space }).boxBlur({ radius: 0 }).toPixels(), ramp, 0);
    }
  });

  it('crops and picks exactly, even the colour under zero alpha', async () => {
    const pixels = paint(9, 9, (x, y) => [x * 20, y * 20, 7, 0]);
    const result = await filter(t.gpu, pixels).crop({ x: 2, y: 3 }).resize({ width: 14, kernel: 'nearest' }).toPixels();
    assertClose(
      result,
      paint(14, 12, (x, y) => pixelAt(pixels, 2 + (x >> 1), 3 + (y >> 1))),
      0,
    );
  });

  it('neither mirrors nor normalises a kernel, and keeps what was opaque so', async () => {
    const dot = { ...paint(4, 1, (x) => [x === 2 ? 100 : 0, 0, 0, 255]), format: 'rgba8unorm' };
    const { data } = await filter(t.gpu, dot)
      .convolve({ width: 2, height: 1, weights: [0.5, 2] })
      .toPixels();
    assert.deepEqual([...data], [0, 0, 0, 255, 0, 0, 0, 255, 200, 0, 0, 255, 50, 0, 0, 255]);
  });

  it("lets an infinity or a NaN spoil only the pixels in the kernel's reach", async () => {
    const kernel = (width, height) => ['convolve', { width, height, weights: Array(width * height).fill(1) }];
    for (const [step, across, down] of [
      [['blur', { sigma: 1 }], 3, 3],
      [['boxBlur', { radius: { x: 20, y: 1 } }], 20, 1],
      [kernel(3, 11), 1, 5],
      [kernel(17, 19), 8, 9],
    ]) {
      for (const bad of [Infinity, NaN]) {
        const pixels = paint(61, 61, (x, y) => [x === 30 && y === 30 ? bad : 1], Float32Array);
        const { data } = await chainOf(t.gpu, pixels, [step]).toPixels();
        const inReach = paint(61, 61, (x, y) => [Number(Math.abs(x - 30) <= across && Math.abs(y - 30) <= down)]);
        assert.deepEqual(
          Uint8Array.from(data, (value) => Number(!Number.isFinite(value))),
          inReach.data,
          step[0],
        );
      }
    }
  });

  describe('fit', () => {
    const stripes = paint(40, 20, (x) => (x < 10 || x >= 30 ? [255, 0, 0] : [0, 0, 255]));
    const resize = (options) =>
      filter(t.gpu, stripes)
        .resize({ kernel: 'box', ...options })
        .toPixels();

    it("gives sharp's sizes", async () => {
      const fits = ['fill', 'cover', 'contain', 'inside', 'outside'];
      const boxes = [
        { width: 10, height: 10 },
        { width: 100, height: 14 },
        { width: 30, height: 90 },
        { width: 80, height: 80 },
      ];
      for (const box of [
        ...fits.flatMap((fit) => boxes.map((each) => ({ ...each, fit }))),
        { width: 15 },
        { height: 33 },
      ]) {
        for (const withoutEnlargement of [false, true]) {
          const options = { ...box, withoutEnlargement };
          const { info } = await sharp(stripes.data, { raw: stripes })
            .resize(options)
            .toBuffer({ resolveWithObject: true });
          const { width, height } = await resize(options);
          assert.deepEqual([width, height], [info.width, info.height], JSON.stringify(options));
        }
      }
    });

    it('covers from the centre', async () =>
      assertFlat(await resize({ width: 10, height: 10, fit: 'cover' }), [0, 0, 255]));

    it('pads with the background, adding alpha if that has any', async () => {
      const padded = await resize({ width: 20, height: 20, fit: 'contain', background: [10, 20, 30, 40] });
      assert.deepEqual(
        [4, 5, 14, 15].map((y) => pixelAt(padded, 10, y)),
        [
          [10, 20, 30, 40],
          [0, 0, 255, 255],
          [0, 0, 255, 255],
          [10, 20, 30, 40],
        ],
      );
      assert.deepEqual(pixelAt(await resize({ width: 20, height: 20, fit: 'contain' }), 0, 0), [0, 0, 0]);
    });
  });

  it('never takes the plan of one filter for that of another', async () => {
    const pixels = noise(12, 12);
    const code = (offset) => `vec4 apply(ivec2 p) { return source(p + ${offset}) * vec4(gain, 1, 1, 1); }`;
    const padded = { width: 8, height: 6, fit: 'contain' };
    // Each differs from one of the others in a single option.
    const variants = {
      blur: [{ sigma: 1 }, { sigma: 2 }],
      sharpen: [{ sigma: 1 }, { sigma: 2 }, { sigma: 1, amount: 2 }],
      boxBlur: [{ radius: 1 }, { radius: { x: 2, y: 1 } }, { radius: { x: 1, y: 2 } }],
      dilate: [{ radius: 1 }],
      erode: [{ radius: 1 }],
      crop: [{}, { x: 1 }, { y: 1 }, { width: 11 }, { height: 11 }],
      resize: [
        padded,
        ...[{ fit: 'cover' }, { kernel: 'box' }, { background: [9, 9, 9] }].map((change) => ({ ...padded, ...change })),
      ],
      convolve: [
        { width: 2, height: 1, weights: [1, 0] },
        { width: 1, height: 2, weights: [1, 0] },
        { width: 1, height: 2, weights: [0.5, 0.5] },
        { weights: { horizontal: [0.5], vertical: [1, 1.5] } },
        { weights: { horizontal: [0.5, 1], vertical: [1.5] } },
      ],
      glsl: [
        { code: code(2), uniforms: { gain: 0.5 } },
        { code: code(3), uniforms: { gain: 0.5 } },
        { code: code(2), uniforms: { gain: 0.25 } },
        { code: code(2), uniforms: { gain: 0.5 }, radius: 1 },
      ],
    };
    const filters = [
      ...Object.entries(variants).flatMap(([name, list]) => list.map((each) => chainOf(t.gpu, pixels, [[name, each]]))),
      filter(t.gpu, pixels, { space: 'gamma' }).blur({ sigma: 1 }),
      filter(t.gpu, pixels, { premultiplied: true }).blur({ sigma: 1 }),
      filter(t.gpu, noise(12, 12, { seed: 2 })).blur({ sigma: 1 }),
    ];
    const results = new Set();
    for (const each of filters) results.add((await each.toPixels()).data.join());
    assert.equal(results.size, filters.length);
  });

  it('refuses a chain that would never end', () =>
    assert.rejects(
      chainOf(t.gpu, noise(2, 2), Array(40).fill(['sharpen', { sigma: 50 }])).toPixels(),
      /shorter chains/,
    ));

  it('refuses bad options, by name', async () => {
    const start = filter(t.gpu, noise(8, 8));
    const cases = [
      ['width', () => start.resize({})],
      ['width', () => start.resize({ width: 1.5 })],
      ['height', () => start.resize({ height: 1e9 })],
      ['kernel', () => start.resize({ width: 4, kernel: 'cubic' })],
      ['widht', () => start.resize({ widht: 4 })],
      ['options', () => start.blur(4)],
      ['sigma', () => start.blur({ sigma: NaN })],
      ['radius.y', () => start.dilate({ radius: { x: 1, y: -1 } })],
      ['weights', () => start.convolve({ width: 3, height: 3, weights: [1] })],
      ['weights[0]', () => start.convolve({ width: 1, height: 1, weights: [Infinity] })],
      ['width', () => start.convolve({ width: 2, weights: { horizontal: [1], vertical: [1] } })],
      ['crop', () => start.crop({ x: 4, width: 5 }).toPixels()],
      ['resize', () => start.resize({ width: 100_000 }).toPixels()],
      ['into', () => start.toPixels({ into: new Uint8Array(4) })],
      ['gpu', () => filter(Promise.resolve(t.gpu), 'a.png')],
      ['input', () => filter(t.gpu, 7).toPixels()],
      ['input.data', () => filter(t.gpu, { width: 2, height: 2, data: new Uint8Array(12) }).toPixels()],
      ['input.data', () => filter(t.gpu, { width: 1, height: 1, data: [1, 2, 3, 4] }).toPixels()],
      ['input.format', () => filter(t.gpu, { ...noise(1, 1), format: 'rgba8uint' }).toPixels()],
      ['input', () => filter(t.gpu, noise(8, 8), { maxPixels: 63 }).toPixels()],
    ];
    for (const [path, action] of cases) await assertInvalid(action, path);
  });
});
