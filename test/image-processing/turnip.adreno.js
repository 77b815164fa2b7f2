// Turnip checks and compiles everything but runs nothing, so these tests look at what reaches it.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { mock } from 'node:test';
import { fileURLToPath } from 'node:url';
import { checkImageProcessing, openDevice, VulkanError } from 'scoria';
import { IMAGE_OPERATIONS, imageInstructionsOf, SpirvModule } from '#shader';
import { tier, useValidatedDevice } from '../support/device.js';
import { skipUnless } from '../support/skip.js';
import { createInputs, FORMS } from './forms.js';
import { addon } from '#binding';
import { checkModule, instructionsOf } from './module-rules.js';
import { testRules } from './rules.js';
import { CALLS, evaluate, gatherShaderOf, ONE_TAP, shaderOf, texelSampler } from './support.js';

const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const native = tier !== 'adreno-730';
const version1 = native ? 'qcom' : 'emulated';

/** The arguments of each call of a Vulkan command that `action` makes. */
async function callsOf(gpu, command, action) {
  const spy = mock.method(addon().Vulkan.prototype, 'call');
  await action();
  spy.mock.restore();
  return spy.mock.calls.filter((call) => call.arguments[0] === command).map((call) => call.arguments[1].pCreateInfo);
}

/** Runs another Node on this driver. */
function runOnDriver(args, env = {}) {
  const [program, ...words] = readFileSync('/proc/self/cmdline', 'utf8').split('\0');
  const toNode = words.slice(0, words.indexOf('--expose-gc'));
  return spawnSync(program, [...toNode, ...args], {
    env: { ...process.env, ...env },
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
}

/** The Adreno's machine code for a compute shader. */
function machineCodeOf(shader) {
  const script = `import { openDevice } from 'scoria';
    const gpu = await openDevice({ pipelineCache: false });
    console.error('OPENED');
    await gpu.createComputePipeline({ shader: process.env.SHADER });`;
  const env = { SHADER: shader, IR3_SHADER_DEBUG: 'cs', MESA_SHADER_CACHE_DISABLE: 'true' };
  const { status, stderr } = runOnDriver(['--input-type=module', '-e', script], env);
  assert.equal(status, 0, stderr.slice(-1000));
  return stderr.split('OPENED')[1];
}

/** Has `replace` stand in for a method of the addon's. It gets a function that calls the real one, and the arguments. */
function intercept(method, replace) {
  const { prototype } = addon().Vulkan;
  const real = prototype[method];
  mock.method(prototype, method, function (...args) {
    return replace(() => real.apply(this, args), ...args);
  });
}

describe(`image processing on ${tier}`, () => {
  const t = useValidatedDevice({ allowLeaks: true });

  it(`takes the ${version1} path for version 1, and emulates the later versions`, () => {
    const { path, features, phaseRule } = t.gpu.imageProcessing;
    assert.deepEqual([path, ...Object.values(features)], [...Array(4).fill(version1), ...Array(3).fill('emulated')]);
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
    it(`submits modules that meet rules 06979 to 06990, with no message from the layer: ${name}`, async () => {
      const modules = await callsOf(t.gpu, 'vkCreateShaderModule', () => form(t.gpu, createInputs(t.gpu)));
      const checked = modules.reduce((sum, { pCode }) => sum + checkModule(pCode, name.includes('nonuniform')), 0);
      assert.equal(checked > 0, native);
    });
  }

  it('gives a separable view to one instruction on a 2D array', async () => {
    const bind = {
      first: t.gpu.createImage({ width: 4, height: 4, format: 'r8unorm' }),
      separable: t.gpu.createWeightView({ ...ONE_TAP, weights: { horizontal: [1], vertical: [1] } }),
      state: texelSampler(t.gpu),
    };
    const [{ pCode }] = await callsOf(t.gpu, 'vkCreateShaderModule', () =>
      evaluate(t.gpu, shaderOf(`2 * ${CALLS.separable}`), bind),
    );
    assert.equal(checkModule(pCode, false), native ? 1 : 0);
  });

  it('runs the conformance checks, and does not pass a driver that gives no pixels', async () => {
    const { passed, phaseRule, checks } = await checkImageProcessing(t.gpu);
    assert.deepEqual([passed, phaseRule], [false, 'unknown']);
    assert.deepEqual(
      checks.map((check) => [check.path, check.passed]),
      [...Array(5).fill([version1, false]), ...Array(8).fill(['emulated', false])],
    );
  });

  testRules(t);
});

if (native) {
  describe(`emulation on ${tier}`, () => {
    const [own, emulated] = [
      useValidatedDevice({ allowLeaks: true }),
      useValidatedDevice({ allowLeaks: true, imageProcessing: 'emulated' }),
    ];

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

describe(`a driver like ${tier}`, () => {
  afterEach(() => mock.restoreAll());

  for (const [failure, method] of Object.entries({ 'cannot compile it': 'callAsync', 'is lost in it': 'submit' })) {
    it(`opens, and says why it emulates, when the probe ${failure}`, async function () {
      skipUnless(this, native, 'there is no probe where weighted sampling is emulated');
      for (const [imageProcessing, path] of Object.entries({ auto: 'emulated', qcom: 'qcom' })) {
        let failed = false;
        intercept(method, (real, command) => {
          if (failed || (method === 'callAsync' && command !== 'vkCreateComputePipelines')) return real();
          failed = true;
          throw new VulkanError('The probe', 'VK_ERROR_DEVICE_LOST');
        });
        const gpu = await openDevice({ imageProcessing });
        const { features, probeFailure } = gpu.imageProcessing;
        assert.deepEqual([features.textureSampleWeighted, features.textureBoxFilter], [path, 'qcom']);
        assert.match(probeFailure, /VK_ERROR_DEVICE_LOST/);
        await FORMS['combined samplers'](gpu, createInputs(gpu));
        await gpu.dispose();
      }
    });
  }

  it('has a failed probe named by doctor', function () {
    skipUnless(this, native, 'there is no probe where weighted sampling is emulated');
    const failing = `import { addon } from ${JSON.stringify(import.meta.resolve('#binding'))};
      const { prototype } = addon().Vulkan, { call } = prototype;
      prototype.call = function (name, args) {
        if (name === 'vkCreateImageView' && args.pCreateInfo.pNext[0]?.numPhases) throw new Error('no such view');
        return call.call(this, name, args);
      };`;
    const { stdout } = runOnDriver(['--import', `data:text/javascript,${encodeURIComponent(failing)}`, CLI, 'doctor']);
    assert.match(stdout, /phase probe +failed, so weighted sampling is emulated: no such view/);
  });

  it("gets one report from `scoria conformance`, with the driver's times beside emulation's", function () {
    this.timeout(120_000);
    const { status, stdout } = runOnDriver([CLI, 'conformance', '--json']);
    const { checks, driver } = JSON.parse(stdout);
    assert.deepEqual([status, /turnip/i.test(driver)], [1, true]);
    for (const { path, milliseconds, emulatedMilliseconds } of checks) {
      assert.deepEqual(
        [typeof milliseconds, typeof emulatedMilliseconds],
        ['number', path === 'qcom' ? 'number' : 'undefined'],
      );
    }
  });

  // Turnip lacks version 3, so it is made to claim imageGatherLinear, and the module is caught before it compiles.
  it('is given the gathers that it has, and emulation of the others', async () => {
    const [extension, sType] = ['VK_QCOM_image_processing3', 'VkPhysicalDeviceImageProcessing3FeaturesQCOM'];
    let [enabled, module] = [];
    intercept('callAsync', (real, command, { pCreateInfo: info }) => {
      if (command !== 'vkCreateDevice') return real();
      enabled = [info.ppEnabledExtensionNames.includes(extension), info.pNext.find((each) => each.sType === sType)];
      info.ppEnabledExtensionNames = info.ppEnabledExtensionNames.filter((name) => name !== extension);
      return real();
    });
    intercept('call', (real, command, args) => {
      if (command === 'vkCreateShaderModule' && module === null) {
        module = args.pCreateInfo.pCode;
        throw new Error('seen');
      }
      const result = real();
      if (command === 'vkEnumerateDeviceExtensionProperties') result.pProperties.push({ extensionName: extension });
      if (command === 'vkGetPhysicalDeviceFeatures2') result.pFeatures.imageGatherLinear = true;
      return result;
    });
    const gpu = await openDevice();
    assert.deepEqual(enabled, [true, { sType, imageGatherLinear: true }]);
    for (const [mode, opcodes] of Object.entries({ '4x1': [4545], D: [96, 96] })) {
      module = null;
      await assert.rejects(
        gpu.createComputePipeline({ shader: gatherShaderOf(`textureGather${mode}QCOM(picture, p.xy)`) }),
        /seen/,
      );
      assert.deepEqual(
        instructionsOf(module)
          .map(([op]) => op)
          .filter((op) => op === 96 || op === 4545),
        opcodes,
      );
    }
    await gpu.dispose();
  });
});
