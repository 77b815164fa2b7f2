import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { useFolder } from '../support/folder.js';
import { resultOf } from './support.js';

describe('the pipeline cache', () => {
  const folder = useFolder();
  /** Gives how many bytes the driver was handed from disk. */
  const run = (pipelineCache = folder.path, dispose = true) =>
    resultOf('cache.renderWithCache', { argument: { pipelineCache, dispose } });
  const onlyFile = () => {
    const names = readdirSync(folder.path);
    assert.equal(names.length, 1, names.join());
    return join(folder.path, names[0]);
  };

  it('is saved, even with nothing disposed, and given to the driver next time', async () => {
    assert.equal(await run(folder.path, false), 0);
    assert.ok((await run()) >= 32);
  });

  it('is never given to the driver once it is damaged, and is written anew', async () => {
    await run();
    const path = onlyFile();
    const sound = readFileSync(path);
    const flipped = Buffer.from(sound);
    flipped[flipped.length - 1] ^= 1;
    for (const damaged of [flipped, sound.subarray(0, -5), Buffer.alloc(sound.length), '']) {
      writeFileSync(path, damaged);
      assert.equal(await run(), 0);
    }
    assert.ok((await run()) >= 32);
  });

  it('is left as one sound file by processes that race', async () => {
    await Promise.all([run(), run(), run()]);
    onlyFile();
    assert.ok((await run()) >= 32);
  });

  it('is skipped where it cannot be written', async () => {
    await run();
    const path = onlyFile();
    assert.equal(await run(join(path, 'below')), 0);
    rmSync(path);
    mkdirSync(path);
    assert.equal(await run(), 0);
    onlyFile();
  });
});
