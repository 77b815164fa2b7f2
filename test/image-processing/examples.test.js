import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { tsImport } from 'tsx/esm/api';
import { useValidatedDevice } from '../support/device.js';

describe('the image-processing examples', () => {
  const t = useValidatedDevice({ allowLeaks: true });

  /** Runs one on a picture of `colourAt(x, y)`, and gives what it saved and what it printed. */
  async function run(name, width, height, colourAt) {
    const example = (await tsImport(`../../examples/${name}.ts`, import.meta.url)).default;
    const pixels = Array.from({ length: width * height }, (_, at) => colourAt(at % width, Math.floor(at / width)));
    const saved = {};
    const log = mock.method(console, 'log', () => {});
    try {
      await example.run({
        gpu: t.gpu,
        picture: async () => ({ width, height, format: 'rgba8unorm-srgb', data: Uint8Array.from(pixels.flat()) }),
        save: async (file, image) => (saved[file] = await image.read()),
      });
    } finally {
      log.mock.restore();
    }
    return { ...saved, printed: log.mock.calls.map((call) => call.arguments).join('\n') };
  }
  const pixel = ({ width, data }, x, y) => [...data.subarray(4 * (y * width + x), 4 * (y * width + x + 1))];

  it('motion recovers both known shifts exactly', async () => {
    const { printed } = await run('motion', 320, 240, (x, y) => [x, y, 90, 255]);
    const [, exact, all] = /(\d+) of the (\d+) blocks/.exec(printed).map(Number);
    assert.equal(exact, all);
    assert.ok(all > 150);
  });

  it('rescale keeps a colour beside transparency, and puts their edge in the middle', async () => {
    const { rescale } = await run('rescale', 400, 4, (x) => (x < 200 ? [200, 100, 50, 255] : [0, 0, 0, 0]));
    assert.deepEqual([rescale.width, rescale.height], [1600, 16]);
    for (const x of [0, 799, 800]) {
      assert.ok([200, 100, 50].every((value, c) => Math.abs(pixel(rescale, x, 8)[c] - value) <= 1));
    }
    assert.ok(Math.abs(pixel(rescale, 799, 8)[3] + pixel(rescale, 800, 8)[3] - 255) <= 10);
  });

  it('bloom spreads a light evenly, and fades with distance', async () => {
    const lit = (x, y) => Math.abs(x - 63.5) < 4 && Math.abs(y - 63.5) < 4;
    const { bloom } = await run('bloom', 128, 128, (x, y) => [...Array(3).fill(lit(x, y) ? 255 : 0), 255]);
    const red = (x, y) => pixel(bloom, x, y)[0];
    assert.ok(red(70, 64) > red(80, 64) && red(80, 64) > red(100, 64) && red(100, 64) > 0);
    assert.ok(Math.abs(red(75, 64) - red(52, 64)) <= 6 && Math.abs(red(75, 64) - red(64, 75)) <= 1);
  });
});
