import assert from 'node:assert/strict';
import { openDevice, UnsupportedError } from 'scoria';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { skipUnless } from '../support/skip.js';
import { createPipeline, drawRates, drawWith, ownedBy } from './support/frames.js';

const at = (pixelX, pixelY = 0, sample = 0) => ({ pixelX, pixelY, sample });
const pair = (changes) => ({ shadingRate: '2x1', sampleCount: 1, sampleLocations: [at(1), at(0)], ...changes });

/** What is wrong, the order, the path within it, and the rule's number. */
const BAD_ORDERS = [
  ...['1x1', '4/px', 'none', '3x3'].map((shadingRate) => [
    `the rate ${shadingRate}`,
    [pair({ shadingRate })],
    '[0].shadingRate',
    '02073',
  ]),
  ...[0, 3, 32, '1'].map((sampleCount) => [
    `the sample count ${sampleCount}`,
    [pair({ sampleCount })],
    '[0].sampleCount',
    '02074',
  ]),
  ['too few locations', [pair({ sampleLocations: [at(0)] })], '[0].sampleLocations', '02075'],
  ['too many locations', [pair({ sampleLocations: [at(0), at(1), at(1)] })], '[0].sampleLocations', '02075'],
  [
    '32 samples',
    [{ shadingRate: '4x4', sampleCount: 2, sampleLocations: Array(32).fill(at(0)) }],
    '[0].sampleLocations',
    '02076',
  ],
  ['a location twice', [pair({ sampleLocations: [at(1), at(1)] })], '[0].sampleLocations[1]', '02077'],
  ['a pixel too far right', [pair({ sampleLocations: [at(0), at(2)] })], '[0].sampleLocations[1].pixelX', '02078'],
  ['a negative pixel', [pair({ sampleLocations: [at(-1), at(0)] })], '[0].sampleLocations[0].pixelX', '02078'],
  [
    'a pixel too far down',
    [pair(), pair({ sampleLocations: [at(0, 1), at(1)] })],
    '[1].sampleLocations[0].pixelY',
    '02079',
  ],
  ['a sample too high', [pair({ sampleLocations: [at(0), at(1, 0, 1)] })], '[0].sampleLocations[1].sample', '02080'],
  ['a misspelt field', [pair({ samples: 1 })], '[0].samples'],
  ['a hole', [pair({ sampleLocations: [at(0), undefined] })], '[0].sampleLocations[1]'],
  ['a type with orders beside it', { sampleOrderType: 'default', orders: [pair()] }, ''],
  ['an unknown name', 'row-major', ''],
];

const BAD_PALETTES = [
  ['no entries', [], '', '02071'],
  ['17 entries', Array(17).fill('1x1'), '', '02071'],
  ['an empty one in a list', [['2x2'], []], '[1]', '02071'],
  ['an unknown rate', ['1x1', '8x8'], '[1]'],
  ['a bare rate', '2x2', ''],
];

describe('the rules of shading rates', () => {
  const t = useValidatedDevice();
  const { createFrame, createRates } = ownedBy(t);
  const onEachPath = (title, body) => it(title, () => t.eachPath('shadingRate', body));
  const inPass = (gpu, record) => () => drawRates(gpu, undefined, record);

  for (const [title, sampleOrder, path, vuid] of BAD_ORDERS) {
    onEachPath(`refuses an order with ${title}`, async (gpu) => {
      await assertInvalid(() => createPipeline(gpu, { sampleOrder }), `shadingRate.sampleOrder${path}`, { vuid });
      await assertInvalid(
        inPass(gpu, (pass) => pass.setSampleOrder(sampleOrder)),
        `sampleOrder${path}`,
        { vuid },
      );
    });
  }

  onEachPath('refuses two orders for one rate and sample count', async (gpu) => {
    const sampleOrder = [pair(), pair()];
    await assertInvalid(() => createPipeline(gpu, { sampleOrder }), 'shadingRate.sampleOrder[1]', { vuid: '02234' });
    await assertInvalid(
      inPass(gpu, (pass) => pass.setSampleOrder(sampleOrder)),
      'sampleOrder[1]',
      { vuid: '02235' },
    );
  });

  onEachPath('accepts orders that are never used, and an empty list', async (gpu) => {
    const sampleLocations = Array.from({ length: 16 }, (_, i) => at(i & 3, (i >> 2) & 1, i >> 3));
    for (const sampleOrder of [[], [{ shadingRate: '4x2', sampleCount: 2, sampleLocations }]]) {
      const pipeline = await createPipeline(gpu, { palette: ['4x2'], sampleOrder });
      assert.deepEqual(await drawRates(gpu, undefined, drawWith(pipeline)), Array(4).fill('4x2'));
    }
  });

  for (const [title, palette, path, vuid] of BAD_PALETTES) {
    onEachPath(`refuses a palette with ${title}`, async (gpu) => {
      await assertInvalid(() => createPipeline(gpu, { palette }), `shadingRate.palette${path}`, { vuid });
      await assertInvalid(
        inPass(gpu, (pass) => pass.setShadingRatePalette(palette)),
        `palette${path}`,
        { vuid },
      );
    });
  }

  onEachPath('counts palettes against viewports', async (gpu) => {
    const { maxViewports } = gpu.adapter.limits;
    const palettes = (count) => Array(count).fill(['2x2']);
    const create = (count, viewports) => () => createPipeline(gpu, { palette: palettes(count) }, { viewports });
    await assertInvalid(create(2, 3), 'shadingRate.palette', { vuid: '02056' });
    await assertInvalid(create(maxViewports + 1, 1), 'shadingRate.palette', { vuid: '02055' });
    const set = (palette, first) => inPass(gpu, (pass) => pass.setShadingRatePalette(palette, first));
    await assertInvalid(set(['2x2'], maxViewports), 'firstViewport', { vuid: '02067' });
    await assertInvalid(set(palettes(2), maxViewports - 1), 'palette', { vuid: '02067' });
  });

  onEachPath('refuses a draw before its dynamic state is set', async (gpu) => {
    const ordered = await createPipeline(gpu, { sampleOrder: 'dynamic' });
    await assertInvalid(inPass(gpu, drawWith(ordered)), 'sampleOrder', { vuid: '09233' });
    const two = await createPipeline(gpu, { palette: 'dynamic' }, { viewports: 2 });
    await assertInvalid(inPass(gpu, drawWith(two)), 'palette', { vuid: '09234' });
    const onlyFirst = (pass) => {
      pass.setShadingRatePalette(['2x2'], 0);
      drawWith(two)(pass);
    };
    await assertInvalid(inPass(gpu, onlyFirst), 'palette', { vuid: '08637', message: /viewport 1/ });
  });

  onEachPath('refuses an image that could not be a rate image', async (gpu) => {
    for (const [changes, path, vuid] of [
      [{ depth: 2 }, 'dimension', '02082'],
      [{ dimension: 'cube' }, 'dimension', '02086'],
      [{ samples: 4 }, 'samples', '02083'],
      [{ format: 'r8unorm' }, 'format', '02087'],
      [{ viewFormats: ['r8unorm'] }, 'viewFormats', '02087'],
    ]) {
      const options = { width: 4, height: 4, format: 'r8uint', usage: ['shading-rate'], ...changes };
      await assertInvalid(() => t.own(gpu.createImage(options)), path, { vuid });
    }
  });

  onEachPath('refuses to bind what is not a rate image', async (gpu) => {
    const bind = (image) => () => drawRates(gpu, image, () => {});
    const plain = (changes) => t.own(gpu.createImage({ width: 4, height: 4, format: 'r8uint', ...changes }));
    await assertInvalid(bind(plain({ depth: 2 })), 'shadingRateImage', { vuid: '02059' });
    await assertInvalid(bind(createFrame(gpu)), 'shadingRateImage', { vuid: '02060' });
    await assertInvalid(bind(plain()), 'shadingRateImage', { vuid: '02061' });
    await assertInvalid(bind([0, 1]), 'shadingRateImage', { message: /an image or a view/ });
    const view = createRates(gpu, [0]).createView();
    view.dispose();
    await assertInvalid(bind(view), 'shadingRateImage', { message: /disposed/ });
    const image = createRates(gpu, [0], ['shading-rate', 'attachment']);
    const feedback = () => gpu.submit((cmd) => cmd.render({ color: [{ image }], shadingRateImage: image }));
    await assertInvalid(feedback, 'shadingRateImage', { message: /also being rendered to/ });
  });

  onEachPath('refuses unknown options, and ignores later changes to known ones', async (gpu) => {
    await assertInvalid(() => createPipeline(gpu, { pallete: ['2x2'] }), 'shadingRate.pallete');
    await assertInvalid(() => createPipeline(gpu, '2x2'), 'shadingRate');
    const palette = ['2x2'];
    const pending = createPipeline(gpu, { palette });
    palette[0] = '8x8';
    assert.deepEqual(await drawRates(gpu, undefined, drawWith(await pending)), Array(4).fill('2x2'));
  });

  onEachPath("reports its path, and NVIDIA's limits", (gpu, path) => {
    assert.deepEqual(gpu.shadingRate, {
      path,
      texelSize: { width: 16, height: 16 },
      paletteSize: 16,
      maxCoarseSamples: 16,
    });
  });

  it('refuses an unknown path, and features that exclude the one that was asked for', async () => {
    await assertInvalid(() => openDevice({ shadingRate: 'amd' }), 'shadingRate');
    for (const [kind, vuid] of Object.entries({ pipeline: '04478', primitive: '04479', attachment: '04480' })) {
      await assertInvalid(
        () => openDevice({ shadingRate: 'nv', features: [`${kind}FragmentShadingRate`] }),
        'features',
        { vuid },
      );
    }
  });

  onEachPath('fits only a valid palette, and changes it only for the sizes that khr lacks', async (gpu, path) => {
    const { fitPalette } = gpu.shadingRate;
    await assertInvalid(() => fitPalette(['2x2', '3x3']), 'palette[1]');
    await assertInvalid(() => fitPalette([]), 'palette');
    await assertInvalid(() => fitPalette(['2x2'], 3), 'samples');
    const palette = ['none', '4/px', '1x1', '2x2', ...(path === 'khr' ? [] : ['2x4', '4x4'])];
    assert.deepEqual(fitPalette(palette), palette);
  });

  it('refuses khr beside a fragment density map', () =>
    assertInvalid(() => openDevice({ shadingRate: 'khr', features: ['fragmentDensityMap'] }), 'features', {
      vuid: '04483',
    }));

  it('rejects a path that the adapter lacks', async function () {
    skipUnless(this, t.gpu.shadingRate.path !== 'nv', 'the adapter has every path');
    await assert.rejects(openDevice({ shadingRate: 'nv' }), (error) => {
      return error instanceof UnsupportedError && /VK_NV_shading_rate_image.*'emulated'/.test(error.message);
    });
  });
});
