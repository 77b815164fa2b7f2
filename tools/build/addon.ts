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

/** With these, several checkouts share ccache's hits. */
const CCACHE_ENV = { CCACHE_BASEDIR: ROOT, CCACHE_NOHASHDIR: '1' };

export function gypEnvironment(compiler = process.env.CXX ?? 'c++'): NodeJS.ProcessEnv {
  const node = dirname(dirname(process.execPath));
  // Node's own copy of its headers saves a download.
  const headers = existsSync(join(node, 'include/node/common.gypi')) && { npm_config_nodedir: node };
  const CXX = findProgram('ccache') ? `ccache ${compiler}` : compiler;
  return { ...CCACHE_ENV, ...headers, CXX, JOBS: 'max', npm_config_loglevel: 'error' };
}

export function requireCompiler(): void {
  if (process.env.CXX || findProgram('c++', 'g++', 'clang++')) return;
  throw new Error('scoria needs a C++20 compiler to build. Run `sudo apt install g++ make python3`, or the like.');
}

export async function buildAddon(toolchain: Toolchain, sanitize: boolean): Promise<void> {
  const name = sanitize ? 'sanitized' : 'addon';
  const out = join(sanitize ? SANITIZED_ROOT : ROOT, 'build');
  const cmake = findProgram('cmake') !== undefined;
  if (sanitize && !cmake) throw new Error('The sanitizer build needs CMake. Run `sudo apt install cmake`.');
  const [project, configured] = cmake ? ['CMakeLists.txt', 'CMakeCache.txt'] : ['binding.gyp', 'config.gypi'];
  const invoke = (command: string): Promise<void> => {
    requireCompiler();
    const options = ['--log-level=error', `--out=${out}`, `--CDSANITIZE=${sanitize}`];
    return cmake
      ? mustRun([npmProgram('cmake-js'), command, ...options], { env: CCACHE_ENV })
      : mustRun([npmProgram('node-gyp'), command], { env: gypEnvironment() });
  };
  const settings = describeAddon(toolchain);
  const configure = { name: `${name}-configure`, inputs: [project], settings, outputs: [join(out, configured)] };
  await whenStale(configure, () => invoke('configure'));
  const inputs = [project, ...listFiles('native')];
  await whenStale({ name, inputs, settings, outputs: [join(out, 'Release/scoria.node')] }, () => invoke('build'));
}
