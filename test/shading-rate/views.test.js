import assert from 'node:assert/strict';
import { createAdaptiveRates, createRateOverlay, foveatedRates } from 'scoria';
import { expectPixel } from 'scoria/testing';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { FULL_SCREEN } from '../support/shaders.js';
import { needViews } from '../support/skip.js';
import { createFrame, createPipeline, createRates, drawWith, ratesIn } from './support/frames.js';
import { hasSampleCount, readSamples } from './support/samples.js';

const PALETTE = ['1x1', '2x2', '4x4', 'none'];
const EYES = [
  [0, 1, 2, 3],
  [3, 2, 0, 1],
];
const named = (indices) => indices.map((index) => PALETTE[index]);

const SLANTED = `#version 450
#extension GL_EXT_multiview : require
layout(location = 0) out vec2 uv;
invariant gl_Position;
void main() {
  uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
  gl_Position = vec4(uv * vec2(2.5, 1.75) - vec2(1, 0.875) + 0.125 * VIEW * uv.yx, 0.5 * uv.x + 0.25 * gl_InstanceIndex * uv.y, 1);
}`;
const MASKED = `#version 450
#extension GL_EXT_multiview : require
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
  color = vec4(uv, dFdx(uv.x) + VIEW, gl_SampleMaskIn[0]);
  gl_SampleMask[0] = 0xb6d7;
}`;

describe('shading rates with views', () => {
  const t = useValidatedDevice();
  beforeEach(function () {
    needViews(this, t.gpu);
  });

  /** The rates that each view's row of tiles was shaded at. */
  async function ratesOfViews(gpu, shadingRateImage, views, shadingRate = { palette: PALETTE }) {
    const pipeline = await createPipeline(gpu, shadingRate, { views });
    const image = t.own(createFrame(gpu, 64, 16, { layers: views }));
    const color = [{ image, clear: [0, 0, 0, 0] }];
    await gpu.submit((cmd) => cmd.render({ views, color, shadingRateImage }, drawWith(pipeline)));
    return Promise.all(Array.from({ length: views }, (_, layer) => ratesIn(image, { layer })));
  }

  it('shades view n under layer n of the rates, or else under the first', () =>
    t.eachPath('shadingRate', async (gpu) => {
      const rates = t.own(createRates(gpu, EYES));
      const [left, right] = EYES.map(named);
      assert.deepEqual(await ratesOfViews(gpu, rates, 2), [left, right]);
      assert.deepEqual(await ratesOfViews(gpu, rates, 3), [left, right, left]);
      assert.deepEqual(await ratesOfViews(gpu, rates, 1), [left]);
      assert.deepEqual(await ratesOfViews(gpu, rates.createView({ layer: 1, layers: 1 }), 2), [right, right]);
      assert.deepEqual(
        await ratesOfViews(gpu, undefined, 2, { palette: ['2x1'] }),
        Array(2).fill(Array(4).fill('2x1')),
      );
    }));

  it("counts each view's fragments in a pass with no attachments", () =>
    t.eachPath('shadingRate', async (gpu) => {
      const fragment = `#version 450
        #extension GL_EXT_multiview : require
        layout(binding = 0) buffer Counts { uint counts[2]; };
        void main() { atomicAdd(counts[gl_ViewIndex], 1u); }`;
      const shadingRate = { palette: PALETTE };
      const pipeline = await gpu.createGraphicsPipeline({ vertex: FULL_SCREEN, fragment, views: 2, shadingRate });
      const Counts = t.own(gpu.createBuffer({ size: 8 }));
      const shadingRateImage = t.own(
        createRates(gpu, [
          [0, 1],
          [2, 3],
        ]),
      );
      await gpu.submit((cmd) =>
        cmd.render({ views: 2, size: { width: 32, height: 16 }, shadingRateImage }, (pass) => {
          pass.bind({ Counts });
          drawWith(pipeline)(pass);
        }),
      );
      assert.deepEqual([...new Uint32Array((await Counts.read()).slice().buffer)], [256 + 64, 16]);
    }));

  for (const [samples, sampleOrder] of [
    [1, 'default'],
    [4, 'sample-major'],
  ]) {
    it(`gives a stereo frame the bytes of two single ones: a pre-pass, ${samples}x, the ${sampleOrder} order`, () =>
      t.eachPath('shadingRate', async (gpu) => {
        assert.ok(hasSampleCount(gpu, samples));
        const draw = async (VIEW, views, indices) => {
          const [vertex, fragment] = [SLANTED, MASKED].map((source) => ({ source, defines: { VIEW } }));
          const shared = { vertex, samples, views, depthStencil: { format: 'depth32float' } };
          const depthStencil = { ...shared.depthStencil, depthCompare: 'equal' };
          const pipelines = await Promise.all([
            gpu.createGraphicsPipeline(shared),
            createPipeline(gpu, { palette: PALETTE, sampleOrder }, { ...shared, fragment, depthStencil }),
          ]);
          const [image, depth] = ['rgba32float', 'depth32float'].map((format) =>
            t.own(createFrame(gpu, 64, 16, { format, samples, layers: views })),
          );
          const shadingRateImage = t.own(createRates(gpu, indices));
          const passes = [
            { depth: { image: depth, clear: 1 } },
            { color: [{ image, clear: [0, 0, 0, 0] }], depth: { image: depth }, shadingRateImage },
          ];
          await gpu.submit((cmd) =>
            passes.forEach((options, i) => cmd.render({ ...options, views }, drawWith(pipelines[i]))),
          );
          return Promise.all([image, depth].map((each) => readSamples(gpu, each)));
        };
        const [stereo, left, right] = await Promise.all([
          draw('gl_ViewIndex', 2, EYES),
          ...EYES.map((indices, view) => draw(view, undefined, indices)),
        ]);
        for (const i of [0, 1]) assert.deepEqual(stereo[i], Float32Array.of(...left[i], ...right[i]));
        for (const [color] of [left, right]) assert.ok(color.filter(Boolean).length > color.length / 8);
      }));
  }

  it('foveates each layer around its own gaze', async () => {
    const size = { width: 64, height: 16 };
    const layers = [{ gaze: { x: 8, y: 8 } }, { gaze: { x: 56, y: 8 }, radii: [30] }, {}];
    const rates = t.own(t.gpu.createImage(foveatedRates({ ...size, radii: [9, 30], layers })));
    const wanted = [
      [0, 0, 1, 2],
      [1, 0, 0, 0],
      [1, 0, 0, 1],
    ];
    assert.deepEqual(await ratesOfViews(t.gpu, rates, 3), wanted.map(named));
    assert.deepEqual(foveatedRates({ ...size, layers: 2 }), foveatedRates({ ...size, layers: [{}, {}] }));
    await assertInvalid(() => foveatedRates({ ...size, layers: [] }), 'layers');
    await assertInvalid(() => foveatedRates({ ...size, layers: [{}, { gaze: { x: 1 } }] }), 'layers[1].gaze.y');
    await assertInvalid(() => foveatedRates({ ...size, radii: [2, 1], layers: [{}] }), 'radii[1]');
  });

  it("adapts each layer to that view's last frame, and shows each under the overlay", () =>
    t.eachPath('shadingRate', async (gpu) => {
      // Noise in the first tile of the left eye and in the last of the right; the rest is flat.
      const grey = (x, y, layer) => (x >> 4 === 3 * layer && x % 16 > 0 ? 200 * ((x + y) % 2) : 0);
      const data = Uint8Array.from({ length: 8192 }, (_, i) => grey((i >> 2) % 64, (i >> 8) % 16, i >> 12));
      const size = { width: 64, height: 16, layers: 2 };
      const frame = t.own(gpu.createImage({ ...size, format: 'rgba8unorm', data }));
      const adaptive = t.own(await createAdaptiveRates(gpu, size));
      const overlay = t.own(await createRateOverlay(gpu, { format: 'rgba8unorm' }));
      const { image: shadingRateImage, palette } = adaptive;
      await gpu.submit((cmd) => {
        adaptive.update(cmd, frame);
        overlay.draw(cmd, { image: frame, shadingRateImage, palette, opacity: 1 });
      });
      const left = ['1x1', ...Array(3).fill(palette.at(-1))];
      assert.deepEqual(await ratesOfViews(gpu, shadingRateImage, 2, { palette }), [left, left.toReversed()]);
      const blue = [0x20, 0x70, 0xff, 255];
      for (const layer of [0, 1]) await expectPixel(frame, [8 + 48 * layer, 8], blue, { layer, tolerance: 1 });
      const one = frame.createView({ layer: 1, layers: 1 });
      await assertInvalid(() => gpu.submit((cmd) => adaptive.update(cmd, one)), 'frame', { message: /layers/ });
    }));
});
