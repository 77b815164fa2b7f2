// Turnip checks and compiles everything but runs nothing, so these tests look at what reaches it.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { useValidatedDevice } from '../support/device.js';
import { drawScene } from './support/draw-scene.js';
import { createFrame, createPipeline, createRates, drawWith } from './support/frames.js';
import { decodeRecording, SCENE_FOLDER } from './support/recording.js';

describe('shading rates on Turnip', () => {
  const t = useValidatedDevice({ imageProcessing: 'emulated' });

  /** The rate commands and attachments that drawing with each palette in turn records. */
  async function commandsFor(palettes, shadingRateImage, options = {}) {
    const { gpu } = t;
    const pipelines = await Promise.all(
      palettes.map((palette) => createPipeline(gpu, palette && { palette }, options)),
    );
    const image = createFrame(gpu, 64, 16, { samples: options.samples });
    const list = gpu.createCommandList((cmd) =>
      cmd.render({ color: [{ image }], shadingRateImage }, (pass) => pipelines.forEach((each) => drawWith(each)(pass))),
    );
    await gpu.submit(list);
    return list.recorded.stream.calls.flatMap(({ pFragmentSize: size, pRenderingInfo: { pNext } = {} }) => {
      if (size) return `${size.width}x${size.height}`;
      return pNext ? `attachment of ${pNext[0].shadingRateAttachmentTexelSize.width}` : [];
    });
  }

  it('takes the khr path', () => assert.equal(t.gpu.shadingRate.path, 'khr'));

  it("sets the pipeline's rate where there is no image, shrunk as NVIDIA shrinks it", async () => {
    assert.deepEqual(await commandsFor([['4x4'], ['2x1']]), ['4x4', '2x1']);
    assert.deepEqual(await commandsFor([['4x2']], undefined, { samples: 2 }), ['2x2']);
  });

  it('resolves an attachment once for each change of palette', async () => {
    const [first, second] = [
      ['1x1', '2x2'],
      ['2x1', 'none'],
    ];
    const commands = await commandsFor([first, undefined, first, second], createRates(t.gpu, [0, 1]));
    assert.deepEqual(commands, ['attachment of 8', '1x1', '1x1', 'attachment of 8', '2x1']);
  });

  it('gives each part of a long pass the attachment and the rate', async () => {
    const { gpu } = t;
    const pipeline = await createPipeline(gpu, { palette: ['2x1'] });
    const list = gpu.createCommandList((cmd) =>
      cmd.render({ color: [{ image: createFrame(gpu) }], shadingRateImage: createRates(gpu, [0]) }, (pass) => {
        pass.setPipeline(pipeline);
        for (let i = 0; i < 16_000; i++) pass.draw(3);
      }),
    );
    await gpu.submit(list);
    const names = list.recorded.stream.calls.filter((call) => typeof call === 'string');
    assert.deepEqual(names, Array(3).fill(['vkCmdBeginRendering', 'vkCmdSetFragmentShadingRateKHR']).flat());
  });

  it('emulates what the extension would not do exactly', async () => {
    assert.deepEqual(await commandsFor([['1x2']], undefined, { samples: 4, sampleMask: 5 }), []);
  });

  it('draws every recorded scene of up to four samples with no message from the layer', async () => {
    for (const file of readdirSync(SCENE_FOLDER)) {
      const { scene, channels } = decodeRecording(readFileSync(join(SCENE_FOLDER, file)));
      if (scene.samples > 4) continue;
      assert.equal((await drawScene(t.gpu, scene))[0].length, channels[0].length);
    }
  });
});
