import assert from 'node:assert/strict';
import {
  createPipeline,
  draw,
  drawInto,
  fragmentOf,
  glsl,
  range,
  rowsOf,
  valuesOf,
  vertexAt,
  wordsOf,
} from '../core/support.js';
import { assertInvalid, useDeviceWith, useValidatedDevice } from '../support/device.js';
import { FULL_SCREEN } from '../support/shaders.js';
import { needFeature, skipUnless } from '../support/skip.js';
import { fill, FILL } from './support.js';

const CONSERVATIVE = 'VK_EXT_conservative_rasterization';

describe('state for drawing', () => {
  const t = useDeviceWith('indexTypeUint8', CONSERVATIVE);
  const plain = useValidatedDevice();
  const strip = (format, data) => t.own(t.gpu.createImage({ width: 4, height: 1, format, data }));
  const words = (...values) => t.own(t.gpu.createBuffer({ data: Uint32Array.from(values) }));
  const rows = async (options, record) => rowsOf(t.own(await draw(t.gpu, options, record)));

  it('leaves gaps among the targets', async () => {
    const fragment = glsl(`layout(location = 0) out uint a; layout(location = 1) out uint b;
      layout(location = 3) out uint d; void main() { a = 1; b = 2; d = 4; }`);
    const target = { format: 'r8uint' };
    const pipeline = await createPipeline(t.gpu, { fragment, targets: [null, target, null, target] });
    const [b, d] = [strip('r8uint'), strip('r8uint')];
    await drawInto(t.gpu, { color: [null, { image: b }, null, { image: d }] }, pipeline);
    assert.deepEqual([await rowsOf(b), await rowsOf(d)], [['2222'], ['4444']]);
    await assertInvalid(() => drawInto(t.gpu, { color: [{ image: b }, { image: d }] }, pipeline), 'pipeline');
    await assertInvalid(() => drawInto(t.gpu, { color: [null] }, pipeline), 'color');
  });

  it('combines bits by each logicOp', async function () {
    needFeature(this, t.gpu, 'logicOp');
    const [s, d] = [0b0011_1100, 0b0101_1010];
    // prettier-ignore
    const expected = {
      clear: 0, and: s & d, 'and-reverse': s & ~d, copy: s, 'and-inverted': ~s & d, 'no-op': d, xor: s ^ d, or: s | d,
      nor: ~(s | d), equivalent: ~(s ^ d), invert: ~d, 'or-reverse': s | ~d, 'copy-inverted': ~s,
      'or-inverted': ~s | d, nand: ~(s & d), set: ~0,
    };
    for (const [logicOp, value] of Object.entries(expected)) {
      const image = strip('r8uint', new Uint8Array(4).fill(d));
      const pipeline = await createPipeline(t.gpu, { fragment: fragmentOf('uint', `${s}u`), logicOp });
      await drawInto(t.gpu, { color: [{ image }] }, pipeline);
      assert.equal((await valuesOf(image))[0], value & 0xff, logicOp);
    }
    const xor = (target) => () => createPipeline(t.gpu, { logicOp: 'xor', targets: [target] });
    await assertInvalid(xor({ format: 'rgba8unorm', blend: {} }), 'targets[0].blend');
    await assertInvalid(xor({ format: 'r32float' }), 'logicOp');
  });

  it('shades each sample under minSampleShading', async function () {
    needFeature(this, t.gpu, 'fragmentStoresAndAtomics');
    const fragment = glsl('layout(binding = 0) buffer Total { uint total; }; void main() { atomicAdd(total, 1); }');
    const image = t.own(t.gpu.createImage({ width: 4, height: 4, format: 'rgba8unorm', samples: 4 }));
    const options = { fragment, format: 'rgba8unorm', samples: 4, minSampleShading: 1 };
    const Total = words(0);
    await drawInto(t.gpu, { color: [{ image }] }, await createPipeline(t.gpu, options), (pass) => {
      pass.bind({ Total });
      pass.draw(3);
    });
    assert.deepEqual(await wordsOf(Total), [64]);
    await assertInvalid(() => createPipeline(t.gpu, { minSampleShading: 2 }), 'minSampleShading');
    const rated = createPipeline(t.gpu, { ...options, shadingRate: { palette: ['2x2'] } });
    await assert.rejects(rated, { name: 'UnsupportedError', message: /minSampleShading/ });
  });

  it('takes a dynamic depth bias, which outlasts a pipeline with its own', async () => {
    const biased = (depthBias) =>
      createPipeline(t.gpu, { ...FILL, depthStencil: { format: 'depth32float', depthCompare: 'always', depthBias } });
    const [dynamic, fixed, depth] = [await biased('dynamic'), await biased(1024), strip('depth32float')];
    await drawInto(t.gpu, { color: [{ image: strip('r8uint') }], depth: { image: depth } }, dynamic, (pass) => {
      fill(pass, { z: 0.5 }, [0, 1]);
      pass.setDepthBias(4096);
      fill(pass, { z: 0.5 }, [1, 1]);
      pass.setPipeline(fixed);
      pass.setDepthBias(2048);
      fill(pass, { z: 0.5 }, [2, 1]);
      pass.setPipeline(dynamic);
      fill(pass, { z: 0.5 }, [3, 1]);
    });
    const biases = (await valuesOf(depth)).map((z) => z - 0.5);
    // The unit of a bias is the driver's own, so the fixed one gives the scale.
    assert.deepEqual(
      biases.map((bias) => Math.round((bias / biases[2]) * 1024)),
      [0, 4096, 1024, 2048],
    );
  });

  it('rasterizes conservatively', async function () {
    const refusal = { name: 'UnsupportedError', message: new RegExp(CONSERVATIVE) };
    await assert.rejects(createPipeline(plain.gpu, { primitive: { conservative: 'overestimate' } }), refusal);
    skipUnless(this, t.gpu.extensions.has(CONSERVATIVE), `the adapter lacks ${CONSERVATIVE}`);
    // In pixels, its corners are (0.8, 0.8), (3.9, 0.8) and (0.8, 3.9).
    const vertex = vertexAt([
      [-0.6, -0.6],
      [0.95, -0.6],
      [-0.6, 0.95],
    ]);
    const covered = (conservative) => rows({ vertex, primitive: { conservative } });
    assert.deepEqual(await covered(undefined), ['0000', '0110', '0100', '0000']);
    assert.deepEqual(await covered('overestimate'), ['1111', '1111', '1110', '1100']);
    if (t.gpu.adapter.properties.primitiveUnderestimation)
      assert.deepEqual(await covered('underestimate'), ['0000', '0100', '0000', '0000']);
  });

  /** A point in the column of its index, with the value of its instance. */
  const POINTS = {
    size: [4, 1],
    primitive: { topology: 'point-list' },
    vertex: glsl(`layout(location = 0) flat out uint value;
      void main() { gl_Position = vec4(gl_VertexIndex / 2.0 - 0.75, 0, 0, 1); gl_PointSize = 1; value = gl_InstanceIndex; }`),
    fragment: fragmentOf('uint', 'value', 'layout(location = 0) flat in uint value;'),
  };

  it('reads 8-bit indices', async function () {
    const drawOn = (gpu) => (pass) => {
      pass.setIndexBuffer(t.own(gpu.createBuffer({ data: Uint8Array.of(2, 1, 3, 0) })), 'uint8', 1);
      pass.drawIndexed(2, 1, 0, 0, 7);
    };
    const image = plain.own(plain.gpu.createImage({ width: 4, height: 1, format: 'r8uint' }));
    const pipeline = await createPipeline(plain.gpu);
    await assert.rejects(drawInto(plain.gpu, { color: [{ image }] }, pipeline, drawOn(plain.gpu)), {
      name: 'UnsupportedError',
      message: /indexTypeUint8/,
    });
    needFeature(this, t.gpu, 'indexTypeUint8');
    assert.deepEqual(await rows(POINTS, drawOn(t.gpu)), ['0707']);
  });

  it('makes as many indirect draws as a buffer says', async function () {
    needFeature(this, t.gpu, 'drawIndirectCount');
    const direct = words(...range(4).flatMap((i) => [1, 1, i, i + 1]));
    const indexed = words(...range(4).flatMap((i) => [1, 1, i, 0, i + 1]));
    const buffer = words(2, 3, 100);
    const drawn = (...args) => rows(POINTS, (pass) => pass.drawIndirect(direct, ...args));
    assert.deepEqual(await drawn(0, buffer), ['1200']);
    assert.deepEqual(await drawn(16, { buffer, offset: 8 }), ['0234']);
    assert.deepEqual(await drawn(0, { buffer, offset: 8, max: 1 }), ['1000']);
    const afterCounted = await rows(POINTS, (pass) => {
      pass.drawIndirect(direct, 48, words(1));
      pass.drawIndirect(direct, 0, 3);
    });
    assert.deepEqual(afterCounted, ['1234']);
    const reversed = await rows(POINTS, (pass) => {
      pass.setIndexBuffer(words(3, 2, 1, 0), 'uint32');
      pass.drawIndexedIndirect(indexed, 0, { buffer, offset: 4 });
    });
    assert.deepEqual(reversed, ['0321']);
    const pipeline = await createPipeline(t.gpu, { vertex: FULL_SCREEN });
    const refused = (count) => () =>
      drawInto(t.gpu, { color: [{ image: strip('r8uint') }] }, pipeline, (pass) => pass.drawIndirect(direct, 0, count));
    await assertInvalid(refused({ buffer, max: 5 }), 'count.max');
    await assertInvalid(refused({ buffer, offset: 2 }), 'count.offset');
    await assertInvalid(refused({ buffer, offset: 12 }), 'count.offset');
  });
});
