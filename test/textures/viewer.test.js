import assert from 'node:assert/strict';
import { join } from 'node:path';
import { mock } from 'node:test';
import { fileURLToPath } from 'node:url';
import { NodeIO } from '@gltf-transform/core';
import { register } from 'tsx/esm/api';
import { assertExit, runNode } from '../support/child.js';
import { useValidatedDevice } from '../support/device.js';
import { useFolder } from '../support/folder.js';
import { needViews } from '../support/skip.js';

const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

describe('the model viewer', () => {
  const t = useValidatedDevice();
  const folder = useFolder();

  it('has typed modules that are up to date', async () => {
    assertExit(await runNode([fromRoot('dist/cli/main.js'), 'types', '--check', fromRoot('examples/viewer')]));
  });

  it('draws a .glb for two eyes, with its textures and its cut-outs', async function () {
    needViews(this, t.gpu);
    // tsImport would give the example a copy of scoria of its own, which refuses this suite's device.
    t.own({ dispose: register() });
    const { default: viewer } = await import('../../examples/viewer.ts');
    const { sampleModel } = await import('../../examples/viewer/sample-model.ts');
    const model = join(folder.path, 'model.glb');
    await new NodeIO().write(model, await sampleModel());
    const saved = {};
    const log = mock.method(console, 'log', () => {});
    const save = async (name, image) => (saved[name] = await image.read());
    await viewer.run({ gpu: t.gpu, model, save }).finally(() => log.mock.restore());

    const { width, height, data } = saved.viewer;
    const side = width / 2;
    /** The x of each of an eye's pixels that passes a test, in the rows of the cage. */
    function columnsOf(eye, passes) {
      const found = [];
      for (let y = 0; y < height / 2; y++) {
        for (let x = 0; x < side; x++) {
          const at = 4 * (y * width + eye * side + x);
          if (passes(data[at], data[at + 1], data[at + 2])) found.push(x);
        }
      }
      return found;
    }
    const mean = (values) => values.reduce((a, b) => a + b) / values.length;
    const cages = [0, 1].map((eye) => columnsOf(eye, (r, g) => r > 1.6 * g));
    const balls = [0, 1].map((eye) => columnsOf(eye, (r, g, b) => r < 1.3 * g && g > 1.15 * b));
    for (const pixels of [...cages, ...balls]) assert.ok(pixels.length > 2000, `${pixels.length} pixels`);
    assert.ok(mean(cages[0]) > side / 2 + 10 && mean(cages[1]) < side / 2 - 10, 'the left eye sees it to the right');
    assert.notDeepEqual(saved['viewer-rates'].data.subarray(0, 4), data.subarray(0, 4));
  });
});
