import assert from 'node:assert/strict';
import { filter, findMotion } from 'scoria/filters';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { noise, paint, pixelAt } from './support.js';

/** The error of one block at one offset, for opaque pixels. */
function errorAt(first, second, [left, top, size], [dx, dy], power) {
  const clamp = (value, limit) => Math.min(Math.max(value, 0), limit - 1);
  let [sum, count] = [0, 0];
  for (let y = top; y < Math.min(top + size, first.height); y++) {
    for (let x = left; x < Math.min(left + size, first.width); x++, count++) {
      const other = pixelAt(second, clamp(x + dx, first.width), clamp(y + dy, first.height));
      pixelAt(first, x, y).forEach((value, c) => (sum += (Math.abs(value - other[c]) / 255) ** power));
    }
  }
  return sum / count;
}

describe('findMotion', function () {
  this.timeout(30_000);
  const t = useValidatedDevice();

  it('recovers a known shift exactly, between an image and a file', async () => {
    const scene = filter(t.gpu, noise(80, 80, { channels: 3 }));
    const first = await scene.crop({ x: 8, y: 8, width: 64, height: 48 }).toImage();
    const second = await scene.crop({ x: 3, y: 11, width: 64, height: 48 }).toBuffer();
    const { columns, rows, vectors, errors } = await findMotion(t.gpu, first, second, { range: 6 });
    assert.deepEqual([columns, rows], [4, 3]);
    assert.deepEqual([...vectors], Array(12).fill([5, -3]).flat());
    assert.ok(errors[5] < 1e-3 && errors[3] > 0.1, `${errors}`);
  });

  for (const [metric, power] of [
    ['sad', 1],
    ['ssd', 2],
  ]) {
    it(`finds the least ${metric} of unrelated pictures, in tiles`, async () => {
      const [first, second] = [1, 2].map((seed) => noise(23, 17, { channels: 3, seed }));
      const { columns, vectors, errors } = await findMotion(t.gpu, first, second, {
        blockSize: 5,
        range: 3,
        metric,
        stripBytes: 4096,
      });
      assert.equal(errors.length, 20);
      errors.forEach((error, i) => {
        const block = [(i % columns) * 5, Math.floor(i / columns) * 5, 5];
        const all = Array.from({ length: 49 }, (_, n) =>
          errorAt(first, second, block, [(n % 7) - 3, Math.floor(n / 7) - 3], power),
        );
        assert.ok(Math.abs(error - Math.min(...all)) < 1e-5);
        assert.ok(Math.abs(error - errorAt(first, second, block, vectors.subarray(i * 2), power)) < 1e-5);
      });
    });
  }

  it('finds no motion in a flat picture, and refuses pictures of two sizes', async () => {
    const flat = paint(20, 20, () => [9, 9, 9]);
    assert.deepEqual(new Set((await findMotion(t.gpu, flat, flat, { range: 2 })).vectors), new Set([0]));
    await assertInvalid(() => findMotion(t.gpu, flat, noise(20, 21)), 'second', { message: /20x21.*20x20/ });
  });
});
