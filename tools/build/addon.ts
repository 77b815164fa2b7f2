// The development build of the addon.
import { join } from 'node:path';
import { findProgram } from '../../lib/runtime/fetch/programs.js';
import { listFiles, mustRun, npmProgram, ROOT } from '../project.js';
import { describeAddon } from './recipe.js';
import { whenStale } from './step.js';
import type { Toolchain } from './toolchain.js';

/** Laid out as a package, so that node-gyp-build loads from it when SCORIA_PREBUILD names it. */
export const SANITIZED_ROOT = join(ROOT, 'build/sanitized');

export async function buildAddon(toolchain: Toolchain, sanitize: boolean): Promise<void> {
  const name = sanitize ? 'sanitized' : 'addon';
  const out = join(sanitize ? SANITIZED_ROOT : ROOT, 'build');
  const settings = describeAddon(toolchain);
  const cmakeJs = (command: string): Promise<void> =>
    mustRun([npmProgram('cmake-js'), command, '--log-level=error', `--out=${out}`, `--CDSANITIZE=${sanitize}`], {
      env: { CCACHE_BASEDIR: ROOT, CCACHE_NOHASHDIR: '1' },
      stdio: ['ignore', 2, 2],
    });
  if (!findProgram('cmake')) throw new Error('CMake is not installed.');
  const configure = { name: `${name}-configure`, inputs: ['CMakeLists.txt'], settings };
  await whenStale({ ...configure, outputs: [join(out, 'CMakeCache.txt')] }, () => cmakeJs('configure'));
  const inputs = ['CMakeLists.txt', ...listFiles('native')];
  await whenStale({ name, inputs, settings, outputs: [join(out, 'Release/scoria.node')] }, () => cmakeJs('build'));
}
