import assert from 'node:assert/strict';
import { createPipeline, drawInto, fragmentOf, glsl, range, rowsOf, valuesOf } from '../core/support.js';
import { assertInvalid, useDeviceWith, useValidatedDevice } from '../support/device.js';
import { needFeature, needViews } from '../support/skip.js';
import { fill, FILL, SPLITTING_DRAWS } from './support.js';

const input = (index, declaration) =>
  `layout(input_attachment_index = ${index}, binding = ${index}) uniform ${declaration};`;
const NEXT = fragmentOf('uint', 'subpassLoad(last).r + 1u', input(0, 'usubpassInput last'));
const R8 = { format: 'r8uint' };

describe('input attachments', () => {
  describe('that are bound by name', () => {
    const t = useValidatedDevice();
    const image = (more) => t.own(t.gpu.createImage({ width: 3, height: 2, ...R8, ...more }));

    it("are read at the fragment's pixel, beside a texture of the same type", async () => {
      const declarations = `${input(0, 'usubpassInput last')} layout(binding = 1) uniform usampler2D other;`;
      const fragment = fragmentOf('uint', 'subpassLoad(last).r + texelFetch(other, ivec2(1, 0), 0).r', declarations);
      const [last, next] = [image({ data: Uint8Array.from(range(6)) }), image()];
      const pipeline = await createPipeline(t.gpu, { fragment });
      const drawing = (target) => () =>
        drawInto(t.gpu, { color: [{ image: target }] }, pipeline, (pass) => {
          pass.bind({ last, other: { image: last, sampler: t.gpu.createSampler() } });
          pass.draw(3);
        });
      await drawing(next)();
      assert.deepEqual(await rowsOf(next), ['123', '456']);
      await assertInvalid(drawing(last), 'bind.last', { message: /also being rendered to/ });
      await assert.rejects(createPipeline(t.gpu, { fragment, inputAttachments: [0] }), /dynamicRenderingLocalRead/);
    });

    it("are read in the view's layer", async function () {
      needViews(this, t.gpu);
      const [last, next] = [image({ layers: 2, data: Uint8Array.from(range(12)) }), image({ layers: 2 })];
      await drawInto(
        t.gpu,
        { views: 2, color: [{ image: next }] },
        await createPipeline(t.gpu, { fragment: NEXT, views: 2 }),
        (pass) => {
          pass.bind({ last });
          pass.draw(3);
        },
      );
      assert.deepEqual(await valuesOf(next), range(12, 1));
    });

    it('are read by sample', async () => {
      const [last, next] = [image({ samples: 4 }), image()];
      const masked = await createPipeline(t.gpu, { samples: 4, sampleMask: 0b0100 });
      await drawInto(t.gpu, { color: [{ image: last }] }, masked);
      const fragment = fragmentOf('uint', 'subpassLoad(last, int(gl_FragCoord.x)).r', input(0, 'usubpassInputMS last'));
      await drawInto(t.gpu, { color: [{ image: next }] }, await createPipeline(t.gpu, { fragment }), (pass) => {
        pass.bind({ last });
        pass.draw(3);
      });
      assert.deepEqual(await rowsOf(next), ['001', '001']);
    });
  });

  describe('of the same pass', () => {
    const t = useDeviceWith('dynamicRenderingLocalRead');
    const strip = (more) => t.own(t.gpu.createImage({ width: 4, height: 1, ...R8, ...more }));
    before(function () {
      needFeature(this, t.gpu, 'dynamicRenderingLocalRead');
    });

    it('give what earlier draws left in a colour target and in depth', async () => {
      const format = 'depth32float-stencil8';
      const targets = [R8, R8];
      const fragment = glsl(`${input(0, 'subpassInput depth')} ${input(2, 'usubpassInput albedo')}
        layout(location = 1) out uint lit;
        void main() { lit = subpassLoad(albedo).r * 10u + uint(subpassLoad(depth).r * 8.0); }`);
      const depthStencil = { format, depthCompare: 'always', depthWriteEnabled: false };
      const [surfaces, light] = await Promise.all([
        createPipeline(t.gpu, { ...FILL, targets, depthStencil: { format } }),
        createPipeline(t.gpu, { fragment, targets, depthStencil, inputAttachments: ['depth', null, 0] }),
      ]);
      const lit = strip();
      const color = [{ image: strip(), clear: [9, 0, 0, 0], discard: true }, { image: lit }];
      await drawInto(
        t.gpu,
        { color, depth: { image: strip({ format }), clear: 1, discard: true } },
        surfaces,
        (pass) => {
          fill(pass, { value: 1, z: 0.25 }, [0, 1]);
          fill(pass, { value: 2, z: 0.5 }, [0, 3]);
          pass.setPipeline(light);
          pass.setScissorRect(0, 0, 4, 1);
          pass.draw(3);
          pass.setPipeline(surfaces);
          fill(pass, { value: 5, z: 0 });
        },
      );
      assert.deepEqual(await valuesOf(lit), [12, 24, 24, 98]);
    });

    for (const views of [undefined, 2]) {
      it(`let each draw build on the last, across a split, with ${views ?? 'no'} views`, async () => {
        const image = strip({ layers: views, data: Uint8Array.from(range(4 * (views ?? 1))) });
        const [next, idle] = await Promise.all([
          createPipeline(t.gpu, { fragment: NEXT, inputAttachments: [0], views }),
          createPipeline(t.gpu, { views }),
        ]);
        await drawInto(t.gpu, { views, color: [{ image }] }, next, (pass) => {
          for (let i = 0; i < 3; i++) pass.draw(3);
          pass.setPipeline(idle);
          for (let i = 0; i < SPLITTING_DRAWS; i++) pass.draw(3, 0);
          pass.setPipeline(next);
          pass.draw(3);
        });
        assert.deepEqual(await valuesOf(image), range(4 * (views ?? 1), 4));
      });
    }

    it('must exist, and suit the shader', async () => {
      for (const inputAttachments of [[1], ['depth'], [], [null]])
        await assertInvalid(() => createPipeline(t.gpu, { fragment: NEXT, inputAttachments }), 'inputAttachments[0]');
      const fragment = fragmentOf('uint', 'uint(subpassLoad(last).r)', input(0, 'subpassInput last'));
      const pipeline = await createPipeline(t.gpu, { fragment, inputAttachments: [0] });
      await assert.rejects(drawInto(t.gpu, { color: [{ image: strip() }] }, pipeline), /declares float texels/);
    });
  });
});
