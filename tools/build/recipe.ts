// The one description of the addon, from which CMakeLists.txt, binding.gyp and the cross-build for Windows all work.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listFiles } from '../project.js';
import { ensureReleaseToolchain, type Toolchain } from './toolchain.js';

type Recipe = Record<'sources' | 'includes' | 'compile' | 'link', string[]>;

const DEFINES = [
  ...['NDEBUG', 'NOMINMAX', 'NAPI_VERSION=8', 'NAPI_CPP_EXCEPTIONS', 'NODE_ADDON_API_CPP_EXCEPTIONS_ALL'],
  // Some releases of the headers hide the structure types of ordinary structs among the beta extensions.
  ...['VK_NO_PROTOTYPES', 'VK_ENABLE_BETA_EXTENSIONS'],
  // A worker that is being terminated can no longer be thrown at; without this, trying aborts the process.
  'NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS',
];
const LIBRARIES = ['glslang', 'SPIRV', 'glslang-default-resource-limits', 'SPIRV-Tools-opt', 'SPIRV-Tools'];

const GNU = '-std=c++20 -O2 -fexceptions -frtti -fvisibility=hidden -fvisibility-inlines-hidden';
const WARNINGS = '-Wall -Wextra -Wno-missing-field-initializers';
/** The Vulkan SDK's libraries were built for the shared C runtime. */
const MSVC = '/std:c++20 /O2 /EHsc /GR /MD /utf-8 /bigobj /Zc:preprocessor';

export function describeAddon({ vulkan, compiler, libraries, kind }: Toolchain): Recipe {
  const headers = [join(compiler, 'include'), join(vulkan, 'include'), join(vulkan, 'include/vma')];
  const includes = ['node_modules/node-addon-api', 'node_modules/node-api-headers/include', ...headers];
  const named = [`-L${libraries}`, ...LIBRARIES.map((name) => `-l${name}`)];
  const elf = [...named, '-ldl', '-pthread', '-Wl,--exclude-libs,ALL', '-Wl,--gc-sections'];
  const link = {
    linux: [...elf, `-Wl,-rpath,${libraries}`],
    debian: elf,
    darwin: [...named, `-Wl,-rpath,${libraries}`],
    mingw: named,
    msvc: LIBRARIES.map((name) => join(libraries, `${name}.lib`)),
  };
  return {
    sources: listFiles('native', /^native\/(generated\/)?[^/]+\.cpp$/).concat(listFiles(`native/${kind}`, /\.cpp$/)),
    // Naming the compiler's own folder would change its search order.
    includes: [...new Set(includes)].filter((folder) => folder !== '/usr/include' && existsSync(folder)),
    compile: [...(kind === 'msvc' ? MSVC : `${GNU} ${WARNINGS}`).split(' '), ...DEFINES.map((name) => `-D${name}`)],
    link: link[kind],
  };
}

/** Prints one list of the recipe, quoted as for a POSIX shell, which is how CMake and gyp read it on any platform. */
export async function printRecipe(own: Toolchain, part: string): Promise<void> {
  const arch = process.env.SCORIA_RELEASE_ARCH;
  const words = describeAddon(arch ? await ensureReleaseToolchain(own, arch) : own)[part as keyof Recipe];
  console.log(words.map((word) => JSON.stringify(word.replaceAll('\\', '/'))).join(' '));
}
