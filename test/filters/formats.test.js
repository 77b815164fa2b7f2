// What file formats say besides their pixels: colour tags, resolution, vectors and transparency.
import assert from 'node:assert/strict';
import { filter } from 'scoria/filters';
import sharp from 'sharp';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { assertClose, avifFixture, bigEndian, paint, pixelAt, withPngChunk, withSharp } from './support.js';

const flat = (color, Type) => paint(16, 16, () => color, Type);
const svg = (body) => Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="10" height="10">${body}</svg>`);

describe('filters and what a file says of itself', () => {
  const t = useValidatedDevice();
  const open = (input) => filter(t.gpu, input).toPixels();
  const png = (pixels = flat([200, 80, 60])) => filter(t.gpu, pixels).toBuffer();

  it('converts Display P3 that is tagged by nclx or cICP', async () => {
    const tagged = async (pixels) => withPngChunk(await png(pixels), 'cICP', [12, 13, 0, 1]);
    assertClose(await open(avifFixture('display-p3')), flat([216, 69, 50]), 1);
    assertClose(await open(await tagged()), flat([216, 69, 50]), 0);
    const deep = (color) =>
      flat(
        color.map((value) => value * 257),
        Uint16Array,
      );
    assertClose(await open(await tagged(deep([200, 80, 60, 9]))), deep([216, 69, 50, 9]), 129);
  });

  it('converts other gamuts and curves, and leaves sRGB exact', async () => {
    for (const [type, bytes, color, wanted] of [
      ['cICP', [1, 13, 0, 1], [200, 80, 60], [200, 80, 60]],
      ['gAMA', bigEndian(45455), [200, 80, 3], [200, 80, 3]],
      ['gAMA', bigEndian(100000), [128], [188]],
      ['cICP', [1, 8, 0, 1], [128, 0, 255], [188, 0, 255]],
      // The red of sRGB is (0.6274, 0.0691, 0.0164) in BT.2020.
      ['cICP', [9, 8, 0, 1], [160, 18, 4], [255, 4, 0]],
    ]) {
      assertClose(await open(withPngChunk(await png(flat(color)), type, bytes)), flat(wanted), wanted[1] === 4 ? 4 : 0);
    }
  });

  it("converts by a PNG's cHRM chunk, unless that says sRGB, is damaged or is overridden", async () => {
    const ADOBE_RGB = [31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000];
    const PRO_PHOTO = [34570, 35850, 73470, 26530, 15960, 84040, 3660, 10];
    const ROUNDED_SRGB = [31269, 32899, 63999, 33001, 30000, 60000, 15000, 5999];
    const tagged = async (color, chromaticities, gamma) => {
      const withGamma = withPngChunk(await png(flat(color)), 'gAMA', bigEndian(gamma));
      return withPngChunk(withGamma, 'cHRM', bigEndian(...chromaticities));
    };
    // By CSS Color 4's matrices for these two spaces.
    assertClose(await open(await tagged([200, 80, 60], ADOBE_RGB, 45471)), flat([230, 79, 56]), 0);
    assertClose(await open(await tagged([150, 110, 80], PRO_PHOTO, 55556)), flat([201, 118, 92]), 0);
    const color = [200, 80, 3];
    for (const file of [
      await tagged(color, ROUNDED_SRGB, 45455),
      await tagged(color, Array(8).fill(0), 45455),
      withPngChunk(await tagged(color, ADOBE_RGB, 100000), 'sRGB', [0]),
    ]) {
      assertClose(await open(file), flat(color), 0);
    }
  });

  it('refuses colours that it cannot convert', async () => {
    await assertInvalid(() => open(avifFixture('pq')), 'input', { message: /transfer function, PQ/ });
    const narrow = withPngChunk(await png(), 'cICP', [1, 13, 0, 0]);
    await assertInvalid(() => open(narrow), 'input', { message: /limited range/ });
  });

  it('gives the straight colour of an AVIF, premultiplied or not', async () => {
    const straight = flat([200, 80, 60, 128]);
    assertClose(await open(avifFixture('premultiplied')), straight, 2);
    assertClose(await open(await withSharp(straight).avif({ lossless: true }).toBuffer()), straight, 0);
  });

  it("keeps a file's resolution in a PNG or a TIFF, and adds no EXIF", async () => {
    const scan = await withSharp(flat([1, 2, 3]))
      .withDensity(300)
      .jpeg()
      .toBuffer();
    for (const format of ['png', 'tiff']) {
      for (const [input, wanted] of [
        [scan, 300],
        [flat([1]), 72],
      ]) {
        const { density, exif } = await sharp(await filter(t.gpu, input).toBuffer({ format })).metadata();
        assert.deepEqual([density, exif], [wanted, undefined], format);
      }
    }
  });

  it('draws an SVG at the size that it is enlarged to, after any crop', async () => {
    const drawing = filter(
      t.gpu,
      svg('<rect width="10" height="10" fill="#fff"/><rect x="4.5" y="2" width="2" height="3"/>'),
    );
    const box = (width, height, [left, top, right, bottom]) =>
      paint(width, height, (x, y) => [
        ...Array(3).fill(x >= left && x < right && y >= top && y < bottom ? 0 : 255),
        255,
      ]);
    assertClose(await drawing.resize({ width: 200 }).toPixels(), box(200, 200, [90, 40, 130, 100]), 0);
    const cropped = drawing.crop({ x: 2 }).crop({ x: 2, y: 1, width: 4, height: 5 });
    assertClose(await cropped.resize({ width: 80 }).toPixels(), box(80, 100, [10, 20, 50, 80]), 0);
    const covered = await drawing.resize({ width: 200, height: 100, fit: 'cover' }).toPixels();
    assertClose(covered, box(200, 100, [90, 0, 130, 50]), 0);
    const stretched = await drawing.resize({ width: 200, height: 5 }).toPixels();
    assert.ok(pixelAt(stretched, 89, 1)[0] === 255 && pixelAt(stretched, 90, 1)[0] < 100);
    await assertInvalid(() => drawing.resize({ width: 100_000 }).toPixels(), 'resize', { message: /maxPixels/ });
  });

  it('keeps the aspect ratio of an SVG whose size is not whole', async () => {
    const wide = Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 13.5"/>');
    const { width, height } = await filter(t.gpu, wide).resize({ width: 480 }).toPixels();
    assert.deepEqual([width, height], [480, 270]);
  });

  it('lays transparency over the background in a JPEG, and only there', async () => {
    const saved = async (chain, options) => open(await chain.toBuffer({ format: 'jpeg', quality: 100, ...options }));
    const clear = filter(t.gpu, flat([9, 9, 9, 0]));
    const background = [255, 255, 255];
    assertClose(await saved(clear, { background }), flat(background), 0);
    assertClose(await saved(clear), flat([0, 0, 0]), 0);
    assertClose(await saved(clear.resize({ width: 16, height: 16, fit: 'contain', background })), flat(background), 0);
    assertClose(await saved(filter(t.gpu, flat([0, 0, 0, 128])), { background }), flat([187, 187, 187]), 1);
    assertClose(await saved(filter(t.gpu, flat([7, 0])), { background: [200, 80, 60] }), flat([200, 80, 60]), 2);
    assertClose(await saved(clear, { background, format: 'png' }), flat([9, 9, 9, 0]), 0);
  });
});
