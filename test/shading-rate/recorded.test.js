// Every path against what an H100 did on NVIDIA's own extension.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { useValidatedDevice } from '../support/device.js';
import { skipUnless } from '../support/skip.js';
import { compareDepths, compareScenes, isClipped } from './support/compare.js';
import { drawScene } from './support/draw-scene.js';
import { measureOrder, RECORDED_ORDERS } from './support/orders.js';
import { decodeRecording, SCENE_FOLDER } from './support/recording.js';
import { hasSampleCount } from './support/samples.js';
import { CHANNELS } from './support/scene-shaders.js';

const MOVED_SAMPLES = 4;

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

  it("draws a palette for each viewport with no mask, which khr builds from the hardware's smaller fragments", () =>
    t.eachPath('shadingRate', async (gpu) => {
      const { scene, channels } = decodeRecording(readFileSync(join(SCENE_FOLDER, 'palette-per-viewport.br')));
      scene.features = scene.features.filter((name) => name !== 'MASK_IN');
      channels[CHANNELS.indexOf('mask')].fill(0);
      assert.deepEqual(compareScenes(scene, channels, await drawScene(gpu, scene)), {});
    }));

  for (const file of readdirSync(SCENE_FOLDER)) {
    it(`draws the scene ${file.replace('.br', '')}`, async function () {
      const { scene, channels } = decodeRecording(readFileSync(join(SCENE_FOLDER, file)));
      needSamples(this, scene.samples);
      assert.ok(channels.at(-1).filter((depth) => depth < 1).length > 100, 'the scene shows something');
      const withNoRate = await drawScene(t.gpu, { ...scene, hasNoRate: true });
      await t.eachPath('shadingRate', async (gpu, path) => {
        const drawn = await drawScene(gpu, scene);
        const isExact = path === 'nv' || (path === 'khr' && /NVIDIA/.test(gpu.adapter.driver));
        const { coverage, mask, ...others } = compareScenes(scene, channels, drawn, !isExact);
        assert.deepEqual(others, {});
        // Each driver's clipper puts the new edges a subpixel or so apart.
        const allowed = !isExact && isClipped(scene) ? MOVED_SAMPLES : 0;
        assert.ok((coverage?.count ?? 0) + (mask?.count ?? 0) <= allowed, JSON.stringify({ coverage, mask }));
        // A depth that is written follows the fragment's size, and ids that are added up name no one primitive.
        if (scene.features.includes('DEPTH_OUT') || scene.adds) return;
        const { compared, different } = compareDepths(withNoRate, drawn);
        assert.ok(
          compared > 50 && different === 0,
          `${different} of ${compared} depths differ from those with no rate`,
        );
      });
    });
  }
});
