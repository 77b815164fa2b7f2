// Shading-rate state across draws, passes and submits.
import assert from 'node:assert/strict';
import { useValidatedDevice } from '../support/device.js';
import { CENTRES, createPipeline, drawRates, drawWith, ownedBy, ratesIn } from './support/frames.js';

const PALETTE = ['1x1', '2x2', '4x4', 'none'];

const WRITE_RATES = `#version 450
layout(local_size_x = 4) in;
layout(binding = 0, r8ui) uniform writeonly uimage2D rates;
layout(push_constant) uniform Push { uint turn; };
void main() { imageStore(rates, ivec2(gl_LocalInvocationIndex, 0), uvec4((gl_LocalInvocationIndex + turn) % 4)); }`;

// A sloping triangle that crosses the viewport's edges and the near plane, yet covers all of it.
const SLOPE = `#version 450
invariant gl_Position;
const vec4 CORNERS[3] = {{-9.1, -4.3, -0.2, 1.3}, {9.7, -3.9, 1.1, 1.7}, {0.3, 9.3, 0.8, 1.1}};
void main() { gl_Position = CORNERS[gl_VertexIndex]; }`;

describe('shading rates in passes', () => {
  const t = useValidatedDevice();
  const { createFrame, createRates } = ownedBy(t);
  const onEachPath = (title, body) => it(title, () => t.eachPath('shadingRate', body));
  const inTiles = (pass, steps) =>
    steps.forEach((step, tile) => {
      pass.setScissorRect(16 * tile, 0, 16, 16);
      step();
      pass.draw(3);
    });

  onEachPath('switches between palettes and pipelines with none, keeping what was drawn', async (gpu) => {
    const [fine, plain, coarse] = await Promise.all(
      [{ palette: ['1x1', '2x1'] }, undefined, { palette: ['1x1', '4x4'] }].map((state) => createPipeline(gpu, state)),
    );
    const rates = await drawRates(gpu, createRates(gpu, [1, 1, 1, 1]), (pass) =>
      inTiles(
        pass,
        [fine, plain, coarse, fine].map((pipeline) => () => pass.setPipeline(pipeline)),
      ),
    );
    assert.deepEqual(rates, ['2x1', '1x1', '4x4', '2x1']);
  });

  onEachPath('keeps a dynamic palette across a pipeline that has its own', async (gpu) => {
    const [dynamic, fixed] = await Promise.all(
      ['dynamic', ['1x1', '2x2']].map((palette) => createPipeline(gpu, { palette })),
    );
    const rates = await drawRates(gpu, createRates(gpu, [1, 1, 1, 1]), (pass) => {
      pass.setShadingRatePalette(['1x1', '2x4']);
      inTiles(pass, [
        ...[dynamic, fixed, dynamic].map((pipeline) => () => pass.setPipeline(pipeline)),
        () => pass.setShadingRatePalette(['4x4', 'none']),
      ]);
    });
    assert.deepEqual(rates, ['2x4', '2x2', '2x4', 'none']);
  });

  onEachPath('keeps the rate image and a dynamic palette through a pass that is replayed in segments', async (gpu) => {
    const pipeline = await createPipeline(gpu, { palette: 'dynamic' });
    const drawNothing = (pass) => () => {
      for (let i = 0; i < 8000; i++) pass.draw(0);
    };
    const rates = await drawRates(gpu, createRates(gpu, [1, 2, 1, 0]), (pass) => {
      pass.setPipeline(pipeline);
      pass.setShadingRatePalette(['2x1', '2x4', '4x4']);
      inTiles(pass, Array(4).fill(drawNothing(pass)));
    });
    assert.deepEqual(rates, ['2x4', '4x4', '2x4', '2x1']);
  });

  onEachPath("does not carry one pass's rate image into the next", async (gpu) => {
    const draw = drawWith(await createPipeline(gpu, { palette: ['2x1', '4x4'] }));
    const frames = [createFrame(gpu), createFrame(gpu)];
    await gpu.submit((cmd) => {
      cmd.render({ color: [{ image: frames[0] }], shadingRateImage: createRates(gpu, [1, 5]) }, draw);
      cmd.render({ color: [{ image: frames[1] }] }, draw);
    });
    assert.deepEqual(await Promise.all(frames.map((each) => ratesIn(each))), [
      ['4x4', '1x1', '2x1', '2x1'],
      Array(4).fill('2x1'),
    ]);
  });

  onEachPath('follows a rate image that the GPU rewrites between passes', async (gpu) => {
    const draw = drawWith(await createPipeline(gpu, { palette: PALETTE }));
    const kernel = await gpu.createComputePipeline({ shader: WRITE_RATES });
    const rates = createRates(gpu, [0, 0, 0, 0], ['shading-rate', 'storage']);
    const frames = [createFrame(gpu), createFrame(gpu)];
    await gpu.submit((cmd) =>
      frames.forEach((image, turn) => {
        cmd.dispatch(kernel, { groups: 1, bind: { rates }, push: { turn } });
        cmd.render({ color: [{ image }], shadingRateImage: rates }, draw);
      }),
    );
    assert.deepEqual(await Promise.all(frames.map((each) => ratesIn(each))), [PALETTE, ['2x2', '4x4', 'none', '1x1']]);
  });

  onEachPath('follows a rate image that a draw of the same pass rewrites', async (gpu) => {
    const fragment = `#version 450
      layout(binding = 0, r8ui) uniform writeonly uimage2D rates;
      void main() { imageStore(rates, ivec2(gl_FragCoord.xy) / 16, uvec4(2)); }`;
    const [writer, rated] = await Promise.all([
      createPipeline(gpu, undefined, { fragment }),
      createPipeline(gpu, { palette: PALETTE }),
    ]);
    const rates = createRates(gpu, [1, 1, 1, 1], ['shading-rate', 'storage']);
    const drawn = await drawRates(gpu, rates, (pass) => {
      pass.bind({ rates });
      drawWith(rated)(pass);
      pass.setScissorRect(16, 0, 32, 16);
      for (const pipeline of [writer, rated]) drawWith(pipeline)(pass);
    });
    assert.deepEqual(drawn, ['2x2', '4x4', '4x4', '2x2']);
  });

  onEachPath("keeps its own images and pipelines out of the caller's leaks", async (gpu) => {
    const before = gpu.liveObjects().length;
    const [pipeline, rates, image] = [
      await createPipeline(gpu, { palette: PALETTE }),
      createRates(gpu, [1]),
      createFrame(gpu, 200, 200),
    ];
    await gpu.submit((cmd) => cmd.render({ color: [{ image }], shadingRateImage: rates }, drawWith(pipeline)));
    for (const each of [pipeline, rates, image]) each.dispose();
    assert.ok(gpu.liveObjects().length <= before);
  });

  onEachPath('reads the rate image anew at each submit of a command list', async (gpu) => {
    const pipeline = await createPipeline(gpu, { palette: PALETTE });
    const [rates, image] = [createRates(gpu, [0, 1, 2, 3]), createFrame(gpu)];
    const draws = t.own(gpu.createBuffer({ data: Uint32Array.of(3, 1, 0, 0) }));
    const list = gpu.createCommandList((cmd) =>
      cmd.render({ color: [{ image, clear: [0, 0, 0, 0] }], shadingRateImage: rates }, (pass) => {
        pass.setPipeline(pipeline);
        pass.drawIndirect(draws);
      }),
    );
    await gpu.submit(list);
    assert.deepEqual(await ratesIn(image), PALETTE);
    rates.write(Uint8Array.of(3, 2, 1, 0));
    await gpu.submit(list);
    assert.deepEqual(await ratesIn(image), PALETTE.toReversed());
  });

  onEachPath('takes a view of one level and layer', async (gpu) => {
    const rates = t.own(
      gpu.createImage({
        width: 8,
        height: 2,
        layers: 2,
        mipLevels: 2,
        format: 'r8uint',
        usage: ['shading-rate'],
      }),
    );
    rates.write(Uint8Array.of(0, 1, 2, 3), { mipLevel: 1, layer: 1 });
    const draw = drawWith(await createPipeline(gpu, { palette: PALETTE }));
    assert.deepEqual(await drawRates(gpu, rates.createView({ mipLevel: 1, layer: 1 }), draw), PALETTE);
  });

  describe('with a depth pre-pass', () => {
    async function drawTwice(gpu, first, second, fragment = CENTRES) {
      const create = (shadingRate, depthCompare, writeMask, options) =>
        createPipeline(gpu, shadingRate, {
          vertex: SLOPE,
          targets: [{ format: 'rgba32float', writeMask }],
          depthStencil: { format: 'depth32float', depthCompare },
          ...options,
        });
      const pipelines = await Promise.all([create(first, 'less', 0), create(second, 'equal', 15, { fragment })]);
      const [image, depth] = [createFrame(gpu), createFrame(gpu, 64, 16, { format: 'depth32float' })];
      await gpu.submit((cmd) =>
        pipelines.forEach((pipeline, i) =>
          cmd.render(
            { color: [{ image }], depth: { image: depth, clear: i === 0 ? 1 : undefined } },
            drawWith(pipeline),
          ),
        ),
      );
      return ratesIn(image);
    }
    const coarse = { palette: ['2x2'] };

    onEachPath(
      'passes an equal test at full rate from a shader that writes gl_FragCoord.z as its depth',
      async (gpu) => {
        const fragment = CENTRES.replace('color =', 'gl_FragDepth = gl_FragCoord.z; color =');
        assert.deepEqual(await drawTwice(gpu, undefined, { palette: ['1x1', '2x2'] }, fragment), Array(4).fill('1x1'));
      },
    );

    onEachPath('matches depths drawn with a shading rate or without, from any pipeline', async (gpu) => {
      const perSample = CENTRES.replace('gl_FragCoord.xy', 'gl_FragCoord.xy + gl_SampleID');
      for (const first of [undefined, {}, coarse]) {
        assert.deepEqual(await drawTwice(gpu, first, coarse), Array(4).fill('2x2'));
        assert.deepEqual(await drawTwice(gpu, first, {}), Array(4).fill('1x1'));
        assert.deepEqual(await drawTwice(gpu, first, undefined), Array(4).fill('1x1'));
        assert.deepEqual(await drawTwice(gpu, first, coarse, perSample), Array(4).fill('1x1'));
      }
    });
  });

  onEachPath('names the path that a pipeline took', async (gpu, path) => {
    const [rated, plain] = await Promise.all(
      [{ palette: gpu.shadingRate.fitPalette(PALETTE) }, undefined].map((state) => createPipeline(gpu, state)),
    );
    assert.deepEqual([rated.shadingRatePath, plain.shadingRatePath], [path, undefined]);
  });

  onEachPath('keeps lines and points inside a viewport, after triangles', async (gpu) => {
    const vertex = `#version 450
      void main() { gl_PointSize = 9; gl_Position = vec4(gl_VertexIndex * 1.8 - 0.9, gl_VertexIndex % 2 * 0.5, 0, 1); }`;
    const pipelines = await Promise.all(
      ['triangle-list', 'line-strip', 'point-list'].map((topology) =>
        createPipeline(gpu, undefined, { vertex, primitive: { topology } }),
      ),
    );
    const image = createFrame(gpu);
    await gpu.submit((cmd) =>
      cmd.render({ color: [{ image }] }, (pass) => {
        pass.setViewport(16, 0, 16, 16);
        for (const pipeline of pipelines) drawWith(pipeline)(pass);
      }),
    );
    assert.deepEqual(await ratesIn(image), ['none', 'mixed', 'none', 'none']);
  });
});
