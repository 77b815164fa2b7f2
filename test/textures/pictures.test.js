import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { loadTexture } from 'scoria/textures';
import sharp from 'sharp';
import { assertExit, runNode } from '../support/child.js';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { useFolder } from '../support/folder.js';
import { assertClose, noise } from './support.js';

const picture = (data, width, height, channels = 4) => sharp(data, { raw: { width, height, channels } });
const png = (...args) =>
  picture(...args)
    .png()
    .toBuffer();
const flat = (side, color) => png(Buffer.alloc(side * side * 4, Buffer.from(color)), side, side);

describe('loadTexture, of pictures', () => {
  const t = useValidatedDevice();
  const folder = useFolder();
  const load = async (...args) => t.own(await loadTexture(t.gpu, ...args));
  const texels = async (image, region) => [...(await image.read(region)).data];

  it('takes a path, a URL or bytes, and gives sRGB with every level', async () => {
    const data = noise(20 * 6 * 4);
    const [file, bytes] = [join(folder.path, 'a [1].png'), await png(data, 20, 6)];
    await writeFile(file, bytes);
    const loading = [file, pathToFileURL(file), bytes].map((source) => load(source));
    bytes.fill(0);
    const images = await Promise.all(loading);
    assert.equal(images[0].label, file);
    for (const image of images) {
      assert.deepEqual([image.format, image.width, image.height, image.mipLevels], ['rgba8unorm-srgb', 20, 6, 5]);
      assert.deepEqual(await texels(image), [...data]);
    }
  });

  for (const [channels, order] of [
    [1, [0, 0, 0]],
    [2, [0, 0, 0, 1]],
    [3, [0, 1, 2]],
    [4, [0, 1, 2, 3]],
  ]) {
    for (const [Type, full, spaces] of [
      [Uint8Array, 255, ['b-w', 'srgb']],
      [Uint16Array, 65535, ['grey16', 'rgb16']],
    ]) {
      it(`keeps ${channels} channels of a ${Type.name} exactly as data, and reads them as colour`, async () => {
        const data = new Type(noise(7 * 3 * channels * Type.BYTES_PER_ELEMENT).buffer);
        data[channels - 1] = 0;
        const file = await picture(data, 7, 3, channels)
          .toColourspace(spaces[Number(channels > 2)])
          .png()
          .toBuffer();
        const expected = Array.from({ length: 7 * 3 * 4 }, (_, i) => data[(i >> 2) * channels + order[i % 4]] ?? full);
        assert.deepEqual(await texels(await load(file, { srgb: false })), expected);
        assertClose(
          await texels(await load(file)),
          expected.map((value) => (value * 255) / full),
          1,
        );
      });
    }
  }

  it('widens a picture that takes several dispatches', async () => {
    const data = Buffer.alloc(2049 * 1025 * 3, noise(1001));
    const file = await picture(data, 2049, 1025, 3).tiff({ compression: 'none' }).toBuffer();
    const { data: rgba } = await (await load(file, { mipLevels: 1 })).read();
    assert.ok(data.every((value, i) => value === rgba[i + Math.floor(i / 3)]));
  });

  it('converts colour by its profile, unless told not to, and never data', async () => {
    const file = await sharp(await flat(2, [200, 60, 40, 255]))
      .withIccProfile('p3')
      .png()
      .toBuffer();
    const stored = [...(await sharp(file, { ignoreIcc: true }).raw().toBuffer())];
    assert.ok(stored[0] < 195);
    assertClose(await texels(await load(file), { mipLevel: 1 }), [200, 60, 40, 255], 2);
    assert.deepEqual(await texels(await load(file, { srgb: false })), stored);
    assert.deepEqual(await texels(await load(file, { convertColor: false })), stored);
  });

  it('turns a photo upright', async () => {
    const image = await load(await picture(noise(96), 8, 4, 3).withMetadata({ orientation: 6 }).jpeg().toBuffer());
    assert.deepEqual([image.width, image.height], [4, 8]);
  });

  it('averages colour in linear light and by alpha, and data as it is', async () => {
    const mean = async (pair, srgb) =>
      texels(await load(await png(Buffer.from(pair), 2, 1), { srgb }), { mipLevel: 1 });
    const [blackAndWhite, redAndClearGreen] = [
      [0, 0, 0, 255, 255, 255, 255, 255],
      [255, 0, 0, 255, 0, 255, 0, 0],
    ];
    assertClose(await mean(blackAndWhite, true), [188, 188, 188, 255], 1);
    assertClose(await mean(blackAndWhite, false), [128, 128, 128, 255], 1);
    assertClose(await mean(redAndClearGreen, true), [255, 0, 0, 128], 1);
    assertClose(await mean(redAndClearGreen, false), [128, 128, 0, 128], 1);
    assertClose(await mean([255, 0, 0, 0, 255, 0, 0, 0], true), [255, 0, 0, 0], 0);
  });

  it('averages opaque colour in linear light too, through even sides and then odd ones', async () => {
    const stripes = Buffer.alloc(12 * 12).map((_, i) => (i % 2) * 255);
    const image = await load(await png(stripes, 12, 12, 1));
    for (const mipLevel of [1, 2, 3])
      assertClose(await texels(image, { mipLevel, width: 1, height: 1 }), [188, 188, 188, 255], 1);
  });

  it('counts every texel of an odd side', async () => {
    const data = noise(11 * 7 * 4);
    const image = await load(await png(data, 11, 7), { srgb: false });
    const means = [0, 1, 2, 3].map((c) => data.reduce((sum, value, i) => sum + (i % 4 === c ? value / 77 : 0), 0));
    assertClose(await texels(image, { mipLevel: 3 }), means, 1.5);
  });

  it('makes layers and cubes from several files, in their order', async () => {
    const colors = Array.from({ length: 12 }, (_, i) => [20 * i, 255 - 20 * i, 7, 255]);
    const files = await Promise.all(colors.map((color) => flat(4, color)));
    for (const dimension of ['2d', 'cube']) {
      const image = await load(files, { dimension });
      assert.deepEqual([image.dimension, image.layers], [dimension, 12]);
      assertClose(await texels(image, { mipLevel: 2 }), colors.flat(), 1);
    }
  });

  it('names the file that is missing, damaged, too large or unlike the others, and leaks nothing', async () => {
    const good = await png(noise(64 * 64 * 4), 64, 64);
    const huge = '<svg xmlns="http://www.w3.org/2000/svg" width="30000" height="30000"/>';
    const files = { 'cut.png': good.subarray(0, 5000), 'empty.png': '', 'text.png': 'hello', 'huge.svg': huge };
    for (const [name, bytes] of Object.entries(files)) await writeFile(join(folder.path, name), bytes);
    for (const name of [...Object.keys(files), 'missing.png']) {
      await assertInvalid(() => load(join(folder.path, name)), 'source', { message: new RegExp(name) });
      await assertInvalid(() => load([good, join(folder.path, name)]), 'source[1]', { message: new RegExp(name) });
    }
    await assertInvalid(() => load(good, { maxBytes: 100, label: 'wall' }), 'source', { message: /wall.*maxBytes/ });
    await assertInvalid(() => load(good, { dimension: 'cube' }), 'source', { message: /multiple of 6/ });
    await assert.rejects(load([good, await flat(4, [1, 2, 3, 4])]), /64x64.*4x4|4x4.*64x64/);
    await assertInvalid(() => load(good, { mips: 1 }), 'mips');
    await assertInvalid(() => load([]), 'source');
    await assertInvalid(() => loadTexture(good), 'gpu');
  });

  it('loads no decoder until a file needs it', async () => {
    const program = `await import('scoria/textures');
      const { createRequire } = await import('node:module');
      console.log(Object.keys(createRequire(import.meta.url).cache).join(), process.moduleLoadList.join());`;
    const child = await runNode(['--input-type=module', '--eval', program]);
    assertExit(child);
    assert.doesNotMatch(child.stdout, /sharp|basis|zlib/);
  });
});
