// Turnip and RADV on their shims check and compile everything but run nothing, so these tests look at what reaches them.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { Op, Stream } from '#binding';
import { createAdaptiveRates, openDevice } from 'scoria';
import { tier, useDeviceWith, useValidatedDevice } from '../support/device.js';
import { needFeature, skipUnless } from '../support/skip.js';
import { drawScene } from './support/draw-scene.js';
import { runExample } from './support/examples.js';
import {
  CENTRES,
  createFrame,
  createPipeline,
  createRates,
  drawMeshRates,
  drawRates,
  drawWith,
  RATED_ROWS,
} from './support/frames.js';
import { drawFrame, fitFrame, makeFrame } from './support/random-frames.js';
import { decodeRecording, SCENE_FOLDER } from './support/recording.js';
import { COMBINERS } from './support/scenes.js';

describe('shading rates on a driver with VK_KHR_fragment_shading_rate', () => {
  const t = useValidatedDevice({ allowLeaks: true, imageProcessing: 'emulated' });
  const has2x4 = tier === 'adreno-830';
  const largest = tier === 'rdna2' ? '2x2' : '4x4';

  /** The rate commands and attachments that drawing with each palette in turn records. */
  async function commandsFor(palettes, shadingRateImage, options = {}) {
    const { gpu } = t;
    const pipelines = await Promise.all(
      palettes.map((palette) => createPipeline(gpu, palette && { palette }, options)),
    );
    const image = createFrame(gpu, 64, 16, { samples: options.samples, layers: options.views });
    const list = gpu.createCommandList((cmd) =>
      cmd.render({ color: [{ image }], views: options.views, shadingRateImage }, (pass) =>
        pipelines.forEach((each) => drawWith(each)(pass)),
      ),
    );
    await gpu.submit(list);
    return list.checkedCommands().commands.calls.flatMap(({ pFragmentSize: size, pRenderingInfo: { pNext } = {} }) => {
      if (size) return `${size.width}x${size.height}`;
      return pNext ? `attachment of ${pNext[0].shadingRateAttachmentTexelSize.width}` : [];
    });
  }

  it('takes the khr path', () => assert.equal(t.gpu.shadingRate.path, 'khr'));

  it("sets the pipeline's rate where there is no image, shrunk as NVIDIA shrinks it", async () => {
    assert.deepEqual(await commandsFor([[largest], ['2x1']]), [largest, '2x1']);
    assert.deepEqual(await commandsFor([['4x2']], undefined, { samples: 2 }), ['2x2']);
  });

  it('resolves an attachment once for each change of palette', async () => {
    const [first, second] = [
      ['1x1', '2x2'],
      ['2x1', 'none'],
    ];
    const commands = await commandsFor([first, undefined, first, second], createRates(t.gpu, [0, 1]));
    assert.deepEqual(commands, ['1x1', 'attachment of 8', '1x1', '1x1', 'attachment of 8']);
  });

  it('begins no empty pass before the first draw', async () => {
    const rates = createRates(t.gpu, [0, 1]);
    const spy = mock.method(Stream.prototype, 'op').mock;
    await commandsFor([['1x1', '2x2']], rates).finally(() => spy.restore());
    assert.equal(spy.calls.filter(({ arguments: [op] }) => op === Op.BeginRendering).length, 1);
  });

  it('gives each segment of a long pass the attachment and the rate', async () => {
    const { gpu } = t;
    const pipeline = await createPipeline(gpu, { palette: ['2x1'] });
    const list = gpu.createCommandList((cmd) =>
      cmd.render({ color: [{ image: createFrame(gpu) }], shadingRateImage: createRates(gpu, [0]) }, (pass) => {
        pass.setPipeline(pipeline);
        for (let i = 0; i < 16_000; i++) pass.draw(3);
      }),
    );
    await gpu.submit(list);
    const names = list.checkedCommands().commands.calls.filter((call) => typeof call === 'string');
    assert.deepEqual(
      names.toSorted(),
      ['vkCmdBeginRendering', 'vkCmdSetFragmentShadingRateKHR'].flatMap((name) => Array(3).fill(name)),
    );
  });

  it('fits palettes to the sizes that the hardware has', () => {
    const palette = ['1x1', '2x1', '4x2', '2x4', '4x4', 'none'];
    const fitted = tier === 'rdna2' ? ['2x2', '2x2', '2x2'] : ['4x2', has2x4 ? '2x4' : '2x2', '4x4'];
    assert.deepEqual(t.gpu.shadingRate.fitPalette(palette), ['1x1', '2x1', ...fitted, 'none']);
  });

  it('shades the palettes of the examples and of the adaptive map in hardware', async () => {
    const { gpu } = t;
    for (const name of ['foveated', 'foliage'])
      assert.deepEqual(new Set((await runExample(gpu, name)).paths), new Set(['khr']));
    for (const samples of [1, 2, 4]) {
      const { palette } = await createAdaptiveRates(gpu, { width: 64, height: 64, samples });
      assert.equal((await createPipeline(gpu, { palette }, { samples })).shadingRatePath, 'khr');
    }
  });

  it("emulates a size that the hardware lacks, from the hardware's largest within it", async function () {
    skipUnless(this, !has2x4, 'the adapter has every size');
    assert.equal((await createPipeline(t.gpu, { palette: ['2x4'] })).shadingRatePath, 'emulated');
    assert.deepEqual(await commandsFor([['2x4']]), ['2x2']);
    const fragment = CENTRES.replace('color =', 'gl_SampleMask[0] = 5; color =');
    assert.deepEqual(await commandsFor([['2x4']], undefined, { fragment }), []);
  });

  it('does not emulate for code that a constant switches off', async () => {
    const source = `#version 450
      layout(constant_id = 0) const bool SOFT = false;
      layout(location = 0) in vec2 uv;
      layout(location = 0) out vec4 color;
      void main() { color = (SOFT ? interpolateAtOffset(uv, vec2(0.25)) : uv).xyxy; }`;
    const pathWith = async (SOFT) =>
      (await createPipeline(t.gpu, { palette: ['2x2'] }, { fragment: { source, constants: { SOFT } } }))
        .shadingRatePath;
    assert.deepEqual([await pathWith(false), await pathWith(true)], ['khr', 'emulated']);
  });

  it('emulates views, from one layer of sizes that fit every view', async () => {
    const { gpu } = t;
    const pipeline = await createPipeline(gpu, { palette: ['1x1', '2x2'] }, { views: 2 });
    assert.equal(gpu.adapter.properties.layeredShadingRateAttachments, false);
    assert.equal(pipeline.shadingRatePath, 'emulated');
    const commands = await commandsFor(
      [['1x1', '2x2']],
      createRates(gpu, [
        [0, 1],
        [1, 1],
      ]),
      { views: 2 },
    );
    assert.deepEqual(commands, ['1x1', 'attachment of 8']);
  });

  it("joins a primitive's rate in hardware wherever that gives NVIDIA's sizes", async () => {
    const paths = {};
    for (const primitive of COMBINERS) {
      const pipeline = await createPipeline(t.gpu, { palette: ['1x1', '2x2'], primitive }, { vertex: RATED_ROWS });
      paths[primitive] = pipeline.shadingRatePath;
      await drawRates(t.gpu, createRates(t.gpu, [0, 1]), drawWith(pipeline));
    }
    const inHardware = { 'adreno-830': COMBINERS, 'adreno-730': [] }[tier] ?? ['min'];
    assert.deepEqual(
      COMBINERS.filter((primitive) => paths[primitive] === 'khr'),
      inHardware,
    );
  });

  it('takes another path beside a fragment density map', async function () {
    skipUnless(this, t.gpu.adapter.features.has('fragmentDensityMap'), 'the adapter lacks fragmentDensityMap');
    const gpu = t.own(await openDevice({ features: ['fragmentDensityMap'] }));
    assert.equal(gpu.shadingRate.path, 'emulated');
  });

  it('draws random frames with no message from the layer', async () => {
    for (let seed = 0; seed < 12; seed++) {
      const frame = fitFrame(t.gpu.adapter, makeFrame(seed, [2, 4]));
      assert.equal((await drawFrame(t.gpu, frame, true)).length, frame.poses.length);
    }
  });

  it('draws every recorded scene of up to four samples with no message from the layer', async () => {
    for (const file of readdirSync(SCENE_FOLDER)) {
      const { scene, channels } = decodeRecording(readFileSync(join(SCENE_FOLDER, file)));
      if (scene.samples > 4) continue;
      assert.equal((await drawScene(t.gpu, scene))[0].length, channels[0].length);
    }
  });
});

describe("a mesh shader's rates on a driver with VK_KHR_fragment_shading_rate", () => {
  const t = useDeviceWith('meshShader');

  it('compile with no message from the layer', async function () {
    needFeature(this, t.gpu, 'meshShader');
    const shadingRate = { palette: ['1x1', '2x2'], primitive: 'min' };
    assert.equal((await drawMeshRates(t.gpu, shadingRate, [[0, 1]], { RATED: 1 })).length, 1);
  });
});
