import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { crc32, deflateSync } from 'node:zlib';
import { FILE_FORMATS, filter } from 'scoria/filters';
import sharp from 'sharp';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { skipUnless } from '../support/skip.js';
import { assertClose, bigEndian, noise, paint, pixelAt, useFiles, withPngChunk, withSharp } from './support.js';

const COLORS = [
  [200, 40, 30],
  [40, 180, 60],
  [50, 60, 200],
  [220, 210, 90],
];
const quadrants = paint(48, 32, (x, y) => COLORS[Math.floor(x / 24) + 2 * Math.floor(y / 16)]);

/** Adds an ICC profile, which says that its greys are linear light, to a PNG. */
function withLinearGreyProfile(png) {
  const d50 = bigEndian(0xf6d6, 0x10000, 0xd32d);
  const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
  const header = join(
    bigEndian(188, 0, 2 << 24),
    'mntrGRAYXYZ ',
    bigEndian(0, 0, 0),
    'acsp',
    Buffer.alloc(28),
    d50,
    Buffer.alloc(48),
  );
  const tags = join(
    bigEndian(2),
    'wtpt',
    bigEndian(156, 20),
    'kTRC',
    bigEndian(176, 12),
    'XYZ ',
    bigEndian(0),
    d50,
    'curv',
    bigEndian(0, 0),
  );
  return withPngChunk(png, 'iCCP', join('grey\0\0', deflateSync(join(header, tags))));
}

function assertQuadrants(pixels, tolerance, scale = 1) {
  assert.deepEqual([pixels.width, pixels.height], [48, 32]);
  const seen = COLORS.flatMap((_, i) => pixelAt(pixels, 12 + 24 * (i % 2), 8 + 16 * (i >> 1)).slice(0, 3)).map(
    (v) => v / scale,
  );
  assertClose({ width: 4, height: 1, data: seen }, { width: 4, height: 1, data: COLORS.flat() }, tolerance);
}

describe('filters and files', function () {
  this.timeout(30_000);
  const t = useValidatedDevice();
  const file = useFiles();
  const open = (input, options) => filter(t.gpu, input, options).toPixels();

  it('shows all eight EXIF orientations upright, and drops the metadata', async () => {
    // For each, the upright pixel that is stored at (x, y).
    const upright = [
      (x, y) => [x, y],
      (x, y) => [47 - x, y],
      (x, y) => [47 - x, 31 - y],
      (x, y) => [x, 31 - y],
      (x, y) => [y, x],
      (x, y) => [47 - y, x],
      (x, y) => [47 - y, 31 - x],
      (x, y) => [y, 31 - x],
    ];
    for (const [index, place] of upright.entries()) {
      const stored = paint(...(index < 4 ? [48, 32] : [32, 48]), (x, y) => pixelAt(quadrants, ...place(x, y)));
      const photo = await withSharp(stored)
        .withMetadata({ orientation: index + 1 })
        .jpeg({ quality: 98 })
        .toBuffer();
      assertQuadrants(await open(photo), 3);
      const { width, height, exif, icc } = await sharp(
        await filter(t.gpu, photo, { shrinkOnLoad: true }).resize({ width: 6 }).toBuffer({ format: 'jpeg' }),
      ).metadata();
      assert.deepEqual([width, height, exif, icc], [6, 4, undefined, undefined]);
    }
  });

  it('reads palette, progressive, CMYK and profiled files as a viewer shows them', async () => {
    assertQuadrants(await open(await withSharp(quadrants).png({ palette: true }).toBuffer()), 0);
    assertQuadrants(await open(await withSharp(quadrants).jpeg({ progressive: true, quality: 98 }).toBuffer()), 3);
    const p3 = await withSharp(quadrants).withIccProfile('p3').png().toBuffer();
    assert.ok((await sharp(p3, { ignoreIcc: true }).raw().toBuffer())[0] < 190);
    assertQuadrants(await open(p3), 2);
    const deep = await sharp(p3).keepIccProfile().toColourspace('rgb16').png().toBuffer();
    assert.equal((await sharp(deep).metadata()).depth, 'ushort');
    assertQuadrants(await open(deep), 3, 257);
    // The trip through inks is lossy, even for a colour that they can print.
    const tan = paint(16, 16, () => [180, 140, 110]);
    const cmyk = await withSharp(tan).toColourspace('cmyk').withIccProfile('cmyk').jpeg({ quality: 98 }).toBuffer();
    assert.equal((await sharp(cmyk).metadata()).space, 'cmyk');
    assertClose(await open(cmyk), tan, 10);
  });

  it("applies a grey file's profile, at either depth and with alpha", async () => {
    for (const [Type, scale] of [
      [Uint8Array, 1],
      [Uint16Array, 257],
    ]) {
      for (const channels of [1, 2]) {
        const grey = (level) => paint(4, 4, () => [level * scale, 77 * scale].slice(0, channels), Type);
        assertClose(await open(withLinearGreyProfile(await filter(t.gpu, grey(128)).toBuffer())), grey(188), scale / 2);
      }
    }
  });

  it('reads a float TIFF as linear light, unclipped', async () => {
    const bright = paint(1, 1, () => [3, 0.25, 0.001], Float32Array);
    // One RGB pixel of 32-bit floats, which lies at byte 8, before these tags.
    const tags = Object.entries({ 256: 1, 257: 1, 258: 32, 262: 2, 273: 8, 277: 3, 279: 12, 339: 3 });
    const directory = Uint16Array.of(tags.length, ...tags.flatMap(([tag, value]) => [tag, 3, 1, 0, value, 0]), 0, 0);
    const parts = [Uint16Array.of(0x4949, 42, 20, 0), bright.data, directory];
    const tiff = Buffer.concat(parts.map(({ buffer }) => Buffer.from(buffer)));
    assert.deepEqual(await open(tiff), bright);
  });

  it('reads a JPEG with stray bytes, as cameras write them', async () => {
    const clean = await withSharp(quadrants).jpeg().toBuffer();
    const end = 4 + clean.readUInt16BE(4);
    const stray = Buffer.concat([clean.subarray(0, end), Buffer.alloc(3), clean.subarray(end), Buffer.from('trailer')]);
    assert.deepEqual(await open(stray), await open(clean));
  });

  for (const Type of [Uint8Array, Uint16Array]) {
    it(`saves and loads each layout of a ${Type.name} exactly`, async () => {
      for (const channels of [1, 2, 3, 4]) {
        for (const format of ['png', 'tiff']) {
          const pixels = noise(13, 7, { channels, Type });
          const bytes = await filter(t.gpu, pixels).toBuffer({ format, quality: 50 });
          const metadata = await sharp(bytes).metadata();
          assert.deepEqual(
            [metadata.channels, metadata.depth],
            [channels, Type === Uint8Array ? 'uchar' : 'ushort'],
            format,
          );
          assert.deepEqual(await open(bytes), pixels);
        }
      }
    });
  }

  it('saves 8-bit images byte for byte, and encodes floats', async () => {
    const { data } = noise(5, 5);
    for (const format of ['rgba8unorm', 'rgba8unorm-srgb']) {
      const bytes = await filter(t.gpu, t.own(t.gpu.createImage({ width: 5, height: 5, format, data }))).toBuffer();
      assert.deepEqual(new Uint8Array(await sharp(bytes).raw().toBuffer()), data);
    }
    const light = await filter(
      t.gpu,
      paint(8, 8, () => [0.503, 0, 9], Float32Array),
    ).toBuffer({ format: 'webp', lossless: true });
    assert.deepEqual(pixelAt(await open(light), 0, 0), [188, 0, 255]);
  });

  it('writes each format, by its extension and at a quality', async () => {
    for (const [extension, format] of [...FILE_FORMATS.map((each) => [each, each]), ['JPG', 'jpeg']]) {
      const path = file(`été [1].${extension}`);
      const info = await filter(t.gpu, quadrants).toFile(pathToFileURL(path), { quality: 95 });
      assert.deepEqual(info, { width: 48, height: 32, format, size: statSync(path).size });
      assertQuadrants(await open(path), 4);
    }
    const [low, high] = await Promise.all(
      [10, 95].map((quality) => filter(t.gpu, noise(64, 64)).toBuffer({ format: 'jpeg', quality })),
    );
    assert.ok(low.length * 2 < high.length);
  });

  it('shrinks while decoding only on request', async () => {
    const checker = paint(256, 256, (x, y) => [((x + y) % 2) * 255]);
    const photo = await withSharp(checker).jpeg({ quality: 100 }).toBuffer();
    const middle = async (options) =>
      pixelAt(await filter(t.gpu, photo, options).resize({ width: 16 }).toPixels(), 8, 8)[0];
    assert.ok(Math.abs((await middle()) - 188) <= 1);
    assert.ok(Math.abs((await middle({ shrinkOnLoad: true })) - 128) <= 1);
  });

  it('reads a file as it is now, and bytes as they were at the call', async () => {
    for (const level of [10, 200]) {
      await filter(
        t.gpu,
        paint(4, 4, () => [level, 0, 0]),
      ).toFile(file('a.webp'), { lossless: true });
      assert.equal((await open(file('a.webp'))).data[0], level);
    }
    const bytes = readFileSync(file('a.webp'));
    const result = open(bytes);
    bytes.fill(0);
    assert.equal((await result).data[0], 200);
  });

  it('names a file that is missing, no image, cut short or too large', async () => {
    const png = await withSharp(noise(200, 200)).png().toBuffer();
    const huge = Buffer.from(png);
    for (const at of [16, 20]) huge.writeUInt32BE(60_000, at);
    huge.writeUInt32BE(crc32(huge.subarray(12, 29)), 29);
    const contents = { 'text.jpg': 'hello', 'empty.png': '', 'short.png': png.subarray(0, 9000), 'huge.png': huge };
    for (const [name, bytes] of Object.entries(contents)) writeFileSync(file(name), bytes);
    mkdirSync(file('folder.png'));
    for (const name of [...Object.keys(contents), 'missing.png', 'folder.png']) {
      await assertInvalid(() => open(file(name)), 'input', { message: new RegExp(name) });
    }
    await assertInvalid(() => open(file('huge.png')), 'input', { message: /60000x60000, past the limit.*maxPixels/ });
  });

  it('refuses a named pipe, without waiting for a writer', async function () {
    skipUnless(this, process.platform !== 'win32', 'Windows keeps no pipes among its files');
    execFileSync('mkfifo', [file('pipe.png')]);
    await assertInvalid(() => open(file('pipe.png')), 'input', { message: /not a file/ });
  });

  it('leaves the old file whole when a write fails', async () => {
    writeFileSync(file('old.webp'), 'old');
    await assertInvalid(() => filter(t.gpu, noise(17_000, 1)).toFile(file('old.webp')), 'format', {
      message: /17000x1.*webp/,
    });
    await assertInvalid(() => filter(t.gpu, quadrants).toFile(file('none/a.png')), 'path', { message: /none.a\.png/ });
    await assertInvalid(() => filter(t.gpu, quadrants).toFile(file('a.bmp')), 'path', { message: /a\.bmp/ });
    assert.deepEqual([readdirSync(file()), readFileSync(file('old.webp'), 'utf8')], [['old.webp'], 'old']);
  });

  it('replaces its own input through a link, keeping its permissions', async function () {
    skipUnless(this, process.platform !== 'win32', 'Windows has no modes, and links need a privilege');
    await withSharp(quadrants).toFile(file('a.png'));
    chmodSync(file('a.png'), 0o660);
    symlinkSync('a.png', file('link.png'));
    await filter(t.gpu, file('link.png')).resize({ width: 12 }).toFile(file('link.png'));
    assert.deepEqual([(await open(file('a.png'))).width, statSync(file('a.png')).mode & 0o777], [12, 0o660]);
  });

  it('does not replace an animation with its own first frame', async () => {
    const frames = await Promise.all(
      [1, 2].map((seed) =>
        withSharp(noise(8, 8, { seed }))
          .png()
          .toBuffer(),
      ),
    );
    const animations = {
      gif: await sharp(frames, { join: { animated: true } })
        .gif()
        .toBuffer(),
      png: withPngChunk(frames[0], 'acTL', bigEndian(2, 0)),
    };
    for (const [extension, original] of Object.entries(animations)) {
      const path = file(`a.${extension}`);
      writeFileSync(path, original);
      await assertInvalid(() => filter(t.gpu, path).toFile(path), 'path', { message: /2 frames/ });
      assert.deepEqual(readFileSync(path), original);
      const { height, droppedFrames } = await filter(t.gpu, path).toFile(file('b.gif'));
      assert.deepEqual([height, droppedFrames], [8, 1]);
    }
  });

  it('runs many files at once, past one that is bad', async () => {
    const inputs = await Promise.all(
      Array.from({ length: 40 }, (_, i) =>
        withSharp(paint(9, 9, () => [i, 0, 0]))
          .png()
          .toBuffer(),
      ),
    );
    const results = await Promise.allSettled(
      inputs.with(7, Buffer.from('bad')).map((bytes) => filter(t.gpu, bytes).blur({ sigma: 1 }).toPixels()),
    );
    assert.deepEqual(
      results.map(({ value }) => value?.data[0]),
      inputs.map((_, i) => (i === 7 ? undefined : i)),
    );
  });
});
