// These drivers check and compile everything, but run nothing.
import assert from 'node:assert/strict';
import { useDeviceWith } from '../support/device.js';
import { productOf } from './shaders.js';

describe('cooperative matrices and subgroup sizes on a driver with no GPU', () => {
  const t = useDeviceWith('cooperativeMatrix');

  it('compile in each shape, or are refused', async () => {
    const { gpu } = t;
    const defines = { THREADS: gpu.adapter.properties.subgroupSize };
    const compile = (shape) => gpu.createComputePipeline({ shader: { source: productOf(shape), defines } });
    const shapes = gpu.matrixShapes.filter(({ a }) => /^(float|u?int)\d+$/.test(a));
    assert.equal(shapes.length > 0, gpu.adapter.features.has('cooperativeMatrix'));
    for (const shape of shapes) await compile(shape);
    await assert.rejects(compile({ m: 3, n: 3, k: 3, a: 'float16', b: 'float16', result: 'float32' }), {
      name: 'UnsupportedError',
    });
  });

  it('compile with the least and the greatest subgroups', async () => {
    const { minSubgroupSize, maxSubgroupSize } = t.gpu.adapter.properties;
    const shader = '#version 460\nlayout(local_size_x = 128) in; void main() {}';
    for (const subgroupSize of [minSubgroupSize, maxSubgroupSize])
      assert.deepEqual((await t.gpu.createComputePipeline({ shader, subgroupSize })).workgroupSize, [128, 1, 1]);
  });
});
