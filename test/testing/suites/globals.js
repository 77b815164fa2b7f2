// For a runner whose functions are global, and which gives each file a realm of its own.
import { filter } from 'scoria/filters';
import { expectPixel, useDevice } from 'scoria/testing';
import { defineSuite } from './verdicts.js';

defineSuite(globalThis);

describe('another suite', () => {
  const t = useDevice();
  globalThis.afterAll(() => t.gpu.idle());

  it('passes with a filter, by way of a file', async () => {
    const grey = { width: 4, height: 4, channels: 1, data: new Uint8Array(16).fill(51) };
    const file = await filter(t.gpu, grey).blur({ sigma: 1 }).toBuffer({ format: 'avif', lossless: true });
    await expectPixel(await filter(t.gpu, file).resize({ width: 2 }).toPixels(), [1, 1], [51, 51, 51]);
  });
});
