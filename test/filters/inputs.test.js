import assert from 'node:assert/strict';
import { openDevice, ShaderError } from 'scoria';
import { filter } from 'scoria/filters';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { reference } from './reference.js';
import { assertClose, assertMatchesReference, chainOf, noise, paint, pixelAt } from './support.js';

const BLUR = [['blur', { sigma: 1.5 }]];
const imageOf = (gpu, { width, height, data }, format, more) =>
  gpu.createImage({ width, height, data, format, ...more });

describe("filters' inputs and results", function () {
  this.timeout(30_000);
  const t = useValidatedDevice();

  const FORMATS = [
    ['rgba8unorm', {}, 0.6],
    ['rgba8unorm-srgb', {}, 0.6],
    ['bgra8unorm-srgb', {}, 0.6],
    ['r8unorm', { channels: 1 }, 0.6],
    ['rgba16unorm', { Type: Uint16Array }, 1],
    ['rgba16float', { Type: Float32Array }, 2e-3],
    ['r32float', { Type: Float32Array, channels: 1 }, 1e-5],
  ];
  for (const [format, layout, tolerance] of FORMATS) {
    it(`keeps the format ${format}, between images and pixels`, async () => {
      const pixels = { ...noise(21, 13, layout), format };
      const wanted = reference(pixels, BLUR);
      const image = await chainOf(t.gpu, t.own(imageOf(t.gpu, pixels, format)), BLUR).toImage();
      for (const result of [await image.read(), await chainOf(t.gpu, pixels, BLUR).toPixels()]) {
        assert.equal(result.format, format);
        assertClose(result, wanted, tolerance);
      }
    });
  }

  it('makes an sRGB image of plain pixels, or the format that is asked for', async () => {
    const start = filter(
      t.gpu,
      paint(2, 2, () => [188, 0, 255]),
    );
    const image = await start.toImage({ label: 'result' });
    assert.deepEqual(
      [image.format, image.label, pixelAt(await image.read(), 1, 1)],
      ['rgba8unorm-srgb', 'result', [188, 0, 255, 255]],
    );
    const linear = await (await start.toImage({ format: 'rgba32float' })).read();
    assertClose(
      linear,
      paint(2, 2, () => [0.50289, 0, 1, 1], Float32Array),
      1e-5,
    );
  });

  it("keeps the input's encoding in a unorm image, with or without steps", async () => {
    const bytes = paint(2, 2, () => [128, 128, 128, 255]);
    const floats = paint(2, 2, () => [0.502, 0.502, 0.502, 1], Float32Array);
    for (const input of [bytes, floats]) {
      for (const [chain, space] of [[[]], [BLUR], [BLUR, 'gamma']]) {
        const image = t.own(await chainOf(t.gpu, input, chain, { space }).toImage({ format: 'rgba8unorm' }));
        assertClose(await image.read(), bytes, 0);
      }
    }
  });

  it('fills an earlier result, any other image, or the input itself', async () => {
    const pixels = noise(70, 70);
    const wanted = reference(pixels, BLUR);
    const input = t.own(imageOf(t.gpu, pixels, 'rgba8unorm-srgb', { usage: ['attachment'] }));
    const earlier = await filter(t.gpu, input).toImage();
    const other = t.own(t.gpu.createImage({ width: 70, height: 70, format: 'rgba8unorm-srgb' }));
    for (const into of [earlier, other, input]) {
      assert.equal(await chainOf(t.gpu, input, BLUR).toImage({ into }), into);
      assertClose(await into.read(), wanted, 0.6);
    }
    await assertInvalid(() => filter(t.gpu, input).resize({ width: 5 }).toImage({ into: other }), 'into');
    const result = await chainOf(t.gpu, pixels, BLUR, { stripBytes: 4096 }).toPixels({ into: pixels });
    assert.equal(result.data, pixels.data);
    assertClose(result, wanted, 0.6);
  });

  it("returns the class of the input's array", async () => {
    for (const data of [new Uint8ClampedArray(4), Buffer.alloc(4), new Uint8Array(4)]) {
      assert.deepEqual(await filter(t.gpu, { width: 1, height: 1, data }).toPixels(), {
        width: 1,
        height: 1,
        channels: 4,
        data,
      });
    }
  });

  it('leaves premultiplied pixels premultiplied', async () => {
    const half = { ...paint(2, 1, (x) => Array(4).fill(x * 200)), format: 'rgba8unorm' };
    const { data } = await filter(t.gpu, half, { premultiplied: true }).resize({ width: 1 }).toPixels();
    assert.deepEqual([...data], [100, 100, 100, 100]);
  });

  it('reads a packed format, and refuses what is no picture', async () => {
    const packed = t.own(imageOf(t.gpu, { width: 1, height: 1, data: Uint32Array.of(0xc00003ff) }, 'rgb10a2unorm'));
    assert.deepEqual([...(await filter(t.gpu, packed).toPixels()).data], [65535, 0, 0, 65535]);
    const from = (options) => () =>
      filter(t.gpu, t.own(t.gpu.createImage({ width: 4, height: 4, format: 'rgba8unorm', ...options }))).toPixels();
    await assertInvalid(from({ samples: 4 }), 'input', { message: /resolve/ });
    await assertInvalid(from({ layers: 2 }), 'input');
    await assertInvalid(from({ format: 'r32uint' }), 'input.format');
  });

  it('reads the input at the final call, whether or not a pipeline is ready, and leaks nothing', async () => {
    const gpu = await openDevice();
    try {
      for (let round = 0; round < 2; round++) {
        const pixels = paint(9, 9, () => [1, 1, 1, 255]);
        const image = imageOf(gpu, pixels, 'rgba8unorm');
        const chains = [pixels, image].map((input) => chainOf(gpu, input, BLUR));
        image.write(pixels.data.fill(70));
        const results = chains.map((chain) => chain.toPixels());
        image.write(pixels.data.fill(200));
        image.dispose();
        for (const { data } of await Promise.all(results)) assert.deepEqual(new Set(data), new Set([70]));
      }
      assert.deepEqual(gpu.liveObjects(), []);
    } finally {
      await gpu.dispose();
    }
    await assertInvalid(() => chainOf(gpu, noise(9, 9), BLUR).toPixels(), 'device');
  });

  it("refuses an image that is disposed or another device's, whether or not a pipeline is ready", async () => {
    const gpu = await openDevice();
    try {
      const [own, disposed, foreign] = [gpu, gpu, t.gpu].map((each) => t.own(imageOf(each, noise(4, 4), 'rgba8unorm')));
      disposed.dispose();
      for (let round = 0; round < 2; round++) {
        await assertInvalid(() => filter(gpu, disposed).toPixels(), 'input', { message: /disposed/ });
        await assertInvalid(() => filter(gpu, own).toImage({ into: disposed }), 'into', { message: /disposed/ });
        await assert.rejects(filter(gpu, foreign).toPixels(), /another device/);
        await filter(gpu, own).toPixels();
      }
      assert.equal(gpu.liveObjects().length, 1);
    } finally {
      await gpu.dispose();
    }
  });

  it('keeps chains that run at once apart', () =>
    Promise.all(
      Array.from({ length: 80 }, (_, i) =>
        assertMatchesReference(t.gpu, noise(10 + i, 7, { seed: i }), [...BLUR, ...BLUR]),
      ),
    ));

  it("works within Vulkan's least limits, with no 8-bit or 16-bit storage", async () => {
    const gpu = await openDevice();
    const limits = { ...gpu.adapter.limits, maxComputeSharedMemorySize: 16384, maxComputeWorkGroupInvocations: 128 };
    Object.defineProperties(gpu, { adapter: { value: { ...gpu.adapter, limits } }, features: { value: new Set() } });
    try {
      const convolve = ['convolve', { width: 3, height: 3, weights: [0, 0.1, 0.2, 0, 0.3, 0, 0.4, 0, 0] }];
      await assertMatchesReference(gpu, noise(301, 19, { channels: 3 }), [convolve, ['blur', { sigma: 9 }]]);
      await assertMatchesReference(gpu, noise(33, 9, { channels: 3, Type: Uint16Array }), BLUR);
    } finally {
      await gpu.dispose();
    }
  });

  describe('a step in GLSL', () => {
    const ramp = { ...paint(50, 50, (x, y) => [x, y, 0, 255]), format: 'rgba8unorm' };

    it('sees the whole source, its size and the uniforms', async () => {
      const code = 'vec4 apply(ivec2 p) { return source(sourceSize - 1 - p) * vec4(gain, gain, 1, 1) + vec4(add, 0); }';
      const result = await filter(t.gpu, ramp, { stripBytes: 4096 })
        .crop({ x: 10 })
        .glsl({ code, uniforms: { gain: 2, add: [0, 0, 0.2] } })
        .toPixels();
      assertClose(
        result,
        paint(40, 50, (x, y) => [2 * (49 - x), 2 * (49 - y), 51, 255]),
        0,
      );
    });

    it('reads no further than its radius', async () => {
      const code = '\uFEFF// décalage\r\nvec4 apply(ivec2 p) { return source(p + 9); }';
      const result = await filter(t.gpu, ramp, { stripBytes: 4096 }).glsl({ code, radius: 2 }).toPixels();
      assertClose(
        result,
        paint(50, 50, (x, y) => [Math.min(x + 2, 49), Math.min(y + 2, 49), 0, 255]),
        0,
      );
    });

    it('may define its own colour conversions', async () => {
      const code = `vec3 linearToSrgb(vec3 c) { return c.bgr; }
        vec4 apply(ivec2 p) { return vec4(linearToSrgb(source(p).rgb), 1); }`;
      assert.deepEqual(pixelAt(await filter(t.gpu, ramp).glsl({ code }).toPixels(), 3, 4), [0, 4, 3, 255]);
    });

    it('names the function that it lacks', async () => {
      for (const code of ['// apply\n', 'vec4 apply(vec2 p) { return vec4(p, p); }']) {
        await assert.rejects(
          filter(t.gpu, ramp).glsl({ code }).toPixels(),
          /must define `vec4 apply\(ivec2 position\)`/,
        );
      }
    });

    it('reports a mistake at its own line', async () => {
      const failing = filter(t.gpu, ramp).glsl({ code: 'vec4 apply(ivec2 p) {\n  return sauce(p);\n}' }).toPixels();
      await assert.rejects(failing, (error) => error instanceof ShaderError && /^code:2: .*sauce/.test(error.message));
    });
  });
});
