import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { useDevice } from 'scoria/testing';
import { assertExit, runNode } from '../support/child.js';
import { needLayer } from '../support/device.js';
import { useFolder } from '../support/folder.js';
import { needChoiceOfDriver } from '../support/skip.js';

const suite = (name) => fileURLToPath(new URL(`suites/${name}.js`, import.meta.url));
const ROOT = join(import.meta.dirname, '../..');
const MOCHA = fileURLToPath(import.meta.resolve('mocha/bin/mocha.js'));

const FAULTS = {
  'fails on a leak': /the buffer 'forgotten' was not disposed.*verdicts\.js:\d+/,
  'fails on a message': /Validation error VUID-/,
  'fails on a golden <script>alert("&")</script>': /absent\.png: The golden does not exist/,
  'fails on one path': /\[shadingRate: emulated\]/,
};

describe('useDevice', () => {
  const folder = useFolder();
  const run = (args, env) =>
    runNode(args, {
      cwd: folder.path,
      env: { SCORIA_UPDATE_GOLDENS: undefined, SCORIA_REPORT_DIR: undefined, ...env },
    });
  const report = () => readFileSync(join(folder.path, 'scoria-report/report.html'), 'utf8');

  async function mocha(args, env) {
    const child = await run([MOCHA, '--no-config', '--reporter=json', ...args], env);
    assert.equal(child.signal, null, child.stderr);
    const { failures, passes } = JSON.parse(child.stdout);
    const faults = Object.fromEntries(failures.map(({ title, err }) => [title, err.message]));
    return { ...child, faults, passes: passes.map(({ title }) => title).filter((title) => !(title in faults)) };
  }

  it('fails just the tests at fault under mocha --parallel, with one report in which names stay text', async function () {
    needLayer(this);
    const { faults, passes } = await mocha(['--parallel', '--jobs=2', suite('mocha'), suite('many-goldens')]);
    for (const [title, message] of Object.entries(FAULTS)) assert.match(faults[title], message);
    assert.equal(Object.keys(faults).length, 4 + 8);
    assert.equal(passes.length, 2);
    assert.match(report(), /9 golden images fail/);
    assert.match(report(), /verdicts fails on a golden &#60;script&#62;alert\(&#34;&#38;&#34;\)/);
    assert.doesNotMatch(report(), /<script/);
  });

  it('fails just the tests at fault under node:test', async function () {
    needLayer(this);
    const child = await run(['--test-reporter=tap', suite('node-test')]);
    assertExit(child, 1);
    for (const message of Object.values(FAULTS)) assert.match(child.stdout, message);
    const verdicts = [...child.stdout.matchAll(/^ +(ok|not ok) \d+ - (\w+)/gm)].map(([, ok, word]) => `${ok} ${word}`);
    assert.deepEqual(verdicts, [...Array(4).fill('not ok fails'), 'ok passes', 'ok passes']);
    assert.match(report(), /fails on a golden/);
  });

  // Each prints Jest's JSON. scoria is linked into node_modules, so vitest runs it through its own loader.
  const REALM_RUNNERS = {
    Jest: ['--experimental-vm-modules', join(ROOT, 'node_modules/jest/bin/jest.js'), '--json', '--no-cache'],
    "vitest's vmThreads": [
      join(ROOT, 'node_modules/vitest/vitest.mjs'),
      ...['run', '--globals', '--pool=vmThreads', '--reporter=json'],
    ],
  };
  for (const [name, args] of Object.entries(REALM_RUNNERS)) {
    it(`fails just the tests at fault under ${name}`, async function () {
      needLayer(this);
      mkdirSync(join(folder.path, 'node_modules'));
      symlinkSync(ROOT, join(folder.path, 'node_modules/scoria'), 'junction');
      writeFileSync(join(folder.path, 'package.json'), JSON.stringify({ type: 'module', jest: { transform: {} } }));
      cpSync(suite('verdicts'), join(folder.path, 'verdicts.js'));
      cpSync(suite('globals'), join(folder.path, 'globals.test.js'));
      const child = await run(args);
      assertExit(child, 1);
      const [{ assertionResults, message }] = JSON.parse(child.stdout).testResults;
      assert.doesNotMatch(message, /failed to run/);
      assert.equal(assertionResults.length, 7, message);
      for (const { title, status, failureMessages } of assertionResults) {
        assert.equal(status, title in FAULTS ? 'failed' : 'passed', failureMessages.join());
        if (title in FAULTS) assert.match(failureMessages.join(), FAULTS[title]);
      }
      assert.match(report(), /1 golden image fails[^]*fails on a golden/);
    });
  }

  it('fails when there is no device', async function () {
    needChoiceOfDriver(this);
    const env = { VK_DRIVER_FILES: join(folder.path, 'none.json'), SCORIA_ADAPTER: undefined };
    const { status, faults, passes } = await mocha([suite('mocha')], env);
    assert.notEqual(status, 0);
    assert.match(Object.values(faults).join(), /No Vulkan driver/);
    assert.deepEqual(passes, []);
  });

  it('says once that the layer does not load, and fails only where it was insisted on', async () => {
    const { faults, passes, stderr } = await mocha([suite('without-layer')]);
    assert.deepEqual(passes, ['passes with undefined', 'passes with auto']);
    assert.match(Object.values(faults).join(), /validation layer/);
    assert.equal(stderr.match(/running without validation/g).length, 1);
  });

  describe('eachPath', () => {
    const t = useDevice();

    it('visits each path that the adapter has, on a device of that path', async () => {
      const has = (extension) => t.gpu.adapter.extensions.has(extension);
      const seen = [];
      const paths = await t.eachPath('shadingRate', (gpu, path) => seen.push([gpu.shadingRate.path, path]));
      assert.deepEqual(
        seen,
        paths.map((path) => [path, path]),
      );
      assert.equal(paths.includes('nv'), has('VK_NV_shading_rate_image'));
      assert.equal(paths.at(-1), 'emulated');
      const processing = await t.eachPath('imageProcessing', () => undefined);
      assert.deepEqual(processing, has('VK_QCOM_image_processing') ? ['qcom', 'emulated'] : ['emulated']);
    });
  });

  describe('eachPath under a phase rule', () => {
    const t = useDevice({ imageProcessing: 'emulated', phaseRule: 'adreno-735' });

    it('skips the path that the option rules out', async () => {
      const rules = [];
      const paths = await t.eachPath('imageProcessing', (gpu) => rules.push(gpu.imageProcessing.phaseRule));
      assert.deepEqual([paths, rules], [['emulated'], ['adreno-735']]);
    });
  });
});
