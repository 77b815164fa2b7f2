// No driver here both has weight sampling and gives pixels, so the emulated instruction stands in for an Adreno's.
import assert from 'node:assert/strict';
import { useValidatedDevice } from '../support/device.js';
import { reference } from './reference.js';
import { assertClose, assertMatchesReference, chainOf, noise, paint } from './support.js';

const BLUR = [['blur', { sigma: 3 }]];

/** Returns a count of the weight views that are made. `change` alters their options. */
function poseAsAdreno(gpu, change = {}) {
  const made = { views: 0 };
  const { imageProcessing } = gpu;
  const createWeightView = gpu.createWeightView.bind(gpu);
  Object.defineProperties(gpu, {
    imageProcessing: { value: { ...imageProcessing, features: { textureSampleWeighted: 'qcom' } } },
    createWeightView: { value: (options) => ++made.views && createWeightView({ ...options, ...change }) },
  });
  return made;
}

describe('filters on hardware that samples weights', function () {
  this.timeout(60_000);

  describe('correctly', () => {
    const t = useValidatedDevice({ imageProcessing: 'emulated' });
    let made;
    before(async () => {
      made = poseAsAdreno(t.gpu);
      await chainOf(t.gpu, noise(4, 4), [['boxBlur', { radius: 1 }]]).toPixels();
    });

    it('use it, in tiles too, to within a level', async () => {
      const pixels = noise(70, 45, { channels: 3 });
      const kernel = ['convolve', { width: 2, height: 3, weights: [0.1, 0, 0.3, 0.05, 0.4, 0.2] }];
      for (const chain of [BLUR, [['crop', { x: 3, y: 4, width: 50, height: 30 }], kernel]]) {
        const before = made.views;
        assertClose(
          await chainOf(t.gpu, pixels, chain, { stripBytes: 20_000 }).toPixels(),
          reference(pixels, chain),
          1,
        );
        assert.ok(made.views > before);
      }
      const flat = paint(9, 9, () => [254, 1, 130, 4]);
      assertClose(await chainOf(t.gpu, flat, BLUR).toPixels(), flat, 0);
      assert.deepEqual(t.gpu.liveObjects(), []);
    });

    it('keep to the compute kernels where halves would lose accuracy', async () => {
      const before = made.views;
      await assertMatchesReference(t.gpu, noise(20, 20), [['sharpen', { sigma: 1, amount: 2 }]]);
      await assertMatchesReference(t.gpu, noise(20, 20), [
        ['blur', { sigma: 1.1 }],
        ['blur', { sigma: 1.2 }],
      ]);
      await assertMatchesReference(t.gpu, noise(20, 20), [['blur', { sigma: 11 }]]);
      await assertMatchesReference(t.gpu, noise(20, 20, { Type: Uint16Array }), [['blur', { sigma: 1.3 }]]);
      assert.equal(made.views, before);
    });
  });

  describe('wrongly', () => {
    const t = useValidatedDevice({ imageProcessing: 'emulated' });

    it('find that out before the first result, and keep to the compute kernels', async () => {
      const made = poseAsAdreno(t.gpu, { filterCenter: { x: 0, y: 0 } });
      await assertMatchesReference(t.gpu, noise(30, 30), BLUR);
      assert.ok(made.views > 0);
    });
  });
});
