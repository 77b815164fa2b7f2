// The one description of the addon, from which both CMakeLists.txt and binding.gyp build.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listFiles, ROOT } from '../project.js';
import { whenStale } from './step.js';
import type { Toolchain } from './toolchain.js';

export type Recipe = Record<'sources' | 'includes' | 'compile' | 'link', string[]>;

const DEFINES = ['NAPI_VERSION=8', 'NAPI_CPP_EXCEPTIONS', 'NODE_ADDON_API_CPP_EXCEPTIONS_ALL', 'VK_NO_PROTOTYPES'];

/** Writes lib/binding/generated/ and native/generated/ from the toolchain's registry. */
export async function generateBindings({ prefix }: Toolchain): Promise<void> {
  const generator = join(ROOT, 'tools/generate/index.ts');
  if (!existsSync(generator)) return;
  const registry = join(prefix, 'share/vulkan/registry/vk.xml');
  const inputs = [registry, ...listFiles('tools/generate'), ...listFiles('lib/binding', /\/ops\.ts$/)];
  await whenStale({ name: 'generate', inputs, outputs: ['lib/binding/generated', 'native/generated'] }, async () => {
    const { generate } = (await import(generator)) as { generate: (registry: string, root: string) => void };
    generate(registry, ROOT);
  });
}

export function describeAddon({ prefix, libraryDirectory, libraries }: Toolchain): Recipe {
  const includes = [
    join(ROOT, 'node_modules/node-addon-api'),
    join(ROOT, 'node_modules/node-api-headers/include'),
    join(prefix, 'include'),
    join(prefix, 'include/vma'),
  ];
  return {
    sources: listFiles('native', /\.cpp$/),
    // Naming the compiler's own folder would change its search order.
    includes: includes.filter((folder) => folder !== '/usr/include' && existsSync(folder)),
    compile: [
      ...['-std=c++20', '-O2', '-fexceptions', '-frtti', '-fvisibility=hidden', '-fvisibility-inlines-hidden'],
      ...['-Wall', '-Wextra', '-Wno-missing-field-initializers'],
      ...DEFINES.map((name) => `-D${name}`),
    ],
    link: [
      `-L${libraryDirectory}`,
      ...libraries.map((name) => `-l${name}`),
      ...['-ldl', '-pthread', '-Wl,--exclude-libs,ALL'],
      // Threads and exit handlers outlive a worker that unloads the addon.
      '-Wl,-z,nodelete',
    ],
  };
}
