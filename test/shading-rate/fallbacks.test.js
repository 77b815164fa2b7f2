// What 'khr' does on weaker hardware. A real adapter stands in for it, with two of its properties patched to false.
import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { openDevice } from 'scoria';
import { useValidatedDevice } from '../support/device.js';
import { skipUnless } from '../support/skip.js';
import { drawCombined } from './support/combined-rates.js';
import { createFrame, createPipeline, createRates, drawWith, ratesIn } from './support/frames.js';
import { COMBINERS } from './support/scenes.js';

const LACKING = { layeredShadingRateAttachments: false, fragmentShadingRateNonTrivialCombinerOps: false };

describe("the 'khr' path with no layered attachments and no combiners", () => {
  const t = useValidatedDevice();
  let gpu;
  beforeEach(async function () {
    skipUnless(this, t.gpu.adapter.features.has('attachmentFragmentShadingRate'), "the adapter lacks the 'khr' path");
    const { freeze } = Object;
    const patch = mock.method(Object, 'freeze', (object) =>
      freeze(object?.maxFragmentSize ? { ...object, ...LACKING } : object),
    );
    gpu = t.own(await openDevice({ shadingRate: 'khr' }).finally(() => patch.mock.restore()));
    assert.equal(gpu.adapter.properties.layeredShadingRateAttachments, false);
  });

  it("builds each view's fragments from blocks that fit both", async () => {
    const palette = ['1x1', '2x1', '1x2', '4x2', '2x4', '4x4', 'none'];
    const pairs = palette.flatMap((_, left) => palette.map((_, right) => [left, right]));
    const eyes = [0, 1].map((eye) => pairs.map((pair) => pair[eye]));
    const pipeline = await createPipeline(gpu, { palette }, { views: 2 });
    const image = createFrame(gpu, 16 * pairs.length, 16, { layers: 2 });
    const options = { views: 2, color: [{ image, clear: [0, 0, 0, 0] }], shadingRateImage: createRates(gpu, eyes) };
    await gpu.submit((cmd) => cmd.render(options, drawWith(pipeline)));
    assert.equal(pipeline.shadingRatePath, 'emulated');
    for (const [layer, indices] of eyes.entries()) {
      assert.deepEqual(
        await ratesIn(image, { layer }),
        indices.map((index) => palette[index]),
      );
    }
  });

  it("builds a primitive's fragments from the palette's blocks", async () => {
    for (const primitive of COMBINERS.filter((name) => name !== 'replace')) {
      for (const samples of [1, 4]) {
        const { rows } = await drawCombined(t.gpu, primitive, samples);
        assert.deepEqual(await drawCombined(gpu, primitive, samples), { rows, path: 'emulated' });
      }
    }
  });
});
