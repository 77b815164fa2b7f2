// What a user of the installed package would write. Mocha runs it in each folder that the package is installed in.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { openDevice } from 'scoria';
import { filter } from 'scoria/filters';
import { expectGolden, expectPixel, useDevice } from 'scoria/testing';
import { loadTexture } from 'scoria/textures';
import { drawTriangle } from './triangle.mjs';

describe('scoria', () => {
  const t = useDevice();

  it('renders a picture that matches its golden', async () => {
    const frame = await drawTriangle(t.gpu);
    await expectPixel(frame, [0, 0], [0, 0, 0, 255]);
    await expectGolden(frame, 'triangle.png');
    frame.dispose();
  });

  it('filters to and from a file', async () => {
    const checker = Uint8Array.of(0, 255, 255, 0);
    await filter(t.gpu, { width: 2, height: 2, channels: 1, data: checker }).toFile('checker.png');
    const { data } = await filter(t.gpu, 'checker.png').resize({ width: 1, kernel: 'box' }).toPixels();
    assert.equal(data[0], 188);
  });

  it('loads a texture', async () => {
    await expectGolden(await loadTexture(t.gpu, 'triangle.png'), 'triangle.png');
  });

  it('can be required', () => {
    const require = createRequire(import.meta.url);
    assert.equal(require('scoria').openDevice, openDevice);
    assert.equal(require('scoria/filters').filter, filter);
    assert.equal(require('scoria/testing').useDevice, useDevice);
  });
});
