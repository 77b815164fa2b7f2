import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import fc from 'fast-check';
import { ScoriaError, UnsupportedError } from 'scoria';
import { loadTexture } from 'scoria/textures';
import { assertExit, runNode } from '../support/child.js';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { useFolder } from '../support/folder.js';
import { assertClose, fetchTexels, makeBasis, makeKtx2, noise, toLinear } from './support.js';

const VK = {
  R8_UNORM: 9,
  R8G8_UNORM: 16,
  B8G8R8_SRGB: 36,
  RGBA8_UNORM: 37,
  RGBA8_UINT: 41,
  RGBA8_SRGB: 43,
  BC1_RGB: 131,
  PVRTC: 1000054000,
};
const rgba = (options) => makeKtx2({ vkFormat: VK.RGBA8_UNORM, size: [2, 2], levels: [noise(16)], ...options });
const COLORS = Array.from({ length: 12 }, (_, i) => [20 * i, 240 - 20 * i, i % 2 ? 200 : 40, 255 - 10 * i]);
const FACES = COLORS.map((color) => Buffer.alloc(12 * 12 * 4, Buffer.from(color)));

describe('loadTexture, of KTX2', () => {
  const t = useValidatedDevice();
  const folder = useFolder();
  const load = async (...args) => t.own(await loadTexture(t.gpu, ...args));
  const texels = async (image, mipLevel) => [...(await image.read({ mipLevel })).data];

  for (const [dimension, shape, counts] of [
    ['1d', { size: [5], layers: 2 }, [10, 4, 2]],
    ['2d', { size: [5, 3], layers: 3 }, [45, 6]],
    ['3d', { size: [4, 2, 3] }, [24, 2, 1]],
    ['cube', { size: [4, 4], faces: 6, layers: 2 }, [192, 48, 12]],
  ]) {
    it(`puts every level and layer of a ${dimension} in place, however it is deflated`, async () => {
      const levels = counts.map((count) => noise(count * 4, count));
      for (const scheme of ['none', 'zstd', 'zlib']) {
        const image = await load(rgba({ ...shape, levels, scheme }));
        assert.deepEqual([image.dimension, image.format, image.mipLevels], [dimension, 'rgba8unorm', levels.length]);
        for (const [level, data] of levels.entries()) assert.deepEqual(await texels(image, level), [...data]);
      }
    });
  }

  it("follows the file's transfer function, unless told otherwise", async () => {
    const color = rgba({ vkFormat: VK.RGBA8_SRGB, srgb: true });
    const images = [await load(color), await load(color, { srgb: false }), await load(rgba(), { srgb: true })];
    assert.deepEqual(
      images.map(({ format }) => format),
      ['rgba8unorm-srgb', 'rgba8unorm', 'rgba8unorm-srgb'],
    );
  });

  it('widens three channels, and applies a swizzle', async () => {
    const one = (options, ...bytes) => load(makeKtx2({ size: [1, 1], levels: [Buffer.from(bytes)], ...options }));
    const bgr = await one({ vkFormat: VK.B8G8R8_SRGB, srgb: true, channels: [2, 1, 0] }, 1, 2, 3);
    assert.deepEqual([bgr.format, await texels(bgr)], ['rgba8unorm-srgb', [3, 2, 1, 255]]);
    assert.deepEqual(
      await texels(await one({ vkFormat: VK.R8G8_UNORM, channels: [0, 1], swizzle: 'rrrg' }, 5, 6)),
      [5, 5, 5, 6],
    );
    assert.equal((await one({ vkFormat: VK.R8_UNORM, channels: [0] }, 5)).format, 'r8unorm');
  });

  it('generates levels where the file or the caller asks, and drops those not wanted', async () => {
    const levels = [Buffer.alloc(16, 10).fill(30, 8)];
    for (const size of [
      [2, 2],
      [2, 1, 2],
    ]) {
      assertClose(await texels(await load(rgba({ size, levels, levelCount: 0 })), 1), [20, 20, 20, 20], 1);
    }
    assertClose(await texels(await load(rgba({ levels }), { mipLevels: 'all' }), 1), [20, 20, 20, 20], 1);
    assert.equal((await load(rgba({ levels: [noise(16), noise(4)] }), { mipLevels: 1 })).mipLevels, 1);
  });

  it("keeps the black of BC1's RGB form opaque, or says that the adapter lacks it", async () => {
    const file = makeKtx2({
      vkFormat: VK.BC1_RGB,
      size: [1, 1],
      levels: [Buffer.of(0, 0, 255, 255, 255, 255, 255, 255)],
    });
    if (!t.gpu.adapter.formats['bc1-rgb-unorm']) return assert.rejects(load(file), UnsupportedError);
    assert.deepEqual([...(await fetchTexels(t.gpu, await load(file), 0))], [0, 0, 0, 1]);
  });

  for (const codec of ['cETC1S', 'cUASTC_LDR_4x4']) {
    it(`transcodes every level, face and layer of ${codec}`, async () => {
      const file = await makeBasis(FACES, 12, { codec, cube: true });
      for (const compressed of [true, false]) {
        const image = await load(file, { compressed });
        assert.match(image.format, compressed ? /^(bc7|astc|etc2).*-srgb$/ : /^rgba8unorm-srgb$/);
        assert.deepEqual([image.dimension, image.layers, image.mipLevels], ['cube', 12, 4]);
        for (const [level, side] of [12, 6, 3, 1].entries()) {
          const linear = COLORS.map(([r, g, b, a]) => [...[r, g, b].map((value) => toLinear(value / 255)), a / 255]);
          const expected = linear.flatMap((color) =>
            Array(side * side)
              .fill(color)
              .flat(),
          );
          assertClose(await fetchTexels(t.gpu, image, level), expected, 0.04);
        }
      }
    });
  }

  it('names a file that the adapter lacks the format of, that is damaged, or that is past a limit', async () => {
    const file = join(folder.path, 'wall.ktx2');
    const refuses = async (bytes, why, options) => {
      await writeFile(file, bytes);
      await assertInvalid(() => load(file, options), 'source', { message: new RegExp(`wall.ktx2: .*${why}`) });
    };
    await refuses(rgba().subarray(0, -1), 'cut short');
    await refuses(rgba({ size: [3, 2] }), 'has 16 bytes, and needs 24');
    await refuses(rgba({ faces: 5 }), '5 faces');
    await refuses(rgba({ scheme: 'zstd' }).fill(255, 132, 140), 'cannot be inflated');
    await refuses(rgba({ scheme: 'zstd' }), 'maxBytes', { maxBytes: 15 });
    await refuses(rgba({ size: [70_000, 1], levels: [Buffer.alloc(280_000)] }), 'width');
    await refuses(rgba().fill('11', 5, 7), 'version 1');
    await refuses(makeKtx2({ vkFormat: VK.RGBA8_UINT, size: [2, 2], levels: [noise(16)] }), 'cannot be generated', {
      mipLevels: 2,
    });
    await writeFile(file, rgba({ vkFormat: VK.PVRTC }));
    await assert.rejects(load(file), { name: 'UnsupportedError', message: /wall.ktx2.*PVRTC/ });
  });

  it('loads or refuses a file with any bytes changed, and then loads a good one', async () => {
    const files = await Promise.all(
      ['cETC1S', 'cUASTC_LDR_4x4'].map((codec) => makeBasis([noise(576)], 12, { codec })),
    );
    const changes = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
    const property = fc.asyncProperty(fc.constantFrom(...files), changes, async (good, edits) => {
      const file = good.slice();
      for (const [at, value] of edits) file[at % file.length] = value;
      await load(file).catch((error) => assert.ok(error instanceof ScoriaError, error));
    });
    await fc.assert(property, { seed: 17, numRuns: 30 });
    for (const file of files) assert.equal((await load(file)).width, 12);
  });

  it('keeps Node alive while it transcodes, and no longer', async () => {
    const file = join(folder.path, 'a.ktx2');
    await writeFile(file, await makeBasis([FACES[0]], 12, { codec: 'cETC1S' }));
    const program = `import { openDevice } from 'scoria';
      import { loadTexture } from 'scoria/textures';
      console.log((await loadTexture(await openDevice(), process.argv[1])).width);`;
    const child = await runNode(['--input-type=module', '--eval', program, file]);
    assertExit(child);
    assert.equal(child.stdout.trim(), '12');
  });
});
