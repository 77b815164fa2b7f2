import assert from 'node:assert/strict';
import { tsImport } from 'tsx/esm/api';
import { Dice } from '../fuzz/support.js';
import { assertInvalid, useDeviceWith } from '../support/device.js';
import { needFeature, skipUnless } from '../support/skip.js';
import { glsl, productOf, typeOf } from './shaders.js';

/** For whole numbers up to 2,048, which are exact. */
function halfOf(value) {
  if (value === 0) return 0;
  const exponent = Math.floor(Math.log2(Math.abs(value)));
  return (value < 0 ? 0x8000 : 0) | ((exponent + 15) << 10) | ((Math.abs(value) / 2 ** exponent - 1) * 1024);
}

const ENCODERS = {
  float16: (values) => Uint16Array.from(values, halfOf),
  float32: (values) => Float32Array.from(values),
  int8: (values) => Int8Array.from(values),
  uint8: (values) => Uint8Array.from(values),
  int32: (values) => Int32Array.from(values),
  uint32: (values) => Uint32Array.from(values),
};

function multiply(a, b, m, n, k) {
  const product = new Array(m * n).fill(0);
  for (let row = 0; row < m; row++)
    for (let i = 0; i < k; i++)
      for (let column = 0; column < n; column++) product[row * n + column] += a[row * k + i] * b[i * n + column];
  return product;
}

for (const feature of ['cooperativeMatrix', 'cooperativeMatrixPerElementOperations']) {
  describe(`cooperative matrices, with ${feature}`, () => {
    const t = useDeviceWith(feature);
    const dice = new Dice(1);
    const numbers = (length, least) => Array.from({ length }, () => dice.below(4) + least);
    const buffer = (type, values) => t.own(t.gpu.createBuffer({ data: ENCODERS[type](values) }));
    const floatShape = () =>
      t.gpu.matrixShapes.find(({ a, c, flexible }) => a === 'float16' && c === 'float32' && !flexible);
    const compile = (source, threads = t.gpu.adapter.properties.subgroupSize) =>
      t.gpu.createComputePipeline({ shader: { source, defines: { THREADS: threads } } });
    beforeEach(function () {
      needFeature(this, t.gpu, feature);
    });

    it("multiply in each of the adapter's shapes", async () => {
      const isFlexible = feature !== 'cooperativeMatrix';
      const shapes = t.gpu.matrixShapes.filter(({ a, flexible }) => a in ENCODERS && flexible === isFlexible);
      assert.ok(shapes.length > 0);
      for (const own of shapes) {
        const shape = isFlexible ? { ...own, m: own.m * 2, k: own.k * 3 } : own;
        const { m, n, k } = shape;
        const least = shape.a.startsWith('u') ? 0 : -2;
        const [a, b] = [numbers(m * k, least), numbers(k * n, least)];
        const expected = ENCODERS[shape.result](multiply(a, b, m, n, k).map((sum) => sum + 1));
        const bind = {
          A: buffer(shape.a, a),
          B: buffer(shape.b, b),
          C: t.own(t.gpu.createBuffer({ size: expected.byteLength })),
        };
        const kernel = await compile(productOf(shape), shape.workgroupInvocations);
        await t.gpu.submit((cmd) => cmd.dispatch(kernel, { groups: 1, bind }));
        assert.deepEqual(await bind.C.read({ into: expected.map(() => 0) }), expected, JSON.stringify(shape));
      }
    });

    it("give the examples' product", async () => {
      const { createMatrixProduct } = await tsImport('../../examples/support/matrix-product.ts', import.meta.url);
      const side = 256;
      const [a, b] = [numbers(side * side, -1), numbers(side * side, -2)];
      const bind = {
        A: buffer('float16', a),
        B: buffer('float16', b),
        C: t.own(t.gpu.createBuffer({ size: side * side * 2 })),
      };
      const product = await createMatrixProduct(t.gpu, side);
      await t.gpu.submit((cmd) => {
        product.record(cmd, bind);
        product.record(cmd, bind);
      });
      const expected = ENCODERS.float16(multiply(a, b, side, side, side));
      assert.deepEqual(await bind.C.read({ into: new Uint16Array(side * side) }), expected);
    });

    it('clamp an element index, and keep loads and stores inside a buffer where the adapter can', async () => {
      const { m, n } = floatShape();
      const type = typeOf('float32', m, n, 'Accumulator');
      const strays = 'coopMatLoad(matrix, c, wild, wild, 0); coopMatStore(matrix, c, wild, wild, 0);';
      const kernel = await compile(
        glsl(`layout(binding = 0) buffer C { float c[]; }; layout(push_constant) uniform Push { uint wild; };
        void main() {
          ${type} matrix;
          ${t.gpu.features.has('cooperativeMatrixRobustBufferAccess') ? strays : ''}
          matrix = ${type}(0);
          matrix[wild] = 7;
          c[0] = matrix[matrix.length() - 1];
        }`),
      );
      const C = buffer('float32', [0, 0, 0, 0]);
      await t.gpu.submit((cmd) => cmd.dispatch(kernel, { groups: 1, bind: { C }, push: { wild: 0x100_0000 } }));
      assert.equal((await C.read({ into: new Float32Array(4) }))[0], 7);
    });

    it('are refused in a shape that the adapter lacks, and in part of a subgroup', async () => {
      const shape = floatShape();
      const lacking = { name: 'UnsupportedError', remedy: /matrixShapes/ };
      await assert.rejects(compile(productOf({ ...shape, m: 5 })), { ...lacking, message: /5x\d+ float16/ });
      await assert.rejects(compile(productOf({ ...shape, b: 'float32' })), lacking);
      await assertInvalid(() => compile(productOf(shape), 3), 'shader', { vuid: '08987' });
    });

    if (feature === 'cooperativeMatrix') return;

    it('run the per-element and reduction callbacks of GL_NV_cooperative_matrix2', async function () {
      skipUnless(this, t.gpu.features.has('cooperativeMatrixReductions'), 'the adapter lacks reductions');
      const { m, n } = floatShape();
      const type = typeOf('float32', m, n, 'Accumulator');
      const kernel = await compile(
        glsl(`#extension GL_NV_cooperative_matrix2 : require
        layout(binding = 0) buffer C { float c[]; };
        float weigh(const in uint row, const in uint column, const in float value) { return value * row + column; }
        float add(const in float a, const in float b) { return a + b; }
        void main() {
          ${type} matrix = ${type}(2), sums;
          coopMatPerElementNV(matrix, matrix, weigh);
          coopMatReduceNV(sums, matrix, gl_CooperativeMatrixReduceRowNV, add);
          coopMatStore(sums, c, 0, ${n}, 0);
        }`),
      );
      const expected = Float32Array.from({ length: m * n }, (_, i) => 2 * Math.floor(i / n) * n + (n * (n - 1)) / 2);
      const C = t.own(t.gpu.createBuffer({ size: expected.byteLength }));
      await t.gpu.submit((cmd) => cmd.dispatch(kernel, { groups: 1, bind: { C } }));
      assert.deepEqual(await C.read({ into: new Float32Array(m * n) }), expected);
    });
  });
}

describe('a device that has not asked for cooperative matrices', () => {
  const t = useDeviceWith();

  it('has no shapes, and says what to ask for', async () => {
    assert.deepEqual(t.gpu.matrixShapes, []);
    const shape = { m: 16, n: 16, k: 16, a: 'float16', b: 'float16', result: 'float32' };
    await assert.rejects(
      t.gpu.createComputePipeline({ shader: { source: productOf(shape), defines: { THREADS: 64 } } }),
      {
        name: 'UnsupportedError',
        remedy: t.gpu.adapter.features.has('cooperativeMatrix') ? /features: \['cooperativeMatrix'\]/ : /lacks it/,
      },
    );
  });

  it('still gives each size of subgroup that it has, and refuses the rest', async function () {
    needFeature(this, t.gpu, 'subgroupSizeControl');
    const { minSubgroupSize, maxSubgroupSize } = t.gpu.adapter.properties;
    const shader = `#version 460
      #extension GL_KHR_shader_subgroup_arithmetic : require
      layout(local_size_x = 128) in;
      layout(binding = 0) buffer Sizes { uint sizes[]; };
      void main() { sizes[gl_LocalInvocationIndex] = subgroupAdd(1u) * 1000 + gl_SubgroupSize; }`;
    const create = (subgroupSize) => t.gpu.createComputePipeline({ shader, subgroupSize });
    for (let size = minSubgroupSize; size <= maxSubgroupSize; size *= 2) {
      const [kernel, Sizes] = [await create(size), t.own(t.gpu.createBuffer({ size: 512 }))];
      await t.gpu.submit((cmd) => cmd.dispatch(kernel, { groups: 1, bind: { Sizes } }));
      assert.deepEqual(new Set(await Sizes.read({ into: new Uint32Array(128) })), new Set([size * 1001]));
    }
    await assert.rejects(create(minSubgroupSize / 2), { name: 'UnsupportedError' });
    await assertInvalid(() => create(24), 'subgroupSize');
  });
});
