// Cross-builds the addon for Windows with Zig, whose one download has a compiler and runtimes for both processors.
import { cp, readFile, rm } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { condaEntry } from '../../lib/runtime/fetch/conda.js';
import { PROCESSORS, unpackDebian } from '../../lib/runtime/fetch/debian.js';
import { ensureEntry } from '../../lib/runtime/fetch/entry.js';
import { capture } from '../../lib/runtime/fetch/programs.js';
import { describeAddon } from '../build/recipe.js';
import type { Toolchain } from '../build/toolchain.js';
import { mustRun } from '../project.js';

export const fetchZig = (): Promise<string> => condaEntry('zig-0.15.2', ['zig=0.15.2']);

/** No package has the shader compiler for Windows, so it is built from Debian's sources, once. */
async function buildCompiler(folder: string, zig: string, target: string): Promise<void> {
  const sources = ['glslang', 'spirv-tools', 'spirv-headers'];
  await unpackDebian(folder, { suite: 'trixie', packages: ['glslang-dev', 'spirv-tools'], sources });
  // The binary packages are there for their headers; their libraries are Linux's.
  await rm(join(folder, 'lib'), { recursive: true });
  const [src, out] = [join(folder, 'usr/src'), join(folder, 'usr/src/build')];
  const settings = [`-DZIG=${zig}`, `-DTARGET=${target}`, `-DSOURCES=${src}`, `-DLIBRARIES=${join(folder, 'lib')}`];
  await capture('cmake', ['-S', 'native/mingw', '-B', out, ...settings]);
  await capture('cmake', ['--build', out, '--parallel', process.env.JOBS ?? String(availableParallelism())]);
  await rm(src, { recursive: true });
}

export async function prebuildForWindows(arch: string, { vulkan }: Toolchain): Promise<void> {
  const [zig, target] = [join(await fetchZig(), 'bin/zig'), `${PROCESSORS[arch].target}-windows-gnu`];
  const root = await ensureEntry(`compiler-trixie-win32-${arch}`, (folder) => buildCompiler(folder, zig, target));
  const toolchain = { vulkan, compiler: join(root, 'usr'), libraries: join(root, 'lib'), kind: 'mingw' } as const;
  const { sources, includes, compile, link } = describeAddon(toolchain);
  // native/mingw/node_imports.cpp looks up each of these functions as the addon loads.
  const exports = await readFile('node_modules/node-api-headers/def/node_api.def', 'utf8');
  const symbols = [...exports.matchAll(/^\w+_\w+/gm)].map(([name]) => `X(${name})`);
  const flags = [...compile, '-DBUILDING_NODE_EXTENSION', `-DNODE_API_SYMBOLS=${symbols.join('')}`, '-Inative'];
  const inputs = [...includes.flatMap((path) => ['-isystem', path]), ...sources, ...link];
  await mustRun([zig, 'c++', '-target', target, '-shared', '-s', '-w', ...flags, ...inputs, '-o', `build/${arch}.dll`]);
  await cp(`build/${arch}.dll`, `prebuilds/win32-${arch}/scoria.node`);
}
