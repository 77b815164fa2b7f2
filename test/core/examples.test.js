import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { tsImport } from 'tsx/esm/api';
import { expectPixel } from 'scoria/testing';
import { useValidatedDevice } from '../support/device.js';

describe('the examples of the core', () => {
  // An example leaves its resources to be freed with the device.
  const t = useValidatedDevice({ allowLeaks: true });

  async function run(name) {
    const example = (await tsImport(`../../examples/${name}.ts`, import.meta.url)).default;
    const log = mock.method(console, 'log', () => {});
    let saved;
    await example
      .run({ gpu: t.gpu, save: async (_, image) => (saved = await image.read()) })
      .finally(() => log.mock.restore());
    return saved;
  }

  it("shadows has a sky, and a floor that is warm in the sun and cool in a column's shadow", async () => {
    const frame = await run('shadows');
    const colorAt = (x, y) => frame.data.subarray((y * frame.width + x) * 4);
    await expectPixel(frame, [5, 5], [206, 215, 229, 255], { tolerance: 1 });
    const [lit, shaded] = [colorAt(620, 700), colorAt(620, 630)];
    assert.ok(lit[0] > 170 && lit[0] > lit[2] && shaded[0] < 120 && shaded[0] < shaded[2]);
  });

  it('fractal runs from the first colour of its palette, far outside the set, to the last, inside it', async () => {
    const picture = await run('fractal');
    await expectPixel(picture, [0, 719], [11, 15, 34, 255], { tolerance: 8 });
    await expectPixel(picture, [1270, 360], [81, 0, 43, 255], { tolerance: 8 });
  });
});
