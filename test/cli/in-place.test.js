import assert from 'node:assert/strict';
import { chmodSync, chownSync, linkSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import sharp from 'sharp';
import { avifFixture, bigEndian, noise, useFiles, withPngChunk, withSharp } from '../filters/support.js';
import { skipUnless } from '../support/skip.js';
import { scoria } from './support.js';

const CROP = { left: 0, top: 0, width: 12, height: 8 };
const ADOBE_RGB = [31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000];
const EXIF = { IFD0: { Copyright: 'Ada' } };
const XMP = '<x:xmpmeta xmlns:x="adobe:ns:meta/"/>';
const picture = (channels, Type) => withSharp(noise(20, 16, { channels, Type }));

describe('scoria filter --in-place', () => {
  const file = useFiles();
  const run = (env) =>
    scoria(['filter', ...readdirSync(file()).map((name) => file(name)), '--crop', '12x8', '--in-place'], env);

  /** Resolves to each file's bytes. A value is those, or a sharp that makes them. */
  async function write(files) {
    const entries = Object.entries(files).map(async ([name, value]) => {
      const bytes = Buffer.isBuffer(value) ? value : await value.toBuffer();
      writeFileSync(file(name), bytes);
      return [name, bytes];
    });
    return Object.fromEntries(await Promise.all(entries));
  }

  it('keeps depth, alpha, losslessness, the profile and other metadata', async () => {
    const originals = await write({
      'grey.png': picture(2).toColourspace('b-w').withExif(EXIF).png(),
      'deep.png': picture(4, Uint16Array).toColourspace('rgb16').withIccProfile('p3').withDensity(300).png(),
      'text.png': withPngChunk(await picture(3).png().toBuffer(), 'tEXt', Buffer.from('Title\0Harbour')),
      'lossless.webp': picture(4).withIccProfile('p3').withXmp(XMP).webp({ lossless: true }),
      'lossless.avif': picture(3).avif({ lossless: true }),
      'ten-bits.avif': avifFixture('ten-bits'),
      'named-wrongly.jpg': picture(4).png(),
      'photo.jpg': picture(3)
        .withIccProfile('p3')
        .withExif(EXIF)
        .jpeg({ progressive: true, chromaSubsampling: '4:4:4' }),
    });
    const { status, stderr } = run();
    assert.equal(status, 0, stderr);
    for (const [name, original] of Object.entries(originals)) {
      const versions = [original, readFileSync(file(name))];
      const [old, now] = await Promise.all(versions.map((bytes) => sharp(bytes).metadata()));
      assert.deepEqual([now.width, now.height], [12, 8], name);
      const fields = 'format channels bitsPerSample icc xmp comments density isProgressive chromaSubsampling';
      for (const field of fields.split(' ')) assert.deepEqual(now[field], old[field], `${field} of ${name}`);
      assert.equal(now.exif.includes('Ada'), old.exif?.includes('Ada') ?? false, name);
      const space = old.depth === 'ushort' ? 'rgb16' : 'srgb';
      const [wanted, actual] = await Promise.all(
        versions.map((bytes) =>
          sharp(bytes, { ignoreIcc: true }).extract(CROP).toColourspace(space).raw(old).toBuffer(),
        ),
      );
      const tolerance = name === 'photo.jpg' ? 24 : 0;
      assert.ok(
        actual.every((value, i) => Math.abs(value - wanted[i]) <= tolerance),
        name,
      );
    }
  });

  it('turns a photo upright once, and adds the alpha that a step asks for', async () => {
    await write({ 'a.png': picture(3).withMetadata({ orientation: 6 }).png() });
    const pad = ['--resize', '20x20', '--fit', 'contain', '--background', '1,2,3,4'];
    assert.equal(scoria(['filter', file('a.png'), ...pad, '--in-place']).status, 0);
    const data = await sharp(readFileSync(file('a.png')), { autoOrient: true })
      .raw()
      .toBuffer();
    assert.deepEqual([data[3], data[2 * 4 + 3], data[19 * 4 + 3]], [4, 255, 4]);
  });

  it('refuses, with the cause, each file that would lose something, and goes on', async () => {
    const png = await picture(3).png().toBuffer();
    const jpeg = await picture(3).jpeg().toBuffer();
    const frames = () => sharp([png, Buffer.from(jpeg)], { join: { animated: true } });
    const cases = {
      'moving.gif': [frames().gif(), /2 frames/],
      'moving.webp': [frames().webp(), /2 frames/],
      'moving.png': [withPngChunk(png, 'acTL', bigEndian(2, 0)), /2 frames/],
      'pages.tiff': [frames().tiff(), /2 frames or pages/],
      'tags.tiff': [picture(3).tiff(), /tags/],
      'ink.jpg': [picture(3).toColourspace('cmyk').jpeg(), /CMYK/],
      'noted.jpg': [
        Buffer.concat([jpeg.subarray(0, 2), Buffer.from('\xff\xfe\0\x06note', 'latin1'), jpeg.subarray(2)]),
        /Comment/,
      ],
      'wide.png': [withPngChunk(png, 'cHRM', bigEndian(...ADOBE_RGB)), /colour tags/],
      'wide.avif': [avifFixture('display-p3'), /colour tags/],
      'drawing.svg': [
        Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"/>'),
        /cannot write svg/,
      ],
      'locked.png': [png, /read-only/],
      'linked.png': [png, /hard links/],
    };
    const originals = await write(Object.fromEntries(Object.entries(cases).map(([name, [value]]) => [name, value])));
    await write({ 'fine.png': png });
    chmodSync(file('locked.png'), 0o444);
    linkSync(file('linked.png'), file('other-name.png'));
    const { status, stderr } = run();
    assert.equal(status, 1);
    for (const [name, [, cause]] of Object.entries(cases)) {
      assert.match(
        stderr.split('\n').find((line) => line.includes(`] ${file(name)}:`) || line.includes(`write ${file(name)}:`)),
        cause,
      );
      assert.ok(readFileSync(file(name)).equals(originals[name]), name);
    }
    assert.equal((await sharp(readFileSync(file('fine.png'))).metadata()).width, 12);
  });

  it('keeps the owner', async function () {
    skipUnless(this, process.getuid?.() === 0, 'only root can give a file away');
    await write({ 'a.png': picture(3).png() });
    chownSync(file('a.png'), 1234, 5678);
    assert.equal(run().status, 0);
    const { uid, gid } = statSync(file('a.png'));
    assert.deepEqual([uid, gid], [1234, 5678]);
  });

  it('leaves only the original when it is interrupted during a write', async () => {
    const originals = await write({ 'a.png': picture(3).png() });
    const { signal, status, stderr } = run({
      NODE_OPTIONS: `--import=${new URL('interrupt-write.js', import.meta.url)}`,
    });
    assert.equal(signal ?? status, process.platform === 'win32' ? 0xc000013a : 'SIGINT', stderr);
    assert.deepEqual(readdirSync(file()), ['a.png']);
    assert.ok(readFileSync(file('a.png')).equals(originals['a.png']));
  });
});
