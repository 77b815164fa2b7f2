// Every path against what an H100 did on NVIDIA's own extension.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { useValidatedDevice } from '../support/device.js';
import { skipUnless } from '../support/skip.js';
import { compareScenes } from './support/compare.js';
import { drawScene } from './support/draw-scene.js';
import { measureOrder, RECORDED_ORDERS } from './support/orders.js';
import { decodeRecording, SCENE_FOLDER } from './support/recording.js';
import { hasSampleCount } from './support/samples.js';

describe('shading rates, as recorded on an H100', () => {
  const t = useValidatedDevice();
  const needSamples = (test, samples) =>
    skipUnless(test, hasSampleCount(t.gpu, samples), `the adapter lacks ${samples} samples`);

  for (const samples of [1, 2, 4, 8]) {
    const entries = RECORDED_ORDERS.filter((entry) => entry.samples === samples);
    it(`gives the ${entries.length} orders at ${samples} samples`, async function () {
      needSamples(this, samples);
      await t.eachPath('shadingRate', async (gpu) => {
        const measured = await Promise.all(
          entries.map(async (entry) => ({ ...entry, ...(await measureOrder(gpu, entry)) })),
        );
        assert.deepEqual(measured, entries);
      });
    });
  }

  for (const file of readdirSync(SCENE_FOLDER)) {
    it(`draws the scene ${file.replace('.br', '')}`, async function () {
      const { scene, channels } = decodeRecording(readFileSync(join(SCENE_FOLDER, file)));
      needSamples(this, scene.samples);
      assert.ok(channels.at(-1).filter((depth) => depth < 1).length > 100, 'the scene shows something');
      await t.eachPath('shadingRate', async (gpu) =>
        assert.deepEqual(compareScenes(scene, channels, await drawScene(gpu, scene)), {}),
      );
    });
  }
});
