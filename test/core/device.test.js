import assert from 'node:assert/strict';
import { inspect } from 'node:util';
import { listAdapters, openDevice } from 'scoria';
import { assertInvalid, needLayer, useValidatedDevice, withValidatedDevice } from '../support/device.js';
import { needFeature, skipUnless } from '../support/skip.js';
import { createPipeline, draw, evaluate, glsl, rowsOf, wordsOf } from './support.js';

describe('adapters', () => {
  const t = useValidatedDevice();

  it('list at least what Vulkan 1.3 guarantees', async () => {
    const { features, limits, properties, formats, vulkanVersion } = (await listAdapters()).find(
      ({ uuid }) => uuid === t.gpu.adapter.uuid,
    );
    assert.match(vulkanVersion, /^1\.([3-9]|\d\d)\.\d+$/);
    assert.ok(features.has('dynamicRendering') && features.has('robustBufferAccess'));
    assert.ok(limits.maxImageDimension2D >= 4096 && limits.maxComputeWorkGroupCount[2] >= 65535);
    assert.ok(properties.maxBufferSize >= 2 ** 30 && properties.subgroupSize >= 1);
    const { sampleCounts, sampled, filterable, storage, attachment, blendable } = formats.rgba8unorm;
    assert.deepEqual([sampled, filterable, storage, attachment, blendable], Array(5).fill(true));
    assert.ok(sampleCounts.includes(4));
    assert.equal(formats.r32uint.blendable, false);
  });

  it('are chosen by name, pattern or entry', async () => {
    const { adapter } = t.gpu;
    for (const selector of [
      adapter.name.slice(1, 7).toUpperCase(),
      new RegExp(`^${adapter.name.slice(0, 4)}`, 'g'),
      adapter,
    ]) {
      await withValidatedDevice({ adapter: selector }, (gpu) => assert.equal(gpu.adapter.name, adapter.name));
    }
    const error = await openDevice({ adapter: 'no such thing' }).catch((caught) => caught);
    assert.equal(error.name, 'UnsupportedError');
    assert.ok(error.message.includes(adapter.name));
  });
});

describe('a device', () => {
  const t = useValidatedDevice();

  it('enables a further feature on request, and a shader that lacks it is told how', async function () {
    const feature = 'shaderBufferFloat32AtomicAdd';
    skipUnless(this, t.gpu.adapter.features.has(feature), `the adapter lacks ${feature}`);
    const shader = glsl(`#extension GL_EXT_shader_atomic_float : require
      layout(binding = 0) buffer Sum { float sum; };
      void main() { atomicAdd(sum, 0.5); }`);
    await assert.rejects(t.gpu.createComputePipeline({ shader }), {
      name: 'UnsupportedError',
      message: /Open the device with .features/,
    });
    await withValidatedDevice({ features: [feature] }, async (gpu) => {
      assert.ok(gpu.extensions.has('VK_EXT_shader_atomic_float'));
      const [kernel, Sum] = [await gpu.createComputePipeline({ shader }), gpu.createBuffer({ size: 4 })];
      await gpu.submit((cmd) => cmd.dispatch(kernel, { groups: 5, bind: { Sum } }));
      assert.deepEqual(await wordsOf(Sum, Float32Array), [2.5]);
    });
  });

  it('names an extension or a feature that the adapter lacks', async () => {
    await assert.rejects(openDevice({ extensions: ['VK_EXT_absent'] }), {
      name: 'UnsupportedError',
      message: /VK_EXT_absent/,
    });
    await assert.rejects(openDevice({ features: ['geometryShaders'] }), {
      name: 'UnsupportedError',
      message: /geometryShaders/,
    });
  });

  it('chains a struct onto a sampler, and it takes effect', async function () {
    needFeature(this, t.gpu, 'samplerFilterMinmax');
    const uncheckedNext = [
      { sType: 'VkSamplerReductionModeCreateInfo', reductionMode: 'VK_SAMPLER_REDUCTION_MODE_MAX' },
    ];
    const image = t.createImage({ width: 2, height: 1, format: 'r16float', data: Float32Array.of(2, 4) });
    const bind = { image: { image, sampler: t.gpu.createSampler({ filter: 'linear', uncheckedNext }) } };
    const middle = ['textureLod(image, vec2(0.5), 0.0).r'];
    assert.deepEqual(await evaluate(t.gpu, 'layout(binding = 0) uniform sampler2D image;', middle, { bind }), [4]);
  });

  it("chains structs onto images, views and pipelines, where the layer sees them, with the objects' labels", async function () {
    needLayer(this);
    const twice = (struct) => ({ label: 'marked', uncheckedNext: [struct, struct] });
    const shape = { width: 1, height: 1, format: 'r8uint' };
    const feedback = { sType: 'VkPipelineCreationFeedbackCreateInfo', pPipelineCreationFeedback: {} };
    for (const [create, expected] of [
      [
        () => t.createImage({ ...shape, ...twice({ sType: 'VkImageFormatListCreateInfo' }) }),
        /VkImageCreateInfo-sType-unique/,
      ],
      [
        () =>
          t.createImage({ ...shape, label: 'marked' }).createView({
            uncheckedNext: [{ sType: 'VkImageViewUsageCreateInfo', usage: 'VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT' }],
          }),
        /02662[^]*marked/,
      ],
      [() => createPipeline(t.gpu, twice(feedback)), /VkGraphicsPipelineCreateInfo-sType-unique/],
      [
        () => t.gpu.createComputePipeline({ shader: glsl('void main() {}'), ...twice(feedback) }),
        /VkComputePipelineCreateInfo-sType-unique/,
      ],
    ]) {
      await create();
      await t.gpu.idle();
      assert.match(
        t.messages
          .splice(0)
          .map(({ id, text }) => id + text)
          .join(),
        expected,
      );
    }
  });

  it('refuses a chained struct that vk.xml does not describe, and goes on working', async () => {
    for (const struct of [
      { sType: 'VkNothing' },
      { sType: 'VkSamplerReductionModeCreateInfo', reductionmode: 1 },
      { sType: 'VkSamplerReductionModeCreateInfo', reductionMode: 'MAX' },
      null,
      { sType: () => 1 },
    ]) {
      await assert.rejects(async () => t.gpu.createSampler({ uncheckedNext: [struct] }), {
        name: 'ValidationError',
        path: /uncheckedNext|pNext/,
      });
    }
    assert.deepEqual(await rowsOf(t.own(await draw(t.gpu, { size: [2, 1] }))), ['11']);
  });

  it('lists what is alive, and prints its objects briefly', async () => {
    await withValidatedDevice({}, async (gpu) => {
      const image = await draw(gpu, { label: 'fill' });
      assert.deepEqual(gpu.liveObjects(), ["the pipeline 'fill'", 'an unlabelled image']);
      assert.match(inspect(image), /^\[image\] \{[^]*width: 4[^]*format: 'r8uint'/);
      assert.ok(
        inspect([image, image.createView(), gpu.createSampler(), gpu.createBuffer({ size: 1 })], { depth: 9 }).length <
          800,
      );
    });
    await assertInvalid(() => openDevice({ validate: true }), 'validate');
  });
});
