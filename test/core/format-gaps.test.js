import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { addon } from '#binding';
import { assertInvalid, useDeviceWith } from '../support/device.js';
import { skipUnless } from '../support/skip.js';
import { createPipeline, drawInto, glsl, valuesOf } from './support.js';

const [R32_UINT, D32_SFLOAT_S8_UINT] = [98, 130];
const READ_WITHOUT_FORMAT = 1n << 31n;

describe('an adapter with gaps in its formats', () => {
  before(() => {
    const { prototype } = addon().Vulkan;
    const { call } = prototype;
    mock.method(prototype, 'call', function (name, args) {
      const result = call.call(this, name, args);
      if (name !== 'vkGetPhysicalDeviceFormatProperties2') return result;
      if (args.format === D32_SFLOAT_S8_UINT) result.pFormatProperties.optimalTilingFeatures = 0n;
      if (args.format === R32_UINT) result.pFormatProperties.optimalTilingFeatures &= ~READ_WITHOUT_FORMAT;
      return result;
    });
  });
  after(() => mock.restoreAll());
  const t = useDeviceWith();

  it('keeps depth24plus-stencil8 in 24 bits, and still writes, tests and reads it as floats', async function () {
    const format = 'depth24plus-stencil8';
    assert.equal(t.gpu.adapter.formats['depth32float-stencil8'], undefined);
    skipUnless(this, t.gpu.adapter.formats[format], 'the adapter has no 24-bit depth');
    const image = t.createImage({ width: 3, height: 1, format: 'r8uint' });
    const depth = t.createImage({ width: 3, height: 1, format });
    depth.write(Float32Array.of(0, 0.25, 1));
    const depthStencil = { format, depthCompare: 'less', depthWriteEnabled: false };
    const pipeline = t.own(await createPipeline(t.gpu, { depthStencil }));
    await drawInto(t.gpu, { color: [{ image }], depth: { image: depth } }, pipeline);
    assert.deepEqual(await valuesOf(image), [0, 1, 1]);
    const [near, middle, far] = await valuesOf(depth);
    assert.deepEqual([near, far], [0, 1]);
    assert.ok(Math.abs(middle - 0.25) < 2 ** -24);
  });

  it('refuses to load from a storage image with no declared format, though it may store to it', async () => {
    const picture = t.createImage({ width: 1, height: 1, format: 'r32uint' });
    const store = async (value) => {
      const shader = glsl(`#extension GL_EXT_shader_image_load_formatted : require
        layout(binding = 0) uniform uimage2D picture;
        void main() { imageStore(picture, ivec2(0), ${value}); }`);
      const kernel = t.own(await t.gpu.createComputePipeline({ shader }));
      await t.gpu.submit((cmd) => cmd.dispatch(kernel, { groups: 1, bind: { picture } }));
    };
    await store('uvec4(imageSize(picture).x + 6)');
    assert.deepEqual(await valuesOf(picture), [7]);
    await assertInvalid(() => store('imageLoad(picture, ivec2(0))'), 'bind.picture', { vuid: '07028' });
  });
});
