import { openDevice } from 'scoria';
import { filter } from 'scoria/filters';
import { expectGolden } from 'scoria/testing';

const gpu = await openDevice({ shadingRate: 'auto' });
const sampler = gpu.createSampler({ imageProcessing: true });
await expectGolden(await filter(gpu, 'photo.jpg').blur({ sigma: 2 }).toImage(), 'photo.png');
sampler.dispose();

// @ts-expect-error A format is a string union, not any string.
gpu.createImage({ width: 1, height: 1, format: 'rgba9unorm' });
