// The development build of the addon: by cmake-js, or by node-gyp on a machine with no CMake.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findProgram } from '../../lib/runtime/fetch/programs.js';
import { listFiles, mustRun, npmProgram, ROOT } from '../project.js';
import { describeAddon } from './recipe.js';
import { whenStale } from './step.js';
import type { Toolchain } from './toolchain.js';

/** Laid out as a package, so that node-gyp-build loads from it when SCORIA_PREBUILD names it. */
export const SANITIZED_ROOT = join(ROOT, 'build/sanitized');

/** Throws if there is no compiler. On Windows, node-gyp and cmake-js look for Visual Studio themselves. */
export function buildEnvironment(compiler = process.env.CXX ?? 'c++'): NodeJS.ProcessEnv {
  if (process.platform !== 'win32' && !process.env.CXX && !findProgram('c++')) {
    throw new Error("scoria needs a C++20 compiler: Xcode's, or `sudo apt install g++ make python3`, or the like.");
  }
  const node = dirname(dirname(process.execPath));
  // Node's own copy of its headers saves a download.
  const headers = existsSync(join(node, 'include/node/common.gypi')) && { npm_config_nodedir: node };
  const CXX = findProgram('ccache') ? `ccache ${compiler}` : compiler;
  // With the first two, several checkouts share ccache's hits.
  return { CCACHE_BASEDIR: ROOT, CCACHE_NOHASHDIR: '1', ...headers, CXX, JOBS: 'max', npm_config_loglevel: 'error' };
}

export async function buildAddon(toolchain: Toolchain, sanitize: boolean): Promise<void> {
  const name = sanitize ? 'sanitized' : 'addon';
  const out = join(sanitize ? SANITIZED_ROOT : ROOT, 'build');
  const cmake = findProgram('cmake') !== undefined;
  if (sanitize && !cmake) throw new Error('The sanitizer build needs CMake.');
  const [project, configured] = cmake ? ['CMakeLists.txt', 'CMakeCache.txt'] : ['binding.gyp', 'config.gypi'];
  const invoke = (command: string): Promise<void> => {
    const options = ['--log-level=error', `--out=${out}`, `--CDSANITIZE=${sanitize}`];
    const { CXX, ...env } = buildEnvironment();
    if (cmake) return mustRun([npmProgram('cmake-js'), command, ...options], { env });
    return mustRun([npmProgram('node-gyp'), command], { env: { ...env, CXX } });
  };
  const settings = describeAddon(toolchain);
  const configure = { name: `${name}-configure`, inputs: [project], settings, outputs: [join(out, configured)] };
  await whenStale(configure, () => invoke('configure'));
  const inputs = [project, ...listFiles('native')];
  await whenStale({ name, inputs, settings, outputs: [join(out, 'Release/scoria.node')] }, () => invoke('build'));
}
