// The one description of the addon, from which both CMakeLists.txt and binding.gyp build.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { generateSpirv } from '../generate/spirv.js';
import { listFiles, ROOT } from '../project.js';
import { whenStale } from './step.js';
import type { Toolchain } from './toolchain.js';

export type Recipe = Record<'sources' | 'includes' | 'compile' | 'link', string[]>;

const DEFINES = [
  'NAPI_VERSION=8',
  'NAPI_CPP_EXCEPTIONS',
  'NODE_ADDON_API_CPP_EXCEPTIONS_ALL',
  'VK_NO_PROTOTYPES',
  // Some releases of the headers hide the structure types of ordinary structs behind this.
  'VK_ENABLE_BETA_EXTENSIONS',
  // A worker that is being terminated can no longer be thrown at; without this, trying aborts the process.
  'NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS',
];

const COMPILER_LIBRARIES = ['glslang', 'SPIRV', 'glslang-default-resource-limits', 'SPIRV-Tools-opt', 'SPIRV-Tools'];

/** Writes lib/binding/generated/ and native/generated/ from the toolchain's registry. */
export async function generateBindings({ vulkan }: Toolchain): Promise<void> {
  const include = join(vulkan, 'include');
  const grammar = [join(include, 'spirv/unified1/spirv.core.grammar.json'), 'tools/generate/spirv.ts'];
  await whenStale({ name: 'generate-spirv', inputs: grammar, outputs: ['lib/binding/generated/spirv.ts'] }, async () =>
    generateSpirv(include),
  );
  const registry = join(vulkan, 'share/vulkan/registry/vk.xml');
  const inputs = [registry, ...listFiles('tools/generate'), 'lib/binding/ops.ts'];
  await whenStale({ name: 'generate', inputs, outputs: ['lib/binding/generated', 'native/generated'] }, async () => {
    const { generate } = await import('../generate/index.js');
    generate(registry, ROOT);
  });
}

export function describeAddon(toolchain: Toolchain): Recipe {
  const includes = [
    'node_modules/node-addon-api',
    'node_modules/node-api-headers/include',
    join(toolchain.compiler, 'include'),
    join(toolchain.vulkan, 'include'),
    join(toolchain.vulkan, 'include/vma'),
  ];
  const shared = toolchain.linkage === 'shared';
  return {
    sources: [...listFiles('native', /\.cpp$/), ...(shared ? [] : ['tools/build/debian-symbols.cpp'])],
    // Naming the compiler's own folder would change its search order.
    includes: [...new Set(includes)].filter((folder) => folder !== '/usr/include' && existsSync(folder)),
    compile: [
      ...['-std=c++20', '-O2', '-fexceptions', '-frtti', '-fvisibility=hidden', '-fvisibility-inlines-hidden'],
      ...['-Wall', '-Wextra', '-Wno-missing-field-initializers', '-DNDEBUG'],
      ...DEFINES.map((name) => `-D${name}`),
    ],
    link: [
      `-L${toolchain.libraryDirectory}`,
      ...(shared ? [`-Wl,-rpath,${toolchain.libraryDirectory}`] : []),
      ...COMPILER_LIBRARIES.map((name) => `-l${name}`),
      ...['-ldl', '-pthread', '-Wl,--exclude-libs,ALL', '-Wl,--gc-sections'],
      // Threads and exit handlers outlive a worker that unloads the addon.
      '-Wl,-z,nodelete',
    ],
  };
}
