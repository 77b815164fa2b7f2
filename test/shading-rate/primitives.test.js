import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { KHR_PALETTE } from 'scoria';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { drawCombined } from './support/combined-rates.js';
import { createFrame, createPipeline, createRates, drawWith, RATED_ROWS, ratesIn } from './support/frames.js';
import { hasSampleCount } from './support/samples.js';
import { COMBINERS } from './support/scenes.js';

/** By combiner and sample count, what `drawCombined` gave on an H100's 'khr' path, with no emulation (driver 580). */
const RECORDED = JSON.parse(readFileSync(new URL('fixtures/h100-combined-rates.json', import.meta.url)));

const PLAIN = RATED_ROWS.replace(/gl_PrimitiveShadingRateEXT =.*/, '');
const geometryWith = (statement) => `#version 450
#extension GL_EXT_fragment_shading_rate : require
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
void main() { for (int i = 0; i < 3; i++) { gl_Position = gl_in[i].gl_Position; ${statement}; EmitVertex(); } }`;

describe('a rate for each primitive', () => {
  const t = useValidatedDevice();

  /** The rates of a triangle whose own is `code`, over one tile for each index, or with no rate image. */
  async function ratesOf(gpu, shadingRate, code, indices, options) {
    const pipeline = await createPipeline(gpu, shadingRate, {
      vertex: RATED_ROWS.replace('2.0 * gl_InstanceIndex / ROWS', '0.0'),
      ...options,
    });
    const image = t.own(createFrame(gpu, 16 * (indices?.length ?? 1)));
    const shadingRateImage = indices && t.own(createRates(gpu, indices));
    await gpu.submit((cmd) =>
      cmd.render({ color: [{ image, clear: [0, 0, 0, 0] }], shadingRateImage }, (pass) => {
        pass.setPipeline(pipeline);
        pass.setShadingRatePalette(['2x1', '1x2']);
        pass.draw(3, 1, 0, code);
      }),
    );
    return (await ratesIn(image)).join(' ');
  }

  for (const primitive of COMBINERS) {
    it(`joins every entry by '${primitive}' as an H100 does`, () =>
      t.eachPath('shadingRate', async (gpu) => {
        for (const samples of [1, 2, 4, 8].filter((count) => hasSampleCount(gpu, count)))
          assert.deepEqual((await drawCombined(gpu, primitive, samples)).rows, RECORDED[primitive][samples]);
      }));
  }

  it("leaves 'none' empty unless it replaces it, and works with no image and with a dynamic palette", () =>
    t.eachPath('shadingRate', async (gpu) => {
      const palette = ['2x1', 'none', '4/px'];
      assert.equal(await ratesOf(gpu, { palette, primitive: 'mul' }, 5, [0, 1, 2]), '4x2 none 2x2');
      assert.equal(await ratesOf(gpu, { palette, primitive: 'replace' }, 6, [0, 1, 2]), '2x4 2x4 2x4');
      assert.equal(await ratesOf(gpu, { palette, primitive: 'min' }, 10), '2x1');
      assert.equal(await ratesOf(gpu, { palette: 'dynamic', primitive: 'max' }, 1, [0, 1]), '2x2 1x2');
    }));

  it('takes the rate from the last stage, and as 1x1 where that writes none', () =>
    t.eachPath('shadingRate', async (gpu) => {
      const rate = { palette: ['2x2'], primitive: 'replace' };
      const geometry = geometryWith('gl_PrimitiveShadingRateEXT = 9');
      assert.equal(await ratesOf(gpu, rate, 1, undefined, { geometry }), '4x2');
      assert.equal(await ratesOf(gpu, rate, 1, undefined, { geometry: geometryWith('') }), '1x1');
      assert.equal(await ratesOf(gpu, { ...rate, primitive: 'max' }, 0, undefined, { vertex: PLAIN }), '2x2');
    }));

  it("is ignored under 'keep', and by a pipeline with no shadingRate", () =>
    t.eachPath('shadingRate', async (gpu) => {
      assert.equal(await ratesOf(gpu, { palette: ['2x1'], primitive: 'keep' }, 10), '2x1');
      assert.equal(await ratesOf(gpu, undefined, 10), '1x1');
    }));

  it('has to be given a combiner', async () => {
    const create = (primitive) => createPipeline(t.gpu, { primitive }, { vertex: RATED_ROWS });
    await assertInvalid(() => create(), 'shadingRate.primitive', { message: /gl_PrimitiveShadingRateEXT.*'max'/ });
    await assertInvalid(() => create('add'), 'shadingRate.primitive');
  });
});

describe('KHR_PALETTE', () => {
  const t = useValidatedDevice();

  it("reads a rate image in the KHR extension's codes", () =>
    t.eachPath('shadingRate', async (gpu) => {
      const codes = [0, 1, 2, 4, 5, 6, 8, 9, 10];
      const image = t.own(createFrame(gpu, 16 * codes.length));
      const shadingRateImage = t.own(createRates(gpu, codes));
      const pipeline = await createPipeline(gpu, { palette: KHR_PALETTE });
      await gpu.submit((cmd) => cmd.render({ color: [{ image }], shadingRateImage }, drawWith(pipeline)));
      assert.deepEqual(
        await ratesIn(image),
        RECORDED.replace[1].map((row) => row.split(' ')[0]),
      );
    }));
});
