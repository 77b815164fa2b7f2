import assert from 'node:assert/strict';
import { expectPixel, expectRegion } from 'scoria/testing';
import { useValidatedDevice } from '../support/device.js';
import { skipUnless } from '../support/skip.js';
import { evaluate, glsl, range, rowsOf, valuesOf, wordsOf } from './support.js';

describe('images', () => {
  const t = useValidatedDevice();
  const counting = (shape, count) =>
    t.createImage({ format: 'r32float', ...shape, data: Float32Array.from(range(count, 1)) });
  const digits = (text, shape = {}) => {
    const rows = text.split(' ');
    const data = Uint8Array.from(rows.join(''), Number);
    return t.createImage({ width: rows[0].length, height: rows.length, format: 'r8uint', data, ...shape });
  };
  const sample = (type, image, expressions) =>
    evaluate(t.gpu, `layout(binding = 0) uniform ${type} image;`, expressions, {
      bind: { image: { image, sampler: t.gpu.createSampler() } },
    });

  for (const [type, shape, count, coordinates, expected] of [
    ['sampler1D', { dimension: '1d', width: 4 }, 4, '0.6', 3],
    ['sampler1DArray', { dimension: '1d', width: 2, layers: 3 }, 6, 'vec2(0.1, 2)', 5],
    ['sampler2D', { width: 2, height: 2 }, 4, 'vec2(0.1, 0.9)', 3],
    ['sampler2DArray', { width: 2, height: 1, layers: 3 }, 6, 'vec3(0.9, 0, 1)', 4],
    ['sampler2DArray', { width: 2, height: 1 }, 2, 'vec3(0.9, 0, 0)', 2],
    ['sampler3D', { width: 2, height: 2, depth: 2 }, 8, 'vec3(0.9, 0.1, 0.9)', 6],
    ['samplerCube', { dimension: 'cube', width: 1, height: 1 }, 6, 'vec3(0, -1, 0)', 4],
    ['samplerCubeArray', { dimension: 'cube', width: 1, height: 1, layers: 12 }, 12, 'vec4(0, 0, 1, 1)', 11],
  ]) {
    it(`of ${count} texels are written, read, and sampled as a ${type}`, async () => {
      const image = counting(shape, count);
      assert.deepEqual(await sample(type, image, [`textureLod(image, ${coordinates}, 0.0).r`]), [expected]);
      assert.deepEqual(await valuesOf(image), range(count, 1));
    });
  }

  it('of every format start as zeros, in every level and layer, and give back what was written', async () => {
    const formats = Object.keys(t.gpu.adapter.formats);
    assert.ok(formats.length >= 40);
    for (const format of formats) {
      const image = t.createImage({ width: 13, height: 5, layers: 2, mipLevels: 2, format });
      const [{ data }, { data: smaller }] = [await image.read(), await image.read({ mipLevel: 1 })];
      assert.ok(
        [...data, ...smaller].every((value) => value === 0),
        format,
      );
      const written = data.map((_, i) => (data instanceof Float32Array ? (i % 64) / 64 : i * 7 + 1));
      image.write(written);
      assert.deepEqual((await image.read()).data, written, format);
      image.dispose();
    }
  });

  for (const [format, data, expected] of [
    ['r8snorm', Int8Array.of(-127), [-1, 0, 0, 1]],
    ['rgba8unorm-srgb', Uint8Array.of(188, 0, 255, 51), [0.503, 0, 1, 0.2]],
    ['bgra8unorm', Uint8Array.of(255, 0, 51, 0), [0.2, 0, 1, 0]],
    ['rg16float', Float32Array.of(-2.5, 1000), [-2.5, 1000, 0, 1]],
    ['rg16float', Uint16Array.of(0x3c00, 0x4000), [1, 2, 0, 1]],
    ['rgb10a2unorm', Uint32Array.of(0x4000_03ff), [1, 0, 0, 1 / 3]],
    ['rg11b10ufloat', Uint32Array.of((16 << 6) | (14 << 27)), [2, 0, 0.5, 1]],
    ['rgb9e5ufloat', Uint32Array.of(2 ** 27 * 24 + (3 << 9)), [0, 3, 0, 1]],
    // One colour in RGB565, and every index 0.
    ['bc1-rgba-unorm', Uint8Array.of(0x1f, 0xf8, 0, 0, 0, 0, 0, 0), [1, 0, 1, 1]],
    ['bc5-rg-unorm', Uint8Array.of(51, 0, 0, 0, 0, 0, 0, 0, 255, 0, 0, 0, 0, 0, 0, 0), [0.2, 1, 0, 1]],
    // Individual mode: base colour 0x88, 0, 0xff, with the modifier +2.
    ['etc2-rgb8unorm', Uint8Array.of(0x88, 0, 0xff, 0, 0, 0, 0, 0), [0x8a / 255, 2 / 255, 1, 1]],
    // A block of one colour.
    [
      'astc-5x4-unorm',
      new Uint8Array(Uint16Array.of(0xfdfc, 0xffff, 0xffff, 0xffff, 0, 0xffff, 0, 0xffff).buffer),
      [0, 1, 0, 1],
    ],
  ]) {
    it(`decode ${format} from a ${data.constructor.name}`, async function () {
      skipUnless(this, t.gpu.adapter.formats[format]?.sampled, 'the adapter lacks the format');
      const image = t.createImage({ width: 1, height: 1, format, data });
      const texel = await sample(
        'sampler2D',
        image,
        range(4).map((c) => `texelFetch(image, ivec2(0), 0)[${c}]`),
      );
      await expectPixel({ width: 1, height: 1, data: Float32Array.from(texel) }, [0, 0], expected, { tolerance: 3e-3 });
    });
  }

  it('are written and read in part', async () => {
    const image = t.createImage({ width: 8, height: 6, layers: 2, mipLevels: 2, format: 'r8uint' });
    image.write(Uint8Array.of(1, 2, 3, 4), { x: 1, y: 1, width: 2, height: 2, mipLevel: 1, layer: 1 });
    assert.deepEqual(await rowsOf(image, { mipLevel: 1 }), ['0000', '0000', '0000', '0000', '0120', '0340']);
    assert.deepEqual(await rowsOf(image, { mipLevel: 1, layer: 1, x: 2, y: 1 }), ['20', '40']);
    assert.deepEqual(await valuesOf(counting({ width: 2, height: 2, depth: 3 }, 12), { z: 1, x: 1 }), [6, 8, 10, 12]);
  });

  it('make their mip levels by averaging, in linear light, for every layer', async () => {
    const checker = (a, b) => range(16).flatMap((i) => Array(4).fill((i + (i >> 2)) % 2 ? a : b));
    const data = Uint8Array.from([...checker(0, 255), ...checker(40, 40)]);
    const image = t.createImage({
      width: 4,
      height: 4,
      layers: 2,
      mipLevels: 'all',
      format: 'rgba8unorm-srgb',
      data,
    });
    assert.equal(image.mipLevels, 3);
    await t.gpu.submit((cmd) => cmd.generateMipmaps(image));
    for (const mipLevel of [1, 2]) {
      await expectRegion(await image.read({ mipLevel, layer: 0 }), {}, [188, 188, 188, 128], { tolerance: 1 });
      await expectRegion(await image.read({ mipLevel, layer: 1 }), {}, [40, 40, 40, 40], { tolerance: 1 });
    }
  });

  it('are copied in part, within themselves, and bit for bit between formats', async () => {
    const [source, target] = [digits('123 456 789'), digits('0000 0000', { format: 'r8unorm' })];
    await t.gpu.submit((cmd) => {
      cmd.copyImage(source, source, { from: { height: 1 }, to: { y: 2 } });
      cmd.copyImage(source, target, { from: { x: 1, y: 1 }, to: { x: 2 } });
    });
    assert.deepEqual(await rowsOf(target), ['0056', '0023']);
  });

  it('are copied between layers and slices', async () => {
    const layers = counting({ width: 1, height: 1, layers: 3 }, 3);
    const volume = t.createImage({ width: 1, height: 1, depth: 4, format: 'r32float' });
    await t.gpu.submit((cmd) => {
      cmd.copyImage(layers, volume, { from: { layer: 1, layers: 2 }, to: { z: 2 } });
      cmd.copyImage(volume, layers, { from: { z: 1, depth: 2 }, to: { layer: 1 } });
    });
    assert.deepEqual(
      [await valuesOf(volume), await valuesOf(layers)],
      [
        [0, 0, 2, 3],
        [1, 0, 2],
      ],
    );
  });

  it('are copied to and from buffers in tight rows', async () => {
    const [image, buffer] = [digits('123 456'), t.createBuffer({ size: 6 })];
    await t.gpu.submit((cmd) => {
      cmd.copyImageToBuffer(image, buffer, { x: 1, offset: 1 });
      cmd.copyBufferToImage(buffer, image, { y: 1, offset: 3 });
    });
    assert.deepEqual(await wordsOf(buffer, Uint8Array), [0, 2, 3, 5, 6, 0]);
    assert.deepEqual(await rowsOf(image), ['123', '560']);
  });

  it('are blitted with scaling and a change of format', async () => {
    const wide = digits('00000 00000', { format: 'r16uint', data: undefined });
    const ramp = t.createImage({ width: 2, height: 1, format: 'r8unorm', data: Uint8Array.of(0, 255) });
    const smooth = t.createImage({ width: 4, height: 1, format: 'r32float' });
    await t.gpu.submit((cmd) => {
      cmd.blit(digits('123 456'), wide, { from: { x: 1, y: 1 }, to: { x: 1 } });
      cmd.blit(ramp, smooth);
    });
    assert.deepEqual(await rowsOf(wide), ['05566', '05566']);
    await expectRegion(smooth, {}, (x) => [0, 0.25, 0.75, 1][x], { tolerance: 0.01 });
  });

  it('are cleared, by level, layer and aspect', async () => {
    const image = t.createImage({ width: 2, height: 1, layers: 2, mipLevels: 2, format: 'rg32sint' });
    const words = t.createImage({ width: 1, height: 1, format: 'r32uint' });
    const depth = t.createImage({ width: 1, height: 1, format: 'depth32float-stencil8' });
    const floats = counting({ width: 1, height: 1 }, 1);
    await t.gpu.submit((cmd) => {
      cmd.clearImage(image, [1, -2, 0, 0]);
      cmd.clearImage(image, [3, -(2 ** 31), 0, 0], { mipLevel: 1, layer: 1 });
      cmd.clearImage(words, [2 ** 32 - 2, 0, 0, 0]);
      cmd.clearImage(floats, [Infinity, 0, 0, 0]);
      cmd.clearImage(depth, { depth: 0.25, stencil: 3 });
      cmd.clearImage(depth, { stencil: 200 });
    });
    assert.deepEqual(await valuesOf(image, { mipLevel: 1 }), [1, -2, 3, -(2 ** 31)]);
    assert.deepEqual(await valuesOf(image, { x: 1 }), [1, -2, 1, -2]);
    assert.deepEqual([await valuesOf(words), await valuesOf(floats)], [[2 ** 32 - 2], [Infinity]]);
    assert.deepEqual([await valuesOf(depth), await valuesOf(depth, { aspect: 'stencil' })], [[0.25], [200]]);
    assert.deepEqual(
      await sample('usampler2D', depth.createView({ aspect: 'stencil' }), ['texelFetch(image, ivec2(0), 0).r']),
      [200],
    );
  });

  it('in sRGB are stored to through a view in another format', async () => {
    const image = t.createImage({ width: 1, height: 1, format: 'rgba8unorm-srgb', viewFormats: ['rgba8unorm'] });
    const shader = glsl(
      'layout(binding = 0, rgba8) uniform writeonly image2D target; void main() { imageStore(target, ivec2(0), vec4(0.2)); }',
    );
    const kernel = await t.gpu.createComputePipeline({ shader });
    await t.gpu.submit((cmd) =>
      cmd.dispatch(kernel, { groups: 1, bind: { target: image.createView({ format: 'rgba8unorm' }) } }),
    );
    assert.deepEqual(await valuesOf(image), [51, 51, 51, 51]);
    const [linear] = await sample('sampler2D', image, ['texelFetch(image, ivec2(0), 0).r']);
    assert.ok(Math.abs(linear - 0.0331) < 1e-3);
  });

  it('keep write and read whatever their usage', async () => {
    for (const usage of [[], ['sampled'], ['attachment']])
      assert.deepEqual(await rowsOf(digits('12', { usage })), ['12']);
  });
});

describe('buffers', () => {
  const t = useValidatedDevice();

  it('start as zeros, even in memory that another has just left', async () => {
    for (const size of [5, 1 << 20]) {
      const dirty = t.createBuffer({ data: new Uint8Array(size).fill(255) });
      await t.gpu.idle();
      dirty.dispose();
      const [first, ...rest] = await t.createBuffer({ size, data: Uint8Array.of(1) }).read();
      assert.deepEqual([first, new Set(rest)], [1, new Set([0])]);
    }
  });

  it('are written, filled, copied and read at any offset, from any container', async () => {
    const buffer = t.createBuffer({ size: 14, usage: [] });
    void t.gpu.submit((cmd) => cmd.fillBuffer(buffer, 0x04030201, { offset: 8 }));
    buffer.write(new DataView(Uint8Array.of(9, 5, 6, 9).buffer, 1, 2), 1);
    buffer.write(Buffer.from([7]), 3);
    buffer.write(new Float32Array([]));
    await t.gpu.submit((cmd) => cmd.copyBuffer(buffer, buffer, { sourceOffset: 2, targetOffset: 5, size: 2 }));
    assert.equal((await buffer.read()).join(''), '05670670123412');
    assert.equal((await buffer.read({ offset: 11 })).join(''), '412');
  });
});
