// npm's `prepare`: fills dist/ and prebuilds/ for `npm pack`, and for an install from a git URL.
import { cp, rm } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { debianEntry } from '../../lib/runtime/fetch/debian.js';
import { buildDist } from '../build/dist.js';
import { generateBindings } from '../build/index.js';
import { TOOLCHAIN } from '../build/toolchain.js';
import { listFiles, ROOT, USER_DIRECTORY } from '../project.js';
import { prebuildForLinux, prebuildForThisMachine } from './prebuild.js';
import { fetchZig, prebuildForWindows } from './windows.js';

const TARGETS = ['linux-x64', 'linux-arm64', 'win32-x64', 'win32-arm64'];

/** Gathers the licences of everything that the binaries contain. */
async function copyLicences(forWindows: boolean): Promise<void> {
  const packages = [...TOOLCHAIN.installed.split(' '), 'libvulkan1'];
  const docs = join(await debianEntry('licences', { suite: 'trixie', packages }), 'usr/share/doc');
  const licences = [
    ...packages.map((name) => [name, join(docs, name, 'copyright')]),
    ['node-addon-api', join(ROOT, 'node_modules/node-addon-api/LICENSE.md')],
    // Debian's copyright files cite these in place of quoting them.
    ...['Apache-2.0', 'GPL-3'].map((name) => [name, join('/usr/share/common-licenses', name)]),
    ...(forWindows ? [['mingw-w64', join(await fetchZig(), 'lib/zig/libc/mingw/COPYING')]] : []),
  ];
  for (const [name, source] of licences) await cp(source, join(ROOT, `prebuilds/licences/${name}.txt`));
}

/** Builds prebuilds/<target>/ for each target, such as `win32-x64`. */
export async function prebuild(targets: string[]): Promise<void> {
  if (process.platform !== 'linux') throw new Error('Binaries for other machines are built on Debian 12.');
  for (const target of targets) {
    if (!TARGETS.includes(target)) throw new Error(`"${target}" is none of ${TARGETS.join(', ')}.`);
    const [platform, arch] = target.split('-');
    await (platform === 'win32' ? prebuildForWindows(arch, await generateBindings()) : prebuildForLinux(arch));
  }
}

export async function prepare(): Promise<void> {
  const packing = ['pack', 'publish'].includes(process.env.npm_command ?? '');
  // After `npm install` in a clone, `npm start` and `npm test` build what they need.
  if (!packing && !relative(ROOT, USER_DIRECTORY).startsWith('..')) return;
  const stale = ['prebuilds', ...listFiles('dist', /\.(d\.ts|tsbuildinfo)$/)];
  for (const path of stale) await rm(path, { recursive: true, force: true });
  const toolchain = await generateBindings();
  await buildDist();
  const targets = process.env.SCORIA_TARGETS ?? (process.platform === 'linux' && 'linux-x64,linux-arm64');
  if (!packing || !targets) return prebuildForThisMachine(toolchain);
  await prebuild(targets.split(','));
  await copyLicences(targets.includes('win32'));
}
