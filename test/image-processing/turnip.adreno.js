// Turnip checks and compiles everything but runs nothing, so these tests look at what reaches it.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { mock } from 'node:test';
import { checkImageProcessing } from 'scoria';
import { IMAGE_OPERATIONS, imageInstructionsOf, SpirvModule } from '#shader';
import { tier, useValidatedDevice } from '../support/device.js';
import { createInputs, FORMS } from './forms.js';
import { addon } from '#binding';
import { testRules } from './rules.js';
import { CALLS, evaluate, ONE_TAP, shaderOf, texelSampler } from './support.js';

const native = tier !== 'adreno-730';
const version1 = native ? 'qcom' : 'emulated';

/** The arguments of each call of a Vulkan command that `action` makes. */
async function callsOf(gpu, command, action) {
  const spy = mock.method(addon().Vulkan.prototype, 'call');
  await action();
  spy.mock.restore();
  return spy.mock.calls.filter((call) => call.arguments[0] === command).map((call) => call.arguments[1].pCreateInfo);
}

/** Compiles a compute shader in another process on this driver, and gives the Adreno's machine code. */
function machineCodeOf(shader) {
  const [program, ...words] = readFileSync('/proc/self/cmdline', 'utf8').split('\0');
  const toNode = words.slice(0, words.indexOf('--expose-gc'));
  const script = `import { openDevice } from 'scoria';
    const gpu = await openDevice({ pipelineCache: false });
    console.error('OPENED');
    await gpu.createComputePipeline({ shader: process.env.SHADER });`;
  const env = { ...process.env, SHADER: shader, IR3_SHADER_DEBUG: 'cs', MESA_SHADER_CACHE_DISABLE: 'true' };
  const { status, stderr } = spawnSync(program, [...toNode, '--input-type=module', '-e', script], {
    env,
    maxBuffer: 1 << 28,
  });
  assert.equal(status, 0, String(stderr).slice(-1000));
  return String(stderr).split('OPENED')[1];
}

describe(`image processing on ${tier}`, () => {
  const t = useValidatedDevice();

  it(`takes the ${version1} path for version 1, and emulates version 2`, () => {
    const { path, features, phaseRule } = t.gpu.imageProcessing;
    assert.deepEqual([path, ...Object.values(features)], [version1, version1, version1, version1, 'emulated']);
    // The probe reads only zeros from a driver that runs nothing.
    assert.equal(phaseRule, native ? 'unknown' : 'specification');
  });

  it('chains the struct onto both kinds of weight view only for the driver that has it', async () => {
    const shape = { filterSize: { width: 2, height: 3 }, filterCenter: { x: 1, y: 2 }, numPhases: 4 };
    const views = await callsOf(t.gpu, 'vkCreateImageView', () => {
      t.gpu.createWeightView({ ...shape, weights: Array(24).fill(1) });
      t.gpu.createWeightView({ ...shape, weights: { horizontal: Array(4).fill(1), vertical: Array(6).fill(1) } });
    });
    const chain = native ? [{ sType: 'VkImageViewSampleWeightCreateInfoQCOM', ...shape }] : [];
    assert.deepEqual(
      views.map(({ pNext }) => pNext),
      [chain, chain],
    );
  });

  it('dispatches all eight instructions in one shader, with version 1 as the driver has it', async () => {
    const shader = shaderOf(Object.values(CALLS).join(' + '));
    const image = t.gpu.createImage({ width: 4, height: 4, format: 'r8unorm', usage: ['block-match'] });
    const bind = {
      first: image,
      second: image,
      kernel: t.gpu.createWeightView({ ...ONE_TAP, weights: [1] }),
      separable: t.gpu.createWeightView({ ...ONE_TAP, weights: { horizontal: [1], vertical: [1] } }),
      state: texelSampler(t.gpu, { blockMatchWindow: { windowExtent: { width: 2, height: 2 } } }),
    };
    const [{ pCode }] = await callsOf(t.gpu, 'vkCreateShaderModule', () => evaluate(t.gpu, shader, bind));
    const names = imageInstructionsOf(new SpirvModule(pCode)).map(({ op }) => IMAGE_OPERATIONS.get(op).name);
    const kept = ['BlockMatchSAD', 'BlockMatchSSD', 'BoxFilter', 'Weighted'].map((name) => `texture${name}QCOM`);
    assert.deepEqual([...new Set(names)].sort(), native ? kept : []);
  });

  it(`compiles to ${native ? "the hardware's own" : 'ordinary'} instructions`, () => {
    const code = machineCodeOf(shaderOf([CALLS.weighted, CALLS.box, CALLS.SAD, CALLS.SSD].join(' + ')));
    assert.match(code, /Native code/);
    const found = new Set(code.match(/img_bindless\.[a-z]+/g));
    assert.deepEqual(
      [...found].sort(),
      native ? ['hof', 'pcmn', 'sad', 'ssd'].map((name) => `img_bindless.${name}`) : [],
    );
  });

  for (const [name, form] of Object.entries(FORMS)) {
    it(`submits, with no message from the layer, ${name}`, async () => {
      const [actual, expected] = await form(t.gpu, createInputs(t.gpu));
      assert.equal(actual.length, expected.length);
    });
  }

  it('runs the conformance checks, and does not pass a driver that gives no pixels', async () => {
    const { passed, phaseRule, checks } = await checkImageProcessing(t.gpu);
    assert.deepEqual([passed, phaseRule], [false, 'unknown']);
    assert.deepEqual(
      checks.map((check) => [check.path, check.passed]),
      [...Array(5).fill([version1, false]), ...Array(4).fill(['emulated', false])],
    );
  });

  testRules(t);
});

if (native) {
  describe(`emulation on ${tier}`, () => {
    const [own, emulated] = [useValidatedDevice(), useValidatedDevice({ imageProcessing: 'emulated' })];

    it("takes exactly the driver's formats and limits", async () => {
      async function accepted({ gpu }) {
        const state = texelSampler(gpu);
        const kernel = gpu.createWeightView({ ...ONE_TAP, weights: [1] });
        const plain = gpu.createImage({ width: 4, height: 4, format: 'r8unorm' });
        const list = [];
        for (const format of Object.keys(gpu.adapter.formats).filter((name) => !/int$|depth|stencil/.test(name))) {
          const first = gpu.createImage({ width: 60, height: 60, format, usage: ['block-match', 'sample-weight'] });
          const uses = [
            ...['weighted', 'box', 'SAD'].map((name) => [name, name, { first, second: first, kernel, state }]),
            ['weights', 'weighted', { first: plain, kernel: first.createView({ sampleWeight: ONE_TAP }), state }],
          ];
          for (const [use, name, bind] of uses) {
            await evaluate(gpu, shaderOf(CALLS[name]), bind).then(
              () => list.push(`${use} ${format}`),
              (error) => assert.match(error.message, /does not take here/),
            );
          }
        }
        return list;
      }
      assert.deepEqual(await accepted(emulated), await accepted(own));
      const limits = ({ gpu }) => Object.entries(gpu.imageProcessing).filter(([name]) => name.startsWith('max'));
      assert.deepEqual(limits(emulated), limits(own));
    });
  });
}
