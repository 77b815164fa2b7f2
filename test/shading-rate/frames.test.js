// A rate changes neither the samples that a frame covers nor their depths. For a longer search, set
// SCORIA_FRAMES to a count, or to `<count>,<first seed>`.
import assert from 'node:assert/strict';
import { useValidatedDevice } from '../support/device.js';
import { drawFrame, makeFrame } from './support/random-frames.js';
import { hasSampleCount } from './support/samples.js';

const [COUNT, FIRST = 0] = (process.env.SCORIA_FRAMES ?? '24').split(',').map(Number);

describe('random frames with shading rates', () => {
  const t = useValidatedDevice();
  const seen = { drawn: 0, coarse: 0 };

  for (let seed = FIRST; seed < FIRST + COUNT; seed++) {
    it(`has the coverage and the depths of the same frame with none: seed ${seed}`, async () => {
      const frame = makeFrame(
        seed,
        [2, 4, 8].filter((samples) => hasSampleCount(t.gpu, samples)),
      );
      await t.eachPath('shadingRate', async (gpu) => {
        const [plain, rated] = await Promise.all([false, true].map((withRates) => drawFrame(gpu, frame, withRates)));
        const wrong = { coverage: 0, depth: 0 };
        plain.forEach(([color, depth], pose) => {
          const [ratedColor, ratedDepth] = rated[pose];
          for (let i = 0; i < color.length; i += 4) {
            if (color[i] !== ratedColor[i] || color[i + 1] !== ratedColor[i + 1]) wrong.coverage++;
            if (!Object.is(depth[i], ratedDepth[i])) wrong.depth++;
            if (color[i] > 0) seen.drawn++;
            if (ratedColor[i + 2] > 0) seen.coarse++;
          }
        });
        const objects = frame.objects.map((object) => ({ ...object, positions: undefined, indices: !!object.indices }));
        assert.deepEqual(wrong, { coverage: 0, depth: 0 }, JSON.stringify({ ...wrong, ...frame.target, objects }));
      });
    });
  }

  after(() => assert.ok(seen.coarse > seen.drawn / 4, `only ${seen.coarse} of ${seen.drawn} samples were coarse`));
});
