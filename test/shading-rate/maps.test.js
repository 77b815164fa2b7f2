import assert from 'node:assert/strict';
import {
  createAdaptiveRates,
  createRateOverlay,
  customSampleOrder,
  foveatedRates,
  fragmentSize,
  sampleBit,
} from 'scoria';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { createPipeline, drawRates, drawWith, ownedBy } from './support/frames.js';
import { RECORDED_ORDERS } from './support/orders.js';

describe('the helpers for sample orders', () => {
  it('give the size and the bits of every recorded order', () => {
    for (const { rate, samples, order, locations, fragment, bitOfSample } of RECORDED_ORDERS) {
      const rank = (at) => locations.findIndex((each) => `${each}` === `${[at.pixelX, at.pixelY, at.sample]}`);
      const sampleOrder = locations ? [customSampleOrder(rate, samples, rank)] : order === 'absent' ? undefined : order;
      assert.deepEqual(Object.values(fragmentSize(rate, samples)), fragment);
      const bits = bitOfSample.map((_, i) => {
        const pixel = Math.floor(i / samples);
        const location = { pixelX: pixel % fragment[0], pixelY: Math.floor(pixel / fragment[0]), sample: i % samples };
        return sampleBit({ shadingRate: rate, sampleCount: samples, sampleOrder }, location);
      });
      assert.deepEqual(bits, bitOfSample, `${rate} at ${samples}, ${order}`);
    }
  });

  it('refuse what the pipeline would', async () => {
    await assertInvalid(() => customSampleOrder('4x4', 4, () => 0), 'sampleLocations', { vuid: '02076' });
    await assertInvalid(() => customSampleOrder('2x2', 1, () => NaN), 'rank()');
    const location = { pixelX: 2, pixelY: 0, sample: 0 };
    await assertInvalid(() => sampleBit({ shadingRate: '4x4', sampleCount: 4 }, location), 'location.pixelX', {
      vuid: '02078',
    });
  });
});

describe('rate maps', () => {
  const t = useValidatedDevice();
  const { createRates } = ownedBy(t);
  const rowsOf = ({ width, data }) => data.join('').match(new RegExp(`.{${width}}`, 'g'));

  it('foveates around each gaze point, and covers a part tile', () => {
    const map = foveatedRates({
      width: 130,
      height: 48,
      gaze: [
        { x: 8, y: 8 },
        { x: 129, y: 47 },
      ],
      radii: [9, 30],
    });
    assert.deepEqual(rowsOf(map), ['001222222', '011222111', '112222100']);
    assert.deepEqual(rowsOf(foveatedRates({ width: 112, height: 48 })), ['2200022', '2100012', '2200022']);
  });

  it('refuses a bad gaze, size or radius', async () => {
    const size = { width: 64, height: 64 };
    await assertInvalid(() => foveatedRates({ ...size, gaze: [{ x: 1, y: NaN }] }), 'gaze[0].y');
    await assertInvalid(() => foveatedRates({ ...size, radii: [20, 10] }), 'radii[1]');
    await assertInvalid(() => foveatedRates({ ...size, width: 1e9 }), 'width');
  });

  it('is coarse along the axes where the last frame was smooth', () =>
    t.eachPath('shadingRate', async (gpu) => {
      // By tile: flat, stripes across, stripes down, and a ramp of four levels a pixel.
      const grey = (x, y) => [100, 100 + 60 * (y % 2), 160 - 60 * (x % 2), 100 + 4 * (x - 48)][x >> 4];
      const data = Uint8Array.from({ length: 64 * 16 * 4 }, (_, i) => grey((i >> 2) % 64, i >> 8));
      const frame = t.own(gpu.createImage({ width: 64, height: 16, format: 'rgba8unorm', data }));
      const adaptive = await createAdaptiveRates(gpu, { width: 64, height: 16 });
      const draw = drawWith(await createPipeline(gpu, { palette: adaptive.palette }));
      assert.deepEqual(await drawRates(gpu, adaptive.image, draw), Array(4).fill('1x1'));
      await gpu.submit((cmd) => adaptive.update(cmd, frame));
      assert.deepEqual(
        await drawRates(gpu, adaptive.image, draw),
        gpu.shadingRate.fitPalette(['4x4', '2x1', '1x2', '2x4']),
      );
      const other = t.own(gpu.createImage({ width: 32, height: 16, format: 'rgba8unorm' }));
      await assertInvalid(() => gpu.submit((cmd) => adaptive.update(cmd, other)), 'frame');
      const eyes = t.own(gpu.createImage({ width: 64, height: 16, layers: 2, format: 'rgba8unorm' }));
      await assertInvalid(() => gpu.submit((cmd) => adaptive.update(cmd, eyes)), 'frame', {
        message: /2 layers.*createView/,
      });
      eyes.write(data, { layer: 1 });
      for (const [layer, second] of ['4x4', '2x1'].entries()) {
        await gpu.submit((cmd) => adaptive.update(cmd, eyes.createView({ layer, layers: 1 })));
        assert.equal((await drawRates(gpu, adaptive.image, draw))[1], gpu.shadingRate.fitPalette([second])[0]);
      }
      adaptive.dispose();
      assert.ok(adaptive.image.disposed);
    }));

  it("tints each layer of an image or a view by that layer's rates", async () => {
    const { gpu } = t;
    const overlay = await createRateOverlay(gpu, { format: 'rgba8unorm' });
    const data = Uint8Array.of(1, 2);
    const shadingRateImage = t.own(
      gpu.createImage({
        width: 1,
        height: 1,
        layers: 2,
        format: 'r8uint',
        usage: ['shading-rate'],
        data,
      }),
    );
    /** Which channel is strongest in each layer; -1 if none was drawn. */
    const tints = async (targetOf) => {
      const image = t.own(gpu.createImage({ width: 16, height: 16, layers: 3, format: 'rgba8unorm' }));
      await gpu.submit((cmd) =>
        overlay.draw(cmd, { image: targetOf(image), shadingRateImage, palette: ['1x1', '2x2', '4x4'] }),
      );
      const colors = await Promise.all(
        [0, 1, 2].map(async (layer) => (await image.read({ layer })).data.subarray(136 * 4, 136 * 4 + 3)),
      );
      return colors.map((color) => color.indexOf(Math.max(...color, 1)));
    };
    assert.deepEqual(await tints((image) => image), [1, 0, 1]);
    assert.deepEqual(await tints((image) => image.createView({ layer: 1, layers: 2 })), [-1, 1, 0]);
  });

  it('tints each tile by its rate', async () => {
    const { gpu } = t;
    const overlay = await createRateOverlay(gpu, { format: 'rgba8unorm' });
    const image = t.own(
      gpu.createImage({
        width: 64,
        height: 16,
        format: 'rgba8unorm',
        data: new Uint8Array(4096).fill(255),
      }),
    );
    const options = {
      image,
      shadingRateImage: createRates(gpu, [1, 2, 3]),
      palette: ['1x1', '2x2', '4x4', 'none'],
      opacity: 0.5,
    };
    await gpu.submit((cmd) => overlay.draw(cmd, options));
    const { data } = await image.read();
    const [green, red, black, blue] = [8, 24, 40, 56].map((x) => [...data.subarray((8 * 64 + x) * 4).subarray(0, 3)]);
    assert.deepEqual(
      [red, green, blue].map((color) => color.indexOf(Math.max(...color))),
      [0, 1, 2],
    );
    assert.ok(black.every((value) => Math.abs(value - 127.5) < 1));
  });
});
