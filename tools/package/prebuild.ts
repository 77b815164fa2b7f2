// Builds prebuilds/<platform>-<arch>/ with prebuildify: for this machine, or for any Linux.
import { copyFile, mkdir, rm, symlink } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { debianEntry, LIBRARIES_BUT_RUNTIME, PROCESSORS } from '../../lib/runtime/fetch/debian.js';
import { capture } from '../../lib/runtime/fetch/programs.js';
import { LOADER_LIBRARY } from '../../lib/runtime/locate.js';
import { buildEnvironment } from '../build/addon.js';
import type { Toolchain } from '../build/toolchain.js';
import { mustRun, npmProgram, ROOT } from '../project.js';

async function prebuildify(arch: string, env: NodeJS.ProcessEnv = {}): Promise<string> {
  // node-gyp empties the build/ beside binding.gyp, so it runs in a stand-in for the project.
  const cwd = join(ROOT, 'build/prebuild');
  await rm(cwd, { recursive: true, force: true });
  await mkdir(cwd, { recursive: true });
  await copyFile(join(ROOT, 'binding.gyp'), join(cwd, 'binding.gyp'));
  for (const name of ['native', 'node_modules', 'tools']) await symlink(join(ROOT, name), join(cwd, name), 'junction');
  const options = ['--napi', '--strip', '--name=scoria', `--arch=${arch}`, `--out=${ROOT}`];
  if (process.platform === 'linux') options.push('--tag-libc');
  await mustRun([npmProgram('prebuildify'), ...options], { cwd, env: { ...buildEnvironment(), ...env } });
  return join(ROOT, 'prebuilds', `${process.platform}-${arch}`);
}

/** Debian 12's compiler for another processor. Its glibc is the oldest that the binary will run on. */
async function crossEnvironment(arch: string): Promise<NodeJS.ProcessEnv> {
  const triplet = `${PROCESSORS[arch].target}-linux-gnu`;
  const suffix = triplet.replace('_', '-');
  const [packages, dependencies] = [[`g++-${suffix}`], RegExp(`${LIBRARIES_BUT_RUNTIME.source}|${suffix}|-cross$`)];
  const root = await debianEntry(`cross-compiler-${arch}`, { suite: 'bookworm', packages, dependencies });
  const tools = join(root, 'usr/bin', triplet);
  const env = buildEnvironment(`${tools}-g++ --sysroot=${root} -idirafter /usr/include`);
  return { ...env, PREBUILD_STRIP_BIN: `${tools}-strip`, LD_LIBRARY_PATH: join(root, 'lib') };
}

/** A binary for other machines, with the shader compiler linked in and a Vulkan loader beside it. */
export async function prebuildForLinux(arch: string): Promise<void> {
  const cross = arch !== process.arch && (await crossEnvironment(arch));
  const folder = await prebuildify(arch, { SCORIA_RELEASE_ARCH: arch, ...cross });
  const loader = await debianEntry(`loader-${arch}`, { suite: 'bookworm', packages: ['libvulkan1'], arch });
  await copyFile(join(loader, 'lib', LOADER_LIBRARY), join(folder, LOADER_LIBRARY));
}

/** Any shared libraries of the shader compiler's are copied along, so that the cache may be cleared. */
export async function prebuildForThisMachine({ libraries, kind }: Toolchain): Promise<void> {
  const folder = await prebuildify(process.arch);
  const needed = kind === 'linux' ? await capture('ldd', [join(folder, 'scoria.glibc.node')]) : '';
  for (const [, path] of needed.matchAll(/=> (.*(?:glslang|SPIRV)[^/]*) \(/g)) {
    if (path.startsWith(libraries)) await copyFile(path, join(folder, basename(path)));
  }
}
