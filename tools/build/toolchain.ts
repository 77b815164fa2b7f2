// Finds or fetches the Vulkan headers, the allocator and the shader compiler, by the first route that serves.
import { existsSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { installConda } from '../../lib/runtime/fetch/conda.js';
import { debianEntry, unpackDebian } from '../../lib/runtime/fetch/debian.js';
import { fetchByAnyRoute, type Fetchable } from '../../lib/runtime/fetch/routes.js';

export interface Toolchain {
  /** The prefix of vk.xml, SPIR-V's grammar, and Vulkan's and the allocator's headers. */
  vulkan: string;
  /** The prefix of glslang's and SPIRV-Tools' headers. */
  compiler: string;
  libraries: string;
  /** What the libraries were built for. `debian` means the static ones of a Debian newer than 12. */
  kind: 'linux' | 'debian' | 'darwin' | 'msvc' | 'mingw';
}

const KINDS: Partial<Record<NodeJS.Platform, Toolchain['kind']>> = { win32: 'msvc', darwin: 'darwin' };
const CONDA_HEADERS = ['libvulkan-headers=1.4.341', 'vulkan-memory-allocator=3.3.0', 'spirv-headers=1.4.350'];
const DEBIAN_PACKAGES = 'libvulkan-dev libvulkan-memory-allocator-dev spirv-headers glslang-dev spirv-tools';

export const TOOLCHAIN: Fetchable = {
  entries: { conda: 'toolchain-1.4.341', debian: 'toolchain-debian' },
  installed: DEBIAN_PACKAGES,
  fill: {
    async conda(folder) {
      await installConda(folder, [...CONDA_HEADERS, 'glslang=16.6', 'spirv-tools=2026.2']);
      // The addon must link against the machine's C++ runtime, which is the one that Node loads.
      await rm(join(folder, 'lib/libstdc++.so'), { force: true });
    },
    debian: (folder) => unpackDebian(folder, { suite: 'trixie', packages: DEBIAN_PACKAGES.split(' ') }),
  },
};

function findFile(prefix: string, ...names: string[]): string | undefined {
  return names.map((name) => join(prefix, name)).find((path) => existsSync(path));
}

/** The Vulkan SDK for Windows has a folder of its own for SPIR-V's headers. */
export function findGrammar(prefix: string): string | undefined {
  return findFile(prefix, ...['spirv/unified1', 'spirv-headers'].map((at) => `include/${at}/spirv.core.grammar.json`));
}

function isRecentEnough(prefix: string): boolean {
  const defined = (header: string, macro: string): number => {
    const path = findFile(prefix, `include/${header}`);
    return Number(path && new RegExp(`#define ${macro} (\\d+)`).exec(readFileSync(path, 'utf8'))?.[1]);
  };
  return (
    defined('vulkan/vulkan_core.h', 'VK_HEADER_VERSION') >= 275 &&
    defined('glslang/build_info.h', 'GLSLANG_VERSION_MAJOR') >= 15 &&
    ['share/vulkan/registry/vk.xml', 'include/spirv-tools/optimizer.hpp'].every((file) => findFile(prefix, file)) &&
    [findGrammar(prefix), findFile(prefix, 'include/vk_mem_alloc.h', 'include/vma/vk_mem_alloc.h')].every(Boolean)
  );
}

export async function ensureToolchain(): Promise<Toolchain> {
  const installed = [process.env.VULKAN_SDK, '/usr/local', '/usr'].find((path) => path && isRecentEnough(path));
  if (!installed && process.platform !== 'linux') {
    throw new Error('Install the Vulkan SDK, 1.3.296 or later, with its Memory Allocator header, and set VULKAN_SDK.');
  }
  const folder = installed ?? (await fetchByAnyRoute(TOOLCHAIN));
  // Only Debian's packages unpack into usr/.
  const debian = findFile(folder, 'usr');
  const kind = debian ? 'debian' : (KINDS[process.platform] ?? 'linux');
  return { vulkan: debian ?? folder, compiler: debian ?? folder, libraries: join(folder, 'lib'), kind };
}

/** For a Linux binary that stands alone. It keeps this machine's Vulkan headers, which the bindings came from. */
export async function ensureReleaseToolchain({ vulkan }: Toolchain, arch: string): Promise<Toolchain> {
  const packages = ['glslang-dev', 'spirv-tools-dev', 'spirv-tools-headers'];
  const root = await debianEntry(`compiler-forky-${arch}`, { suite: 'forky', packages, arch });
  return { vulkan, compiler: join(root, 'usr'), libraries: join(root, 'lib'), kind: 'debian' };
}
