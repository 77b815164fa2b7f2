// Finds or fetches the Vulkan headers, the allocator and the shader compiler, by the first route that serves.
import { existsSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { installConda } from '../../lib/runtime/fetch/conda.js';
import { gatherLibraries, unpackDebian } from '../../lib/runtime/fetch/debian.js';
import { ensureEntry } from '../../lib/runtime/fetch/entry.js';
import { fetchByAnyRoute, type Fetchable } from '../../lib/runtime/fetch/routes.js';

export interface Toolchain {
  /** The prefix of vk.xml, SPIR-V's grammar, and Vulkan's and the allocator's headers. */
  vulkan: string;
  /** The prefix of glslang's and SPIRV-Tools' headers. */
  compiler: string;
  libraryDirectory: string;
  /** `debian` means Debian 13's static libraries. */
  linkage: 'shared' | 'debian';
}

const CONDA_PACKAGES = [
  'libvulkan-headers=1.4.341',
  'vulkan-memory-allocator=3.3.0',
  'glslang=16.6',
  'spirv-tools=2026.2',
  'spirv-headers=1.4.350',
];
export const DEBIAN_HEADERS = ['libvulkan-dev', 'libvulkan-memory-allocator-dev', 'spirv-headers'];
export const DEBIAN_COMPILER = ['glslang-dev', 'spirv-tools'];

export async function unpackTrixie(folder: string, packages: string[], arch?: string): Promise<void> {
  await unpackDebian(folder, { suite: 'trixie', packages, arch });
  await gatherLibraries(folder, arch);
}

export const TOOLCHAIN: Fetchable = {
  entries: { conda: 'toolchain-1.4.341', debian: 'toolchain-debian' },
  installed: [...DEBIAN_HEADERS, ...DEBIAN_COMPILER].join(' '),
  fill: {
    async conda(folder) {
      await installConda(folder, CONDA_PACKAGES);
      // The addon must link against the machine's C++ runtime, which is the one that Node loads.
      await rm(join(folder, 'lib/libstdc++.so'), { force: true });
    },
    debian: (folder) => unpackTrixie(folder, [...DEBIAN_HEADERS, ...DEBIAN_COMPILER]),
  },
};

function definedNumber(header: string, macro: string): number {
  if (!existsSync(header)) return 0;
  return Number(new RegExp(`#define ${macro} (\\d+)`).exec(readFileSync(header, 'utf8'))?.[1] ?? 0);
}

function isRecentEnough(prefix: string): boolean {
  const has = (file: string): boolean => existsSync(join(prefix, file));
  const glslang = (part: string): number =>
    definedNumber(join(prefix, 'include/glslang/build_info.h'), `GLSLANG_VERSION_${part}`);
  return (
    definedNumber(join(prefix, 'include/vulkan/vulkan_core.h'), 'VK_HEADER_VERSION') >= 275 &&
    glslang('MAJOR') * 100 + glslang('MINOR') >= 1402 &&
    [
      'share/vulkan/registry/vk.xml',
      'include/spirv/unified1/spirv.core.grammar.json',
      'include/spirv-tools/optimizer.hpp',
    ].every(has) &&
    ['include/vk_mem_alloc.h', 'include/vma/vk_mem_alloc.h'].some(has)
  );
}

function atFolder(folder: string): Toolchain {
  const debian = existsSync(join(folder, 'usr/include'));
  const prefix = debian ? join(folder, 'usr') : folder;
  return {
    vulkan: prefix,
    compiler: prefix,
    libraryDirectory: join(folder, 'lib'),
    linkage: debian ? 'debian' : 'shared',
  };
}

export async function ensureToolchain(): Promise<Toolchain> {
  const installed = [process.env.VULKAN_SDK, '/usr/local', '/usr'].find((path) => path && isRecentEnough(path));
  return atFolder(installed ?? (await fetchByAnyRoute(TOOLCHAIN)));
}

/** For a binary that stands alone. The Vulkan headers stay the same, so that one set of bindings serves every binary. */
export async function ensureStaticToolchain(arch: string): Promise<Toolchain> {
  const folder = await ensureEntry(`compiler-${arch}`, (target) => unpackTrixie(target, DEBIAN_COMPILER, arch));
  return { ...atFolder(folder), vulkan: (await ensureToolchain()).vulkan };
}
