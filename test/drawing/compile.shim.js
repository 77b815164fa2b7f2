// Turnip and RADV on their shims check and compile everything but run nothing, so this only records and submits.
import assert from 'node:assert/strict';
import { tsImport } from 'tsx/esm/api';
import { createPipeline, drawInto, evaluate, fragmentOf } from '../core/support.js';
import { useDeviceWith, useValidatedDevice } from '../support/device.js';
import { needFeature, skipUnless } from '../support/skip.js';
import { fill, FILL } from './support.js';

const CONSERVATIVE = 'VK_EXT_conservative_rasterization';

describe('drawing, on a driver that only compiles', () => {
  const t = useDeviceWith('meshShader', 'dynamicRenderingLocalRead', 'indexTypeUint8', CONSERVATIVE);
  // `evaluate` leaves its results to the device.
  const plain = useValidatedDevice({ allowLeaks: true });
  const target = (format = 'r8uint', more = {}) => t.own(t.gpu.createImage({ width: 64, height: 64, format, ...more }));
  const buffer = () => t.own(t.gpu.createBuffer({ size: 64 }));

  it('takes gaps, logicOp, minSampleShading, a dynamic bias, discarding, 8-bit indices and a count in a buffer', async function () {
    needFeature(this, t.gpu, 'indexTypeUint8');
    const depthStencil = { format: 'depth32float', depthBias: 'dynamic' };
    const state = {
      targets: [{ format: 'r8uint' }, null],
      logicOp: 'xor',
      samples: 4,
      minSampleShading: 1,
      depthStencil,
    };
    const color = [{ image: target('r8uint', { samples: 4 }), resolve: target(), discard: true }, null];
    const depth = { image: target('depth32float', { samples: 4 }), clear: 1, discard: true };
    await drawInto(t.gpu, { color, depth }, await createPipeline(t.gpu, { ...FILL, ...state }), (pass) => {
      pass.setDepthBias(2, 1);
      fill(pass);
      pass.setIndexBuffer(buffer(), 'uint8');
      pass.drawIndexedIndirect(buffer(), 0, buffer());
    });
  });

  it('rasterizes conservatively', async function () {
    skipUnless(this, t.gpu.extensions.has(CONSERVATIVE), `the adapter lacks ${CONSERVATIVE}`);
    await drawInto(
      t.gpu,
      { color: [{ image: target() }] },
      await createPipeline(t.gpu, { primitive: { conservative: 'overestimate' } }),
    );
  });

  it('reads input attachments, in both ways, and with views', async function () {
    needFeature(this, t.gpu, 'dynamicRenderingLocalRead');
    const input = 'layout(input_attachment_index = 0, binding = 0) uniform usubpassInput last;';
    const fragment = fragmentOf('uint', 'subpassLoad(last).r + 1u', input);
    for (const views of [undefined, 2]) {
      const [bound, local] = await Promise.all(
        [undefined, [0]].map((inputAttachments) => createPipeline(t.gpu, { fragment, views, inputAttachments })),
      );
      await drawInto(t.gpu, { views, color: [{ image: target('r8uint', { layers: views }) }] }, bound, (pass) => {
        pass.bind({ last: target('r8uint', { layers: views }) });
        pass.draw(3);
        pass.setPipeline(local);
        pass.draw(3);
      });
    }
  });

  it('binds texel buffers and swizzles', async () => {
    const { gpu } = plain;
    const declarations = 'layout(binding = 0) uniform samplerBuffer a; layout(binding = 1) uniform sampler2D b;';
    const image = gpu.createImage({ width: 4, height: 4, format: 'rgba8unorm' }).createView({ swizzle: 'bgr1' });
    const bind = {
      a: gpu.createBufferView(gpu.createBuffer({ size: 4 }), { format: 'rgba8unorm' }),
      b: { image, sampler: gpu.createSampler() },
    };
    assert.equal(
      (await evaluate(gpu, declarations, ['texelFetch(a, 0).r + texture(b, vec2(0)).r'], { bind })).length,
      1,
    );
  });

  it('draws the meshlets of the example', async function () {
    needFeature(this, t.gpu, 'meshShader');
    const { cameraFor, createField } = await tsImport('../../examples/support/meshlets.ts', import.meta.url);
    const field = await createField(t.gpu);
    for (const each of Object.values(field.buffers)) t.own(each);
    const targets = { color: [{ image: target('rgba8unorm') }], depth: { image: target('depth32float'), clear: 1 } };
    const { counts } = await drawInto(t.gpu, targets, field.pipeline, (pass) =>
      pass.count('all', () => {
        field.draw(pass, cameraFor(1), 2);
        pass.drawMeshTasksIndirect(buffer(), 0, buffer());
      }),
    );
    assert.deepEqual(Object.keys(counts), ['all']);
  });
});
