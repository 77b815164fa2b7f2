// Runs `scoria setup` for real, on Debian's packages alone.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { useFolder } from '../support/folder.js';

const ROOT = join(import.meta.dirname, '../..');

const SUM = `import { openDevice } from 'scoria';
const gpu = await openDevice();
const Values = gpu.createBuffer({ data: new Uint32Array(1 + 100000).fill(1) });
const kernel = await gpu.createComputePipeline({ shader: \`#version 450
  layout(binding = 0) buffer Values { uint sum; uint values[]; };
  void main() { uint s = 0; for (int i = 0; i < values.length(); i++) s += values[i]; sum = s; }\` });
await gpu.submit((cmd) => cmd.dispatch(kernel, { groups: 1, bind: { Values } }));
console.log(Buffer.from(await Values.read()).readUInt32LE(0));`;

const FETCH_OLDEST = `import { fetchOldestDriver } from './lib/runtime/fetch/vulkan.ts';
console.log(await fetchOldestDriver());`;

describe('scoria setup, with no conda client', function () {
  this.timeout(600_000);
  const folder = useFolder();
  const node = (args, env) => execFileSync(process.execPath, args, { cwd: ROOT, env, encoding: 'utf8' }).trim();
  const oldest = () => node(['--import=tsx', '--input-type=module', '-e', FETCH_OLDEST]);

  /** Each prepares the machine, and gives any more of its environment. */
  const machines = {
    'no driver': () => ({}),
    'lavapipe 22.3 from an earlier set-up'() {
      mkdirSync(join(folder.path, 'scoria', process.arch), { recursive: true });
      symlinkSync(oldest(), join(folder.path, 'scoria', process.arch, 'lavapipe-debian'));
    },
    'lavapipe 22.3 installed'() {
      const entry = oldest();
      const manifest = readFileSync(join(entry, 'manifests/lvp_icd.json'), 'utf8').replace('..', entry);
      mkdirSync(join(folder.path, 'vulkan/icd.d'), { recursive: true });
      writeFileSync(join(folder.path, 'vulkan/icd.d/lvp_icd.json'), manifest);
      return { LD_LIBRARY_PATH: join(entry, 'lib') };
    },
  };
  for (const [name, prepare] of Object.entries(machines)) {
    it(`gives a driver that sums 100,000 values, on a machine with ${name}`, () => {
      const env = { PATH: '/usr/bin:/bin', XDG_CACHE_HOME: folder.path, XDG_DATA_DIRS: folder.path, ...prepare() };
      node(['dist/cli/main.js', 'setup'], env);
      assert.equal(node(['--input-type=module', '-e', SUM], env), '100000');
    });
  }
});
