// A rate changes neither the samples that a frame covers nor their depths, and views change nothing but the layer.
// For a longer search, set SCORIA_FRAMES to a count, or to `<count>,<first seed>`.
import assert from 'node:assert/strict';
import { useValidatedDevice } from '../support/device.js';
import { needViews } from '../support/skip.js';
import { drawFrame, fitFrame, makeFrame, viewOf } from './support/random-frames.js';
import { hasSampleCount } from './support/samples.js';

const [COUNT, FIRST = 0] = (process.env.SCORIA_FRAMES ?? '24').split(',').map(Number);

describe('random frames with shading rates', () => {
  const t = useValidatedDevice();
  const sampleCounts = () => [2, 4, 8].filter((samples) => hasSampleCount(t.gpu, samples));
  const frameOf = (seed, views) => fitFrame(t.gpu.adapter, makeFrame(seed, sampleCounts(), views));
  const seen = { drawn: 0, coarse: 0 };

  for (let seed = FIRST; seed < FIRST + COUNT; seed++) {
    it(`has the coverage and the depths of the same frame with none: seed ${seed}`, async function () {
      const frame = frameOf(seed);
      if (frame.views) needViews(this, t.gpu);
      let onFirstPath;
      await t.eachPath('shadingRate', async (gpu) => {
        const [plain, rated] = await Promise.all([false, true].map((withRates) => drawFrame(gpu, frame, withRates)));
        onFirstPath ??= rated;
        const wrong = { coverage: 0, depth: 0, size: 0 };
        plain.forEach(([color, depth], pose) => {
          const [ratedColor, ratedDepth] = rated[pose];
          for (let i = 0; i < color.length; i += 4) {
            if (color[i] !== ratedColor[i] || color[i + 1] !== ratedColor[i + 1]) wrong.coverage++;
            if (!Object.is(depth[i], ratedDepth[i])) wrong.depth++;
            if (ratedColor[i + 2] !== onFirstPath[pose][0][i + 2]) wrong.size++;
            if (color[i] > 0) seen.drawn++;
            if (ratedColor[i + 2] > 0) seen.coarse++;
          }
        });
        const objects = frame.objects.map((object) => ({ ...object, positions: undefined, indices: !!object.indices }));
        assert.deepEqual(
          wrong,
          { coverage: 0, depth: 0, size: 0 },
          JSON.stringify({ ...wrong, ...frame.target, objects }),
        );
      });
    });
  }

  for (let seed = FIRST; seed < FIRST + COUNT / 4; seed++) {
    it(`gives each view the bytes of a frame of its own: seed ${seed}`, async function () {
      needViews(this, t.gpu);
      const frame = frameOf(seed, 2 + Number(seed % 3 === 2));
      const singles = Array.from({ length: frame.views }, (_, view) => viewOf(frame, view));
      await t.eachPath('shadingRate', async (gpu) => {
        const [together, ...apart] = await Promise.all([frame, ...singles].map((each) => drawFrame(gpu, each, true)));
        const wrong = together.flatMap((images, pose) =>
          images.map((values, image) => {
            const wanted = apart.flatMap((poses) => [...poses[pose][image]]);
            return wanted.filter((value, i) => !Object.is(value, values[i])).length;
          }),
        );
        assert.deepEqual(wrong, Array(frame.poses.length * 2).fill(0));
      });
    });
  }

  after(() => assert.ok(seen.coarse > seen.drawn / 4, `only ${seen.coarse} of ${seen.drawn} samples were coarse`));
});
