import assert from 'node:assert/strict';
import { useValidatedDevice } from '../support/device.js';
import { runExample } from './support/examples.js';

describe('the shading-rate examples', () => {
  const t = useValidatedDevice();

  it('foveated differs a little from full rate, has no hole, and names its path', async () => {
    const { saved, log, paths } = await runExample(t.gpu, 'foveated');
    assert.deepEqual([...saved.keys()], ['foveated', 'foveated-rates']);
    assert.deepEqual(paths, [t.gpu.shadingRate.path]);
    assert.match(log, new RegExp(`on the '${paths[0]}' path`));
    const decibels = Number(/([\d.]+) dB/.exec(log)[1]);
    assert.ok(decibels > 30 && decibels < 45, `${decibels} dB`);
    assert.ok(saved.get('foveated').data.every((value, i) => i % 4 < 3 || value === 255));
  });

  it('foliage keeps the outlines of full rate with a mask or a pre-pass, and loses them with discard', async () => {
    const { saved, log } = await runExample(t.gpu, 'foliage');
    const [withDiscard, withMask = 0] = /: (.*)/.exec(log)[1].match(/\d+/g).map(Number);
    assert.ok(withDiscard > 5000 && withMask < 100, `${withDiscard} and ${withMask}`);
    const { width, height, data } = saved.get('foliage');
    const pixels = new Uint32Array(data.slice().buffer);
    const leaves = (panel) =>
      Array.from(
        { length: height ** 2 },
        (_, i) => pixels[Math.floor(i / height) * width + panel * height + (i % height)] !== pixels[0],
      );
    assert.ok(leaves(2).join() === leaves(0).join(), "the pre-pass gives full rate's outlines");
  });
});
