// A discrete GPU runs light kernels in a few workgroups that take the tiles in turn. Here any adapter does.
import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { useValidatedDevice } from '../support/device.js';
import { assertMatchesReference, noise } from './support.js';

const weights = Array.from({ length: 20 }, (_, i) => (i + 1) / 210);
const STEPS = [
  ['blur', { sigma: 1 }],
  ['resize', { width: 500, height: 333, kernel: 'triangle' }],
  ['convolve', { width: 5, height: 4, weights }],
];

describe('paced kernels', function () {
  this.timeout(60_000);
  const t = useValidatedDevice();
  let compiled;
  before(() => {
    Object.defineProperty(t.gpu, 'adapter', { value: { ...t.gpu.adapter, type: 'discrete' } });
    compiled = mock.method(t.gpu, 'createComputePipeline').mock;
  });

  for (const step of STEPS) {
    it(`${step[0]} matches the reference, from one pixel to several turns`, async () => {
      for (const size of [
        [1, 1],
        [3, 1],
        [5, 700],
        [613, 431],
      ])
        await assertMatchesReference(t.gpu, noise(...size), [step]);
    });
  }

  it('were the ones that ran, for each of the three kernels', () => {
    const paced = compiled.calls.map(({ arguments: [{ shader }] }) => shader.defines).filter(({ PACED }) => PACED);
    for (const name of ['TAPS_ACROSS', 'COMPENSATED', 'WIDTH'])
      assert.ok(
        paced.some((defines) => name in defines),
        name,
      );
  });
});
