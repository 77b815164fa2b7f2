import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expectGolden, useDevice } from 'scoria/testing';
import sharp from 'sharp';
import { assertInvalid } from '../support/device.js';
import { useFolder } from '../support/folder.js';

const fails = (promise, message) => assert.rejects(promise, { name: 'AssertionError', message });
const decode = async (path) => [...(await sharp(readFileSync(path)).raw().toBuffer())];

function paint(colorAt, width = 16, height = 8) {
  const data = Uint8Array.from(
    { length: width * height * 4 },
    (_, i) => colorAt((i >> 2) % width, Math.floor(i / 4 / width))[i % 4],
  );
  return { width, height, data };
}

const shade = (x, y) => [x * 8, y * 16, 100, 255];
const withSpot = (color) => paint((x, y) => (x === 5 && y === 2 ? color : shade(x, y)));

describe('expectGolden', () => {
  const t = useDevice();
  const folder = useFolder();
  const realEnvironment = process.env;
  const realError = console.error;
  let golden, reports;
  beforeEach(() => {
    golden = join(folder.path, 'golden', 'scène 1.png');
    reports = join(folder.path, 'reports');
    process.env = { SCORIA_REPORT_DIR: reports };
    console.error = () => undefined;
  });
  afterEach(() => {
    process.env = realEnvironment;
    console.error = realError;
  });

  async function approve(picture) {
    process.env.SCORIA_UPDATE_GOLDENS = '1';
    await expectGolden(picture, golden);
    delete process.env.SCORIA_UPDATE_GOLDENS;
  }
  const reported = (ending) =>
    readdirSync(reports)
      .filter((name) => name.endsWith(ending))
      .map((name) => join(reports, name));

  it('holds all layers in one PNG, one below another, or the one that is named', async () => {
    const [left, right] = [paint(shade), withSpot([255, 0, 0, 255])];
    const stereo = (...eyes) => {
      const data = Uint8Array.from(eyes.flatMap((eye) => [...eye.data]));
      return t.gpu.createImage({ width: 16, height: 8, layers: 2, format: 'rgba8unorm', data });
    };
    const frame = stereo(left, right);
    await approve(frame);
    assert.equal((await sharp(readFileSync(golden)).metadata()).height, 16);
    assert.deepEqual(await decode(golden), [...left.data, ...right.data]);
    await expectGolden(await frame.read(), golden, { tolerance: 0 });
    await fails(expectGolden(stereo(left, left), golden), /\(5, 10\).*2 layers lie one below another, each 8 rows/);
    await approve(right);
    await expectGolden(frame, golden, { layer: 1 });
    await fails(expectGolden(frame, golden, { layer: 0 }), /\(5, 2\)/);
  });

  it('fails on a missing golden, and writes one only on request', async () => {
    const picture = paint(shade);
    await fails(expectGolden(picture, golden), /does not exist[^]*SCORIA_UPDATE_GOLDENS=1/);
    process.env.SCORIA_UPDATE_GOLDENS = '0';
    await fails(expectGolden(picture, golden), /does not exist/);
    assert.equal(existsSync(golden), false);
    await approve(picture);
    assert.deepEqual(await decode(golden), [...picture.data]);
    await expectGolden(picture, pathToFileURL(golden), { tolerance: 0 });
  });

  it('never writes a golden in CI', async () => {
    process.env.CI = 'true';
    await fails(approve(paint(shade)), /not in CI/);
    assert.equal(existsSync(golden), false);
  });

  it('allows two levels by default, in every channel, and no pixel beyond them', async () => {
    await approve(paint(shade));
    await expectGolden(withSpot([42, 30, 102, 253]), golden);
    for (const spot of [
      [43, 32, 100, 255],
      [40, 29, 100, 255],
      [40, 32, 103, 255],
      [40, 32, 100, 252],
    ]) {
      await fails(expectGolden(withSpot(spot), golden), /1 of 128 pixels differ by more than 2 \(0 allowed\)/);
      await expectGolden(withSpot(spot), golden, { tolerance: 3 });
      await expectGolden(withSpot(spot), golden, { maxDifferingPixels: 1 });
    }
  });

  it('says where and by how much, writes the pictures, and takes them back once the test passes', async () => {
    await approve(paint(shade));
    const picture = withSpot([40, 32, 190, 255]);
    await fails(
      expectGolden(picture, golden),
      /\(5, 2\) is \[40, 32, 190, 255\], expected \[40, 32, 100, 255\]: off by 90/,
    );
    assert.deepEqual(await decode(reported('actual.png')[0]), [...picture.data]);
    const difference = await decode(reported('difference.png')[0]);
    const marked = difference.flatMap((value, i) => (i % 4 === 0 && value !== difference[i + 1] ? i / 4 : []));
    assert.deepEqual(marked, [2 * 16 + 5]);
    assert.match(readFileSync(reported('.html')[0], 'utf8'), /1 golden image fails[^]*says where and by how much/);
    await expectGolden(paint(shade), golden);
    assert.deepEqual(reported('.png'), []);
    assert.match(readFileSync(reported('.html')[0], 'utf8'), /No golden images fail/);
  });

  it('makes one whole report of failures that come at once, and lists each once', async () => {
    const paths = Array.from({ length: 60 }, (_, i) => join(folder.path, `ü${i % 50}.png`));
    const listed = () => {
      const page = readFileSync(join(reports, 'report.html'), 'utf8');
      const goldens = [...page.matchAll(/<section[^]*?ü(\d+)\.png[^]*?<\/section>/g)].map(([, i]) => Number(i));
      return [Number(/<h1>(\d+)/.exec(page)[1]), goldens.sort((a, b) => a - b)];
    };
    const range = (start, end) => Array.from({ length: end - start }, (_, i) => start + i);
    await Promise.all(paths.map((path) => fails(expectGolden(paint(shade), path), /report\.html/)));
    assert.deepEqual(listed(), [50, range(0, 50)]);
    process.env.SCORIA_UPDATE_GOLDENS = '1';
    await Promise.all(paths.slice(0, 20).map((path) => expectGolden(paint(shade), path)));
    assert.deepEqual(listed(), [30, range(20, 50)]);
  });

  it('fails on another size, even with the same bytes', async () => {
    const grey = () => [9, 9, 9, 255];
    await approve(paint(grey, 16, 8));
    await fails(
      expectGolden(paint(grey, 8, 16), golden, { maxDifferingPixels: 1000 }),
      /is 8x16, but the golden is 16x8/,
    );
  });

  it('lets a faint change pass in perceptual mode, and not a plain one', async () => {
    await approve(paint(shade));
    const faint = paint((x, y) => shade(x, y).with(2, 106));
    await fails(expectGolden(faint, golden), /128 of 128/);
    await expectGolden(faint, golden, { perceptual: true });
    await fails(expectGolden(faint, golden, { perceptual: { threshold: 0.001 } }), /differ visibly/);
    await fails(expectGolden(withSpot([255, 255, 255, 255]), golden, { perceptual: true }), /1 of 128.*\(5, 2\)/);
  });

  it('stores 8-bit images byte for byte, top row first, whatever their format says', async () => {
    const data = Uint8Array.of(200, 100, 50, 128, 1, 2, 3, 0);
    for (const [format, stored] of [
      ['rgba8unorm', [...data]],
      ['rgba8unorm-srgb', [...data]],
      ['bgra8unorm', [50, 100, 200, 128, 3, 2, 1, 0]],
    ]) {
      const image = t.gpu.createImage({ width: 1, height: 2, format, data });
      await approve(image);
      assert.deepEqual(await decode(golden), stored);
      await expectGolden(image, golden, { tolerance: 0 });
    }
  });

  it('stores fewer channels, 16 bits and linear floats as a viewer would show them', async () => {
    for (const [pixels, stored] of [
      [{ format: 'r8unorm', data: Uint8Array.of(7) }, [7, 7, 7, 255]],
      [{ format: 'rg8unorm', data: Uint8Array.of(7, 8) }, [7, 8, 0, 255]],
      [{ channels: 2, data: Uint8Array.of(7, 8) }, [7, 7, 7, 8]],
      [{ channels: 3, data: Uint8Array.of(7, 8, 9) }, [7, 8, 9, 255]],
      [{ data: Uint8Array.of(0, 1, 2, 3, 4).subarray(1) }, [1, 2, 3, 4]],
      [{ format: 'r16unorm', data: Uint16Array.of(0x8080) }, [128, 128, 128, 255]],
      [{ format: 'rgba16float', data: Float32Array.of(0.5, 0, 1, 0.2) }, [188, 0, 255, 51]],
    ]) {
      await approve({ width: 1, height: 1, ...pixels });
      assert.deepEqual(await decode(golden), stored);
    }
  });

  it('reads a golden that an optimiser has rewritten', async () => {
    const picture = paint((x) => [x * 16, x * 16, x * 16, 255]);
    await approve(picture);
    const original = readFileSync(golden);
    for (const rewrite of [
      (image) => image.removeAlpha().png({ progressive: true }),
      (image) => image.removeAlpha().toColourspace('b-w').png(),
      (image) => image.png({ palette: true, dither: 0 }),
      (image) => image.withIccProfile('srgb').png(),
    ]) {
      writeFileSync(golden, await rewrite(sharp(original)).toBuffer());
      await expectGolden(picture, golden, { tolerance: 0 });
    }
  });

  it('names a golden that is not a picture, and fails even where no report can be written', async () => {
    await approve(paint(shade));
    writeFileSync(golden, 'version https://git-lfs.github.com/spec/v1\n');
    await fails(
      expectGolden(paint(shade), golden),
      /scène 1\.png: .*Git LFS pointer.*git lfs pull(?![^]*SCORIA_UPDATE)/,
    );
    await fails(
      expectGolden(paint(shade), golden, { reportDirectory: join(golden, 'below') }),
      /No report was written/,
    );
  });

  it('refuses what a PNG would hide', async () => {
    const pixel = (format, data) => expectGolden({ width: 1, height: 1, format, data }, golden);
    await assertInvalid(() => pixel('r32float', Float32Array.of(4)), 'picture', { message: /\(0, 0\) has 4/ });
    await assertInvalid(() => pixel('r32float', Float32Array.of(NaN)), 'picture');
    await assertInvalid(() => pixel('r32uint', Uint32Array.of(1)), 'picture');
    await assertInvalid(() => pixel('rgb10a2unorm', Uint32Array.of(1)), 'picture');
    const urls = ['data:,a.png', 'file:///a%2Fb.png', 'file:///a%00.png'].map((url) => new URL(url));
    for (const path of ['lossy.jpg', 'a\0.png', ...urls]) {
      await assertInvalid(() => expectGolden(paint(shade), path), 'golden');
    }
    await assertInvalid(() => expectGolden(paint(shade), golden, { threshold: 1 }), 'threshold');
  });
});
