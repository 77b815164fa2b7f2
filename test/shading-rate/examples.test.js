import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { register } from 'tsx/esm/api';
import { useValidatedDevice } from '../support/device.js';

describe('the shading-rate examples', () => {
  const t = useValidatedDevice();

  /** The names that it saved, and the numbers that `figures` finds in what it printed. */
  async function run(name, figures) {
    // tsImport would give the example a second copy of scoria, which takes none of this device's images.
    const unregister = register();
    const { default: example } = await import(`../../examples/${name}.ts`).finally(unregister);
    const saved = [];
    const { mock: log } = mock.method(console, 'log', () => {});
    await example.run({ gpu: t.gpu, save: async (file) => saved.push(file) }).finally(() => log.restore());
    return [
      saved,
      ...figures
        .exec(log.calls.map((call) => call.arguments).join('\n'))
        .slice(1)
        .map(Number),
    ];
  }

  it('foveated differs a little from full rate', async () => {
    const [saved, speedUp, decibels] = await run('foveated', /speed-up +([\d.]+)x.* ([\d.]+) dB/s);
    assert.deepEqual(saved, ['foveated', 'foveated-rates']);
    assert.ok(speedUp > 0 && decibels > 30 && decibels < 40, `${decibels} dB`);
  });

  it('foliage keeps the outlines of full rate with a mask, and loses them with discard', async () => {
    const [, withDiscard, withMask] = await run('foliage', /(\d+) with discard, (\d+) with the mask/);
    assert.ok(withDiscard > 10_000 && withMask < 100, `${withDiscard} and ${withMask}`);
  });
});
