// Finds or fetches the Vulkan headers, the allocator and the shader compiler, by the first route that serves.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { installConda } from '../../lib/runtime/fetch/conda.js';
import { ensureEntry } from '../../lib/runtime/fetch/entry.js';

export interface Toolchain {
  /** Holds include/ and share/vulkan/registry/. */
  prefix: string;
  libraryDirectory: string;
  libraries: string[];
}

const SHARED_LIBRARIES = ['shaderc', 'glslang', 'SPIRV-Tools-link', 'SPIRV-Tools-opt', 'SPIRV-Tools'];

const CONDA_PACKAGES = [
  'libvulkan-headers=1.4.341',
  'libvulkan-loader=1.4.341',
  'vulkan-memory-allocator=3.3.0',
  'shaderc=2026.3',
  'glslang=16.6',
  'spirv-tools=2026.2',
  'spirv-headers=1.4.350',
];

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
    ['share/vulkan/registry/vk.xml', 'include/shaderc/shaderc.h', 'include/spirv-tools/linker.hpp'].every(has) &&
    ['include/vk_mem_alloc.h', 'include/vma/vk_mem_alloc.h'].some(has)
  );
}

export async function ensureToolchain(): Promise<Toolchain> {
  const prefix =
    [process.env.VULKAN_SDK, '/usr/local', '/usr'].find((path) => path && isRecentEnough(path)) ??
    (await ensureEntry('toolchain-1.4.341', (folder) => installConda(folder, CONDA_PACKAGES)));
  return { prefix, libraryDirectory: join(prefix, 'lib'), libraries: SHARED_LIBRARIES };
}
