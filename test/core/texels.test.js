import assert from 'node:assert/strict';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { needFeature } from '../support/skip.js';
import { evaluate, glsl, range, valuesOf, wordsOf } from './support.js';

describe('texels', () => {
  const t = useValidatedDevice();
  const run = (method, ...args) => t.gpu.submit((cmd) => cmd[method](...args));
  const channelsOf = (fetch) => [...'rgba'].map((channel) => `${fetch}.${channel}`);

  describe('through a swizzle', () => {
    const read = (view, kind = 'u') =>
      evaluate(t.gpu, `layout(binding = 0) uniform ${kind}sampler2D a;`, channelsOf('texelFetch(a, ivec2(0), 0)'), {
        bind: { a: { image: view, sampler: t.gpu.createSampler() } },
      });

    it('come from the channels and constants that it names', async () => {
      const image = t.createImage({ width: 1, height: 1, format: 'rgba8uint', data: Uint8Array.of(5, 6, 7, 8) });
      const expected = { rgba: [5, 6, 7, 8], bgra: [7, 6, 5, 8], rrr1: [5, 5, 5, 1], a0g1: [8, 0, 6, 1] };
      for (const [swizzle, values] of Object.entries(expected))
        assert.deepEqual(await read(image.createView({ swizzle })), values, swizzle);
      const depth = t.createImage({ width: 1, height: 1, format: 'depth32float', data: Float32Array.of(0.5) });
      assert.deepEqual(await read(depth.createView({ swizzle: 'rrg1' }), ''), [0.5, 0.5, 0, 1]);
    });

    it('can only be sampled', async () => {
      const image = t.createImage({ width: 1, height: 1, format: 'rgba8uint' });
      const view = image.createView({ swizzle: 'bgra' });
      await assertInvalid(() => image.createView({ swizzle: 'xyzw' }), 'swizzle');
      await assertInvalid(() => run('render', { color: [{ image: view }] }), 'color[0].image', { message: /swizzle/ });
      const storage = 'layout(binding = 0, rgba8ui) uniform uimage2D a;';
      const load = () => evaluate(t.gpu, storage, ['imageLoad(a, ivec2(0)).r'], { bind: { a: view } });
      await assertInvalid(load, 'bind.a', { message: /swizzle/ });
    });
  });

  it('are mirrored by a blit', async () => {
    const shape = { width: 3, height: 2, format: 'r8uint' };
    const [source, target] = [t.createImage({ ...shape, data: Uint8Array.from(range(6)) }), t.createImage(shape)];
    for (const [options, expected] of [
      [{ flipX: true }, [2, 1, 0, 5, 4, 3]],
      [{ flipY: true }, [3, 4, 5, 0, 1, 2]],
      [{ flipX: true, flipY: true }, [5, 4, 3, 2, 1, 0]],
      [{ flipX: true, from: { x: 1 }, to: { width: 2 } }, [2, 1, 3, 5, 4, 0]],
    ]) {
      await run('blit', source, target, options);
      assert.deepEqual(await valuesOf(target), expected, JSON.stringify(options));
    }
    await assertInvalid(() => run('blit', source, target, { flipZ: true }), 'flipZ');
  });

  it('are copied to and from compressed blocks, one for one', async function () {
    needFeature(this, t.gpu, 'textureCompressionBC');
    // A BC1 block whose indices are all 0 is its first colour, in 5, 6 and 5 bits.
    const words = [0xf800, 0, 0x07e0, 0, 0x001f, 0, 0xffff, 0];
    const shape = { width: 2, height: 2, format: 'rg32uint' };
    const [plain, back] = [t.createImage({ ...shape, data: Uint32Array.from(words) }), t.createImage(shape)];
    const packed = t.createImage({ width: 6, height: 7, format: 'bc1-rgba-unorm' });
    await run('copyImage', plain, packed);
    const fetches = ['0, 0', '5, 0', '0, 6'].flatMap((at) => channelsOf(`texelFetch(a, ivec2(${at}), 0)`));
    const bind = { a: { image: packed, sampler: t.gpu.createSampler() } };
    const colors = await evaluate(t.gpu, 'layout(binding = 0) uniform sampler2D a;', fetches, { bind });
    assert.deepEqual(colors, [1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1]);
    await run('copyImage', packed, back);
    assert.deepEqual(await valuesOf(back), words);
    await run('copyImage', packed, back, { from: { x: 4, y: 4 } });
    assert.deepEqual(await valuesOf(back), [0xffff, ...words.slice(1)]);
    await assertInvalid(() => run('copyImage', plain, packed, { to: { x: 4 } }), 'to.width');
    await assertInvalid(() => run('copyImage', packed, t.createImage({ ...shape, format: 'r32uint' })), 'target');
  });

  describe('in a buffer', () => {
    const CONVERT = glsl(`layout(local_size_x = 4) in;
      layout(binding = 0) uniform samplerBuffer source;
      layout(binding = 1, r32ui) uniform uimageBuffer target;
      void main() {
        int i = int(gl_GlobalInvocationID.x);
        imageAtomicAdd(target, i, uint(round(texelFetch(source, i).g * 255.0)) + textureSize(source));
      }`);

    it('are fetched and stored, in order with other commands', async () => {
      const { gpu } = t;
      const [bytes, sums] = [t.createBuffer({ data: Uint8Array.from(range(512)) }), t.createBuffer({ size: 16 })];
      const source = gpu.createBufferView(bytes, { format: 'rgba8unorm', offset: 256, size: 16 });
      const bind = { source, target: gpu.createBufferView(sums, { format: 'r32uint' }) };
      const kernel = await gpu.createComputePipeline({ shader: CONVERT });
      await gpu.submit((cmd) => {
        cmd.dispatch(kernel, { groups: 1, bind });
        cmd.fillBuffer(bytes, 100 << 8);
        cmd.dispatch(kernel, { groups: 1, bind });
      });
      assert.deepEqual(await wordsOf(sums), [109, 113, 117, 121]);
      const bound = (more) => () => run('dispatch', kernel, { groups: 1, bind: { ...bind, ...more } });
      await assertInvalid(bound({ source: bytes }), 'bind.source', { message: /createBufferView/ });
      await assertInvalid(bound({ source: bind.target }), 'bind.source', { vuid: '07753' });
      await assertInvalid(bound({ target: gpu.createBufferView(sums, { format: 'rg32uint' }) }), 'bind.target');
      await assertInvalid(() => gpu.createBufferView(sums, { format: 'r32uint', size: 6 }), 'size');
      await assertInvalid(() => gpu.createBufferView(sums, { format: 'depth32float' }), 'format');
      const block = 'layout(binding = 0) buffer Block { float a; };';
      await assertInvalid(() => evaluate(gpu, block, ['a'], { bind: { Block: source } }), 'bind.Block');
      bytes.dispose();
      await assertInvalid(bound({}), 'bind.source', { message: /disposed/ });
    });

    it('can be in a table', async function () {
      for (const feature of ['nullDescriptor', 'runtimeDescriptorArray']) needFeature(this, t.gpu, feature);
      const views = t.gpu.createTable({ length: 3 });
      views.set(1, t.gpu.createBufferView(t.createBuffer({ data: Uint16Array.of(4, 7) }), { format: 'r16uint' }));
      const declarations = `#extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 0) uniform utextureBuffer views[];`;
      const fetches = [0, 1].map((i) => `texelFetch(views[gl_GlobalInvocationID.x + ${i}], 1).r`);
      assert.deepEqual(await evaluate(t.gpu, declarations, fetches, { bind: { views } }), [0, 7]);
    });
  });
});
