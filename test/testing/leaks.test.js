import { filter } from 'scoria/filters';
import { expectPixel, useDevice } from 'scoria/testing';

describe('the leak check', () => {
  const t = useDevice();

  it('does not blame a test for what the library keeps between calls', async () => {
    const grey = { width: 4, height: 4, channels: 1, data: new Uint8Array(16).fill(51) };
    await expectPixel(await filter(t.gpu, grey).blur({ sigma: 1 }).resize({ width: 2 }).toPixels(), [1, 1], 51);
    t.gpu.createWeightView(t.gpu.imageProcessing.kernels.catmullRom({ numPhases: 4 }));
  });
});
