import assert from 'node:assert/strict';
import { createPipeline, drawInto, fragmentOf, glsl, range, vertexAt } from '../core/support.js';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { needFeature, needViews } from '../support/skip.js';
import { fill, FILL, SPLITTING_DRAWS, STORING } from './support.js';

const pick = (counts, name) => Object.fromEntries(Object.entries(counts).map(([label, count]) => [label, count[name]]));

describe('counts', () => {
  const t = useValidatedDevice();
  const target = (more) => t.own(t.gpu.createImage({ width: 8, height: 4, format: 'r8uint', ...more }));
  before(function () {
    needFeature(this, t.gpu, 'pipelineStatisticsQuery');
  });

  it('give the samples that pass, under labels that nest and repeat', async () => {
    const pipeline = await createPipeline(t.gpu, { ...FILL, depthStencil: { format: 'depth32float' } });
    const targets = { color: [{ image: target() }], depth: { image: target({ format: 'depth32float' }), clear: 1 } };
    const { counts } = await t.gpu.submit((cmd) => {
      cmd.count('frame', () =>
        cmd.render(targets, (pass) => {
          pass.setPipeline(pipeline);
          pass.count('near', () => fill(pass, { z: 0.1 }, [0, 3]));
          pass.count('far', () => pass.count('far', () => fill(pass, { z: 0.9 })));
          pass.count('hidden', () => pass.draw(3));
          pass.count('near', () => fill(pass, { z: 0.1 }, [7, 1]));
          pass.count('__proto__', () => undefined);
          fill(pass, { z: 0 }, [0, 2]);
        }),
      );
    });
    assert.deepEqual(pick(counts, 'samplesPassed'), { frame: 44, near: 16, far: 20, hidden: 0, ['__proto__']: 0 });
    const { inputAssemblyVertices, inputAssemblyPrimitives, computeShaderInvocations } = counts.frame;
    assert.deepEqual([inputAssemblyVertices, inputAssemblyPrimitives, computeShaderInvocations], [15, 5, 0]);
    assert.deepEqual((await t.gpu.submit(() => undefined)).counts, {});
  });

  it('lose nothing when a pass is restarted or split, each time that a list runs', async function () {
    needFeature(this, t.gpu, 'fragmentStoresAndAtomics');
    const [storing, plain] = await Promise.all([STORING, FILL].map((each) => createPipeline(t.gpu, each)));
    const [image, Total] = [target(), t.own(t.gpu.createBuffer({ size: 4 }))];
    const record = (cmd) =>
      cmd.render({ color: [{ image }] }, (pass) => {
        pass.count('all', () => {
          pass.setPipeline(storing);
          pass.bind({ Total });
          for (let i = 0; i < 3; i++) fill(pass, {}, [0, 1]);
          pass.setPipeline(plain);
          for (let i = 0; i < SPLITTING_DRAWS; i++) pass.draw(3);
        });
      });
    const list = t.own(t.gpu.createCommandList(record));
    for (const { counts } of await Promise.all([record, list, list, list].map((each) => t.gpu.submit(each)))) {
      const draws = SPLITTING_DRAWS + 3;
      assert.deepEqual([counts.all.samplesPassed, counts.all.inputAssemblyPrimitives], [draws * 4, draws]);
    }
  });

  it('sum the views, over more labels than one pool holds', async function () {
    needViews(this, t.gpu);
    const pipeline = await createPipeline(t.gpu, { ...FILL, views: 3 });
    const { counts } = await drawInto(
      t.gpu,
      { views: 3, color: [{ image: target({ layers: 3 }) }] },
      pipeline,
      (pass) => {
        for (let i = 0; i < 350; i++) pass.count(String(i), () => fill(pass, {}, [0, 1 + (i % 8)]));
      },
    );
    assert.deepEqual(
      Object.values(pick(counts, 'samplesPassed')),
      range(350).map((i) => 12 * (1 + (i % 8))),
    );
  });

  it('include dispatches, and leave out copies and the commands of a callback that threw', async () => {
    const shader = glsl(
      'layout(local_size_x = 8) in; layout(binding = 0) buffer Total { uint total; }; void main() { atomicAdd(total, 1); }',
    );
    const kernel = await t.gpu.createComputePipeline({ shader });
    const bind = { Total: t.own(t.gpu.createBuffer({ size: 4 })) };
    const { counts, timings } = await t.gpu.submit((cmd) => {
      const failing = () => {
        cmd.dispatch(kernel, { groups: 100, bind });
        throw new Error('taken back');
      };
      assert.throws(() => cmd.count('lost', failing), /taken back/);
      cmd.count('work', () => {
        cmd.dispatch(kernel, { groups: 2, bind });
        cmd.blit(target(), target({ width: 16 }));
        assert.throws(() => cmd.count('lost', failing), /taken back/);
        cmd.time('part', () => cmd.dispatch(kernel, { groups: 3, bind }));
      });
      cmd.dispatch(kernel, { groups: 1, bind });
    });
    assert.deepEqual(Object.keys(counts), ['work']);
    assert.deepEqual(
      Object.entries(counts.work).filter(([, value]) => value !== 0),
      [['computeShaderInvocations', 40]],
    );
    assert.ok(timings.part >= 0);
    await assertInvalid(() => t.gpu.submit((cmd) => cmd.count('a', async () => undefined)), 'callback');
  });

  it("leave out an extension's own dispatches and stages, on each shading-rate path", async () => {
    const vertex = vertexAt([
      [-1, -1],
      [3, -1],
      [-1, 3],
    ]);
    const fragment = fragmentOf('uint', 'uint(gl_FragCoord.x)');
    await t.eachPath('shadingRate', async (gpu) => {
      const { width, height } = gpu.shadingRate.texelSize;
      const rates = { width: 2, height: 1, format: 'r8uint', usage: ['shading-rate'], data: Uint8Array.of(0, 1) };
      const shadingRateImage = t.own(gpu.createImage(rates));
      const image = t.own(gpu.createImage({ width: width * 2, height, format: 'r8uint' }));
      const palettes = [
        ['2x2', 'none'],
        ['1x1', '2x2'],
      ];
      const pipelines = await Promise.all(
        palettes.map((palette) => createPipeline(gpu, { vertex, fragment, shadingRate: { palette } })),
      );
      const { counts } = await gpu.submit((cmd) => {
        cmd.count('all', () =>
          cmd.render({ color: [{ image }], shadingRateImage }, (pass) => {
            for (const pipeline of pipelines) {
              pass.setPipeline(pipeline);
              pass.draw(3);
            }
          }),
        );
      });
      const { samplesPassed, computeShaderInvocations, geometryShaderInvocations } = counts.all;
      assert.deepEqual(
        [samplesPassed, computeShaderInvocations, geometryShaderInvocations],
        [3 * width * height, 0, 0],
      );
    });
  });
});
