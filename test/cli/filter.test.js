import assert from 'node:assert/strict';
import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import sharp from 'sharp';
import { bigEndian, useFiles, withPngChunk } from '../filters/support.js';
import { scoria } from './support.js';

describe('scoria filter', function () {
  this.timeout(60_000);
  const file = useFiles();
  const run = (...args) => scoria(['filter', ...args]);
  const write = (name) =>
    sharp({ create: { width: 40, height: 20, channels: 3, background: '#3380cc' } }).toFile(file(name));
  const sizeOf = async (name) => {
    const { width, height, format } = await sharp(readFileSync(file(name))).metadata();
    return `${width}x${height} ${format}`;
  };

  it('runs its steps in the order given', async () => {
    await write('a.png');
    const { status, stderr } = run(
      file('a.png'),
      '--crop',
      '10x20+5+0',
      '--resize',
      'x10',
      '--blur',
      '1',
      '-o',
      file('b.png'),
    );
    assert.equal(status, 0, stderr);
    assert.match(stderr, /^\[1\/1\] .*a\.png -> .*b\.png \(5x10\)/);
    assert.deepEqual([...(await sharp(file('b.png')).raw().toBuffer()).subarray(0, 3)], [0x33, 0x80, 0xcc]);
  });

  it('goes on past a bad file and a clash of names, and fails', async () => {
    await Promise.all(['a.png', 'a.jpg', 'café 1.JPG'].map(write));
    writeFileSync(file('bad.png'), 'text');
    const inputs = ['bad.png', 'a.png', 'a.jpg', 'café 1.JPG'].map((name) => file(name));
    const { status, stderr } = run(
      ...inputs,
      '--resize',
      '8x8',
      '--fit',
      'cover',
      '--format',
      'webp',
      '-q',
      '-o',
      file('out'),
    );
    assert.equal(status, 1);
    assert.match(stderr, /cannot read .*bad\.png/);
    assert.match(stderr, /a\.jpg: .*a\.webp is already the output of .*a\.png/);
    assert.match(stderr, /2 of 4 files failed/);
    assert.deepEqual(readdirSync(file('out')).sort(), ['a.webp', 'café 1.webp']);
    assert.equal(await sizeOf('out/a.webp'), '8x8 webp');
  });

  it('replaces an input, by any of its names, only when asked to', async () => {
    await write('a.png');
    mkdirSync(file('other'));
    linkSync(file('a.png'), file('other/a.png'));
    for (const output of [file(), file('other/a.png')]) {
      const { status, stderr } = run(file('a.png'), '--resize', '10', '--overwrite', '-o', output);
      assert.deepEqual([status, await sizeOf('a.png')], [1, '40x20 png']);
      assert.match(stderr, /is an input; use --in-place/);
    }
    rmSync(file('other/a.png'));
    assert.equal(run(file('a.png'), file('a.png'), '--resize', '10', '--in-place').status, 1);
    assert.equal(await sizeOf('a.png'), '10x5 png');
  });

  it('replaces another file only when asked to', async () => {
    await Promise.all(['a.png', 'b.jpg'].map(write));
    const args = [file('a.png'), '--resize', '10', '-o', file('b.jpg')];
    assert.match(run(...args).stderr, /exists; use --overwrite/);
    assert.equal(await sizeOf('b.jpg'), '40x20 jpeg');
    assert.equal(run(...args, '--overwrite').status, 0);
    assert.equal(await sizeOf('b.jpg'), '10x5 jpeg');
  });

  it('says that it wrote only the first frame of an animation', async () => {
    await write('a.png');
    writeFileSync(file('a.png'), withPngChunk(readFileSync(file('a.png')), 'acTL', bigEndian(2, 0)));
    assert.match(run(file('a.png'), '-o', file('b.png')).stderr, /40x20, the first of 2 frames/);
  });

  it('shows --background through transparency in a JPEG', async () => {
    await sharp({ create: { width: 8, height: 8, channels: 4, background: '#0000' } }).toFile(file('a.png'));
    assert.equal(run(file('a.png'), '--background', '255,255,255', '-o', file('a.jpg')).status, 0);
    assert.deepEqual(new Set(await sharp(file('a.jpg')).raw().toBuffer()), new Set([255]));
  });

  it('exits with 2 on a wrong command line, and writes nothing', () => {
    const output = ['-o', file('out/')];
    const cases = [
      [[], /--output/],
      [['--resize', 'big', ...output], /800x600/],
      [['--blur', '5000', ...output], /sigma.*1000/],
      [['--quality', '0', ...output], /1 to 100/],
      [['b.png', '-o', file('one.png')], /must be a folder/],
    ];
    for (const [args, message] of cases) {
      const { status, stderr } = run('a.png', ...args);
      assert.equal(status, 2, stderr);
      assert.match(stderr, message);
    }
    assert.equal(existsSync(file('out')), false);
  });
});
