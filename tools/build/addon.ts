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
  // The CCACHE settings let several checkouts share ccache's hits.
  return { CCACHE_BASEDIR: ROOT, CCACHE_NOHASHDIR: '1', ...headers, CXX, JOBS: 'max', npm_config_loglevel: 'error' };
}

export async function buildAddon(toolchain: Toolchain, sanitize: boolean): Promise<void> {
  const hasCmake = findProgram('cmake') !== undefined;
  if (sanitize && !hasCmake) throw new Error('The sanitizer build needs CMake.');
  const out = join(sanitize ? SANITIZED_ROOT : ROOT, 'build');
  const inputs = [hasCmake ? 'CMakeLists.txt' : 'binding.gyp', ...listFiles('native')];
  const step = { inputs, settings: describeAddon(toolchain), outputs: [join(out, 'Release/scoria.node')] };
  await whenStale({ name: sanitize ? 'sanitized' : 'addon', ...step }, async () => {
    const { CXX, ...env } = buildEnvironment();
    if (!hasCmake) return mustRun([npmProgram('node-gyp'), 'configure', 'build'], { env: { ...env, CXX } });
    const options = ['--log-level=error', `--out=${out}`, `--CDSANITIZE=${sanitize}`];
    for (const command of ['configure', 'build']) await mustRun([npmProgram('cmake-js'), command, ...options], { env });
  });
}
