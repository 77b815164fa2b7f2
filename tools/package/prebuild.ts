// Builds prebuilds/<platform>-<arch>/ with prebuildify.
import { copyFile, mkdir, rm, symlink } from 'node:fs/promises';
import { basename, join } from 'node:path';
import {
  DEBIAN_ARCHITECTURES,
  gatherLibraries,
  LIBRARIES_BUT_RUNTIME,
  unpackDebian,
} from '../../lib/runtime/fetch/debian.js';
import { ensureEntry } from '../../lib/runtime/fetch/entry.js';
import { capture } from '../../lib/runtime/fetch/programs.js';
import { LOADER_LIBRARY } from '../../lib/runtime/locate.js';
import { gypEnvironment, requireCompiler } from '../build/addon.js';
import { ensureToolchain } from '../build/toolchain.js';
import { mustRun, npmProgram, ROOT } from '../project.js';

async function prebuildify(arch: string, env: NodeJS.ProcessEnv = {}): Promise<string> {
  requireCompiler();
  // node-gyp empties the build/ beside binding.gyp, so it runs in a stand-in for the project.
  const stage = join(ROOT, 'build/prebuild');
  await rm(stage, { recursive: true, force: true });
  await mkdir(stage, { recursive: true });
  await copyFile(join(ROOT, 'binding.gyp'), join(stage, 'binding.gyp'));
  for (const name of ['native', 'node_modules', 'tools']) await symlink(join(ROOT, name), join(stage, name));
  const options = ['--napi', '--strip', '--tag-libc', '--name=scoria', `--arch=${arch}`, `--out=${ROOT}`];
  await mustRun([npmProgram('prebuildify'), ...options, `--node-gyp=${npmProgram('node-gyp')}`], {
    cwd: stage,
    env: { ...gypEnvironment(), ...env },
  });
  return join(ROOT, 'prebuilds', `${process.platform}-${arch}`);
}

/** Debian 12's compiler for `arch`, whose glibc is the floor. */
async function compilerEnvironment(arch: string): Promise<NodeJS.ProcessEnv> {
  if (arch === process.arch) return {};
  const { triplet } = DEBIAN_ARCHITECTURES[arch];
  const root = await ensureEntry(`cross-compiler-${arch}`, async (folder) => {
    const target = triplet.replace('_', '-');
    const dependencies = new RegExp(`${LIBRARIES_BUT_RUNTIME.source}|${target}|-cross$`);
    await unpackDebian(folder, { suite: 'bookworm', packages: [`g++-${target}`], dependencies });
    await gatherLibraries(folder);
  });
  const tool = (name: string): string => join(root, 'usr/bin', `${triplet}-${name}`);
  return {
    ...gypEnvironment(`${tool('g++')} --sysroot=${root} -idirafter /usr/include`),
    PREBUILD_STRIP_BIN: tool('strip'),
    LD_LIBRARY_PATH: join(root, 'lib'),
  };
}

export function fetchLoader(arch: string): Promise<string> {
  return ensureEntry(`loader-${arch}`, async (folder) => {
    await unpackDebian(folder, { suite: 'bookworm', packages: ['libvulkan1'], arch });
    await gatherLibraries(folder, arch);
  });
}

/** A binary for other machines, with the shader compiler linked in and a Vulkan loader beside it. */
export async function prebuildForRelease(arch: string): Promise<void> {
  const folder = await prebuildify(arch, { SCORIA_RELEASE_ARCH: arch, ...(await compilerEnvironment(arch)) });
  await copyFile(join(await fetchLoader(arch), 'lib', LOADER_LIBRARY), join(folder, LOADER_LIBRARY));
}

/** A binary for this machine, by any route. The compiler's libraries are copied, so that the cache may be cleared. */
export async function prebuildForThisMachine(): Promise<void> {
  const folder = await prebuildify(process.arch);
  const { libraryDirectory } = await ensureToolchain();
  const needed = await capture('ldd', [join(folder, 'scoria.glibc.node')]);
  for (const [, path] of needed.matchAll(/=> (.*(?:glslang|SPIRV)[^/]*) \(/g)) {
    if (path.startsWith(libraryDirectory)) await copyFile(path, join(folder, basename(path)));
  }
}
