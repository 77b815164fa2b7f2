import assert from 'node:assert/strict';
import { openDevice } from 'scoria';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { testRules } from './rules.js';
import { ONE_TAP } from './support.js';

describe('the rules of image processing', () => {
  const t = useValidatedDevice({ allowLeaks: true, phaseRule: 'specification' });
  testRules(t);

  it('refuses phases that were laid out for another rule', async () => {
    const options = { ...ONE_TAP, numPhases: 4, weights: [1, 1, 1, 1], phaseRule: 'adreno-735' };
    await assertInvalid(() => t.gpu.createWeightView(options), 'phaseRule', { message: /kernel builders/ });
    t.gpu.createWeightView({ ...options, numPhases: 1, weights: [1] });
  });

  it("reports an Adreno's limits, and refuses a path that the adapter lacks", async () => {
    const { maxWeightFilterPhases, maxWeightFilterDimension } = t.gpu.imageProcessing;
    assert.deepEqual([maxWeightFilterPhases, maxWeightFilterDimension], [1024, { width: 64, height: 64 }]);
    await assertInvalid(() => openDevice({ imageProcessing: 'native' }), 'imageProcessing');
    await assertInvalid(() => openDevice({ imageProcessing: 'qcom', phaseRule: 'specification' }), 'phaseRule');
    const forced = await openDevice({ imageProcessing: 'qcom' }).then(
      (gpu) => gpu.dispose().then(() => gpu.imageProcessing.path),
      (error) => error.name,
    );
    assert.equal(forced, t.gpu.imageProcessing.path === 'qcom' ? 'qcom' : 'UnsupportedError');
  });
});
