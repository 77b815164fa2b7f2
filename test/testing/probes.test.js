import assert from 'node:assert/strict';
import { expectPixel, expectRegion, useDevice } from 'scoria/testing';
import { assertInvalid } from '../support/device.js';

const fails = (promise, message) => assert.rejects(promise, { name: 'AssertionError', message });
const gradient = (x, y) => [x * 10, y * 10, 7, 255];
const data = Uint8Array.from({ length: 4 * 3 * 4 }, (_, i) => gradient((i >> 2) % 4, i >> 4)[i % 4]);

describe('probes', () => {
  const t = useDevice();
  const pictures = {
    'an image': () => t.gpu.createImage({ width: 4, height: 3, format: 'rgba8unorm', data }),
    'a BGRA image': () => {
      const swapped = data.map((_, i) => data[i % 2 ? i : i ^ 2]);
      return t.gpu.createImage({ width: 4, height: 3, format: 'bgra8unorm', data: swapped });
    },
    pixels: () => ({ width: 4, height: 3, format: 'rgba8unorm-srgb', data }),
    ImageData: () => ({ width: 4, height: 3, data: Uint8ClampedArray.from(data) }),
  };

  for (const [kind, create] of Object.entries(pictures)) {
    it(`say where and by how much ${kind} is off`, async () => {
      const picture = create();
      await expectPixel(picture, [3, 1], [30, 10, 7, 255]);
      await expectPixel(picture, [3, 1], [32, 10, 5, 255], { tolerance: 2 });
      await fails(
        expectPixel(picture, [3, 1], [30, 13, 7, 255], { tolerance: 2 }),
        'Pixel (3, 1) is [30, 10, 7, 255], expected [30, 13, 7, 255]: off by 3 (tolerance 2)',
      );
      await expectRegion(picture, {}, gradient);
      const area = { x: 1, y: 1, width: 3 };
      await expectRegion(picture, area, [10, 10, 7, 255], { tolerance: 10, maxDifferingPixels: 2 });
      await fails(
        expectRegion(picture, area, [10, 10, 7, 255], { tolerance: 10, maxDifferingPixels: 1 }),
        '2 of 6 pixels differ by more than 10 (1 allowed), within x 3 to 3, y 1 to 2. ' +
          'The worst: (3, 1) is [30, 10, 7, 255], expected [10, 10, 7, 255]: off by 20',
      );
    });
  }

  it('take floats and integers in their own units, and no tolerance hides a NaN', async () => {
    const floats = t.gpu.createImage({ width: 2, height: 1, format: 'r32float', data: Float32Array.of(0.1, NaN) });
    await expectPixel(floats, [0, 0], 0.1);
    await expectPixel(floats, [1, 0], NaN);
    await fails(expectPixel(floats, [1, 0], 0, { tolerance: 1e30 }), /is \[NaN\], expected \[0\]/);
    await fails(expectPixel(floats, [0, 0], NaN), /off by Infinity/);
    const words = { width: 1, height: 1, format: 'rg32uint', data: Uint32Array.of(2 ** 32 - 1, 5) };
    await expectPixel(words, [0, 0], [2 ** 32 - 1, 5]);
    await fails(expectPixel(words, [0, 0], [2 ** 32 - 2, 5]), /off by 1/);
  });

  it("show the test's line", async () => {
    const picture = pictures['an image']();
    const error = await (async () => {
      await expectPixel(picture, [0, 0], [9, 9, 9, 9]);
    })().catch((caught) => caught);
    assert.match(error.stack, /probes\.test\.js/);
  });

  it('check the layer or the slice that is named, of an image or of its pixels', async () => {
    const data = Uint8Array.of(1, 2, 3, 4, 5, 6);
    for (const shape of [{ layers: 3 }, { dimension: '3d', depth: 3 }]) {
      const image = t.gpu.createImage({ width: 2, height: 1, ...shape, format: 'r8unorm', data });
      for (const picture of [image, await image.read()]) {
        await expectPixel(picture, [1, 0], 2, { layer: 0 });
        await expectRegion(picture, {}, (x) => 5 + x, { layer: 2 });
        await assert.rejects(expectPixel(picture, [1, 0], 2, { layer: 1 }), /Layer 1: Pixel \(1, 0\) is \[4\]/);
        await assertInvalid(() => expectPixel(picture, [0, 0], 0, { layer: 3 }), 'layer');
      }
    }
  });

  it('refuse what could only pass by checking nothing', async () => {
    const picture = pictures.pixels();
    await assertInvalid(() => expectPixel(picture, [4, 0], [0, 0, 0, 0]), 'position[0]');
    await assertInvalid(() => expectPixel(picture, [0, 0], [0, 0, 7]), 'color');
    await assertInvalid(() => expectPixel(picture, [0, 0], [0, 0, 7, 255], { tolerence: 1 }), 'tolerence');
    await assertInvalid(() => expectPixel(picture, [0, 0], [0, 0, 7, 255], { tolerance: NaN }), 'tolerance');
    await assertInvalid(() => expectRegion(picture, { width: 0 }, gradient), 'area.width');
    await assertInvalid(() => expectRegion(picture, {}, () => undefined), 'color');
    await assertInvalid(() => expectRegion({ ...picture, height: 5 }, {}, gradient), 'picture.data');
    await assertInvalid(() => expectRegion(Promise.resolve(picture), {}, gradient), 'picture');
    const layered = t.gpu.createImage({ width: 1, height: 1, layers: 2, format: 'r8unorm' });
    await assertInvalid(() => expectPixel(layered, [0, 0], 0), 'picture', { message: /layer/ });
  });
});
