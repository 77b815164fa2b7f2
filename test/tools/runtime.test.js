import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { locateRuntime } from '#runtime';
import { build } from 'esbuild';
import { assertExit, runNode } from '../support/child.js';
import { tier } from '../support/device.js';
import { useFolder } from '../support/folder.js';
import { needLinux, skipUnless } from '../support/skip.js';

const ROOT = join(import.meta.dirname, '../..');
const runModule = (code, env) => runNode(['--input-type=module', '-e', code], { env, cwd: ROOT });

describe('finding the parts of Vulkan', () => {
  const folder = useFolder();

  it('opens a device for a user with no home', async function () {
    needLinux(this);
    const child = await runModule(
      `import os from 'node:os';
      import { syncBuiltinESMExports } from 'node:module';
      os.homedir = () => { throw new Error('uv_os_homedir returned ENOENT'); };
      syncBuiltinESMExports();
      await (await (await import('scoria')).openDevice()).dispose();
      console.log((await import('#runtime')).cacheDirectory());`,
      { HOME: undefined, XDG_CACHE_HOME: undefined, LD_LIBRARY_PATH: dirname(locateRuntime().loaders.at(-1)) },
    );
    assertExit(child);
    assert.equal(child.stdout.trim(), join(ROOT, 'node_modules/.cache/scoria'));
  });

  it('passes over a loader that is too old to be shown the fetched driver', async function () {
    needLinux(this);
    const entry = join(folder.path, 'scoria', process.arch, 'lavapipe-debian-backports');
    mkdirSync(join(entry, 'lib'), { recursive: true });
    const fetched = join(entry, 'lib/libvulkan.so.1');
    const real = locateRuntime().loaders.at(-1);
    symlinkSync(process.execPath, fetched);
    // Every loader is the real one, but only the fetched one admits to being newer than 1.3.204.
    const child = await runModule(
      `import { addon, createInstance } from '#binding';
      const exports = addon(), { loadLibrary } = exports, { call } = exports.Vulkan.prototype;
      let last;
      exports.loadLibrary = (path, ...rest) => loadLibrary((last = path) && ${JSON.stringify(real)}, ...rest);
      exports.Vulkan.prototype.call = function (name, args) {
        const isOld = name === 'vkEnumerateInstanceVersion' && last !== ${JSON.stringify(fetched)};
        return isOld ? { pApiVersion: (1 << 22) | (3 << 12) | 204 } : call.call(this, name, args);
      };
      for (const source of ['system', 'fetched']) {
        await (await createInstance(source, false))?.close();
        console.log(last);
      }`,
      { XDG_CACHE_HOME: folder.path },
    );
    assertExit(child);
    assert.deepEqual(child.stdout.trim().split('\n'), ['libvulkan.so.1', fetched]);
  });

  it('opens a driver that is marked as a portability driver, as MoltenVK is', async function () {
    skipUnless(this, ['software', 'oldest'].includes(tier), "it marks a copy of lavapipe's manifest");
    const [original, copy] = [process.env.VK_DRIVER_FILES.split(':').at(-1), join(folder.path, 'driver.json')];
    const { ICD } = JSON.parse(readFileSync(original, 'utf8'));
    const marked = { ...ICD, library_path: resolve(dirname(original), ICD.library_path), is_portability_driver: true };
    writeFileSync(copy, JSON.stringify({ file_format_version: '1.0.1', ICD: marked }));
    const code = `console.log((await (await import('scoria')).openDevice({ validation: true })).adapter.name);`;
    const child = await runModule(code, { VK_DRIVER_FILES: copy });
    assertExit(child);
    assert.match(child.stdout, /^llvmpipe/);
  });

  for (const format of ['cjs', 'esm']) {
    it(`says to keep scoria external in a bundle of ${format}`, async () => {
      const outfile = join(folder.path, format === 'cjs' ? 'bundle.cjs' : 'bundle.mjs');
      const contents = `import { openDevice } from 'scoria';
        import 'scoria/filters';
        import 'scoria/testing';
        openDevice().catch((error) => console.log(error.message));`;
      const stdin = { contents, resolveDir: ROOT };
      await build({ stdin, outfile, format, bundle: true, platform: 'node', tsconfigRaw: {}, logLevel: 'error' });
      const child = await runNode([outfile]);
      assertExit(child);
      assert.match(child.stdout, /bundled.*Keep scoria external/);
    });
  }
});
