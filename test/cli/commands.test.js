import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasLayer } from '../support/device.js';
import { useFolder } from '../support/folder.js';
import { needLinux } from '../support/skip.js';
import { scoria } from './support.js';

describe('the scoria command', function () {
  this.timeout(120_000);
  const folder = useFolder();

  /** A machine with no driver and an empty cache. */
  const bare = () => ({
    XDG_CACHE_HOME: folder.path,
    VK_DRIVER_FILES: join(folder.path, 'none.json'),
    SCORIA_ADAPTER: '',
  });

  for (const command of ['doctor', 'setup', 'conformance', 'filter', 'types']) {
    it(`has help for ${command}`, () => {
      const { status, stdout } = scoria([command, '--help']);
      assert.equal(status, 0);
      assert.match(stdout, new RegExp(`^Usage: scoria ${command}`));
    });
  }

  for (const args of [[], ['docter'], ['doctor', '--jsn'], ['setup', 'now']]) {
    it(`exits with 2 for \`${['scoria', ...args].join(' ')}\``, () => {
      const { status, stdout, stderr } = scoria(args);
      assert.deepEqual({ status, stdout }, { status: 2, stdout: '' });
      assert.match(stderr, /usage/i);
    });
  }

  describe('doctor', () => {
    it('tests each adapter and names its paths', () => {
      const { status, stdout } = scoria(['doctor']);
      assert.equal(status, 0, stdout);
      assert.match(
        stdout,
        /the default\)[^]*shading rate +(nv|khr|emulated)\n[^]*self-test +passed[^]*No problems found/,
      );
    });

    it('reports as JSON', () => {
      const { ok, adapters, problems, validationLayer } = JSON.parse(scoria(['doctor', '--json']).stdout);
      assert.deepEqual({ ok, problems, validationLayer }, { ok: true, problems: [], validationLayer: hasLayer });
      const [adapter, ...others] = adapters.filter((each) => each.default);
      assert.deepEqual(others, []);
      assert.deepEqual(adapter.shadingRate.texelSize, { width: 16, height: 16 });
      assert(adapter.limits.maxImageDimension2D >= 4096);
    });

    it('fails with a command to run on a machine with no driver', function () {
      needLinux(this);
      const { status, stdout } = scoria(['doctor', '--json'], bare());
      const { ok, adapters, problems } = JSON.parse(stdout);
      assert.deepEqual({ status, ok, adapters }, { status: 1, ok: false, adapters: [] });
      assert.equal(problems.length, 1);
      assert.match(problems[0].remedy, /`(npx scoria setup|apt install .*)`/);
    });
  });

  describe('setup', () => {
    it('fetches nothing where there is a driver', () => {
      const { status, stdout, stderr } = scoria(['setup'], { PATH: folder.path });
      assert.equal(status, 0);
      assert.match(stdout, /^Ready: /);
      assert.doesNotMatch(stderr, /Fetching/);
    });

    it('gives the command to run where it cannot fetch one', function () {
      needLinux(this);
      const { status, stderr } = scoria(['setup'], { ...bare(), PATH: folder.path });
      assert.equal(status, 1);
      assert.match(stderr, /sudo apt install libvulkan1 mesa-vulkan-drivers/);
      assert.deepEqual(readdirSync(folder.path), []);
    });

    it('asks the conda client for lavapipe when told --software', function () {
      needLinux(this);
      mkdirSync(join(folder.path, 'bin'));
      writeFileSync(join(folder.path, 'bin/conda'), '#!/bin/sh\necho "asked for $*" >&2\nexit 1\n', { mode: 0o755 });
      const { status, stderr } = scoria(['setup', '--software'], {
        XDG_CACHE_HOME: folder.path,
        PATH: join(folder.path, 'bin'),
      });
      assert.equal(status, 1);
      assert.match(stderr, /asked for create .*conda-forge.* mesa-lavapipe=/);
    });
  });

  describe('conformance', () => {
    it('passes, and says that emulation verifies no Adreno', () => {
      const { status, stdout } = scoria(['conformance']);
      assert.equal(status, 0, stdout);
      assert.match(stdout, /textureWeightedQCOM +(qcom|emulated) +\S+ +ok/);
      assert.equal(/says nothing of an Adreno/.test(stdout), !/ qcom /.test(stdout));
    });

    it('fails for an adapter that is not there', () => {
      const { status, stderr } = scoria(['conformance', '--adapter', 'Voodoo']);
      assert.equal(status, 1);
      assert.match(stderr, /^scoria: No adapter .*Voodoo/m);
    });
  });
});
