// Lavapipe and Khronos' layer. Each entry has its libraries in lib/ and one movable manifest in manifests/.
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { DRIVER_ENTRIES, DRIVER_MANIFEST, LAYER_ENTRIES, OLDEST_DRIVER_ENTRY } from '../locate.js';
import { backportLibrary } from './backport.js';
import { installConda } from './conda.js';
import { type DebianPackages, LIBRARIES, LIBRARIES_BUT_RUNTIME, onLibrariesOf, unpackDebian } from './debian.js';
import { ensureEntry } from './entry.js';
import { capture } from './programs.js';
import type { Fetchable } from './routes.js';

const DRIVER_LIBRARY = 'libvulkan_lvp.so';

/** Copies the package's manifest, whose path starts with `source`, and points it at the entry's own library. */
async function writeManifest(entry: string, source: string, library: string, target: string): Promise<void> {
  const folder = join(entry, dirname(source));
  const paths = (await readdir(folder)).map((name) => join(folder, name));
  const text = await readFile(paths.filter((path) => path.startsWith(join(entry, source)))[0], 'utf8');
  const manifest = JSON.parse(text) as Record<string, { library_path: string }>;
  (manifest.ICD ?? manifest.layer).library_path = `../lib/${library}`;
  await mkdir(join(entry, dirname(target)));
  await writeFile(join(entry, target), JSON.stringify(manifest));
}

async function unpackLavapipe(folder: string, suite: DebianPackages['suite']): Promise<void> {
  const packages = ['mesa-vulkan-drivers', 'libvulkan1', 'patchelf'];
  await unpackDebian(folder, { suite, packages, dependencies: LIBRARIES_BUT_RUNTIME });
  // Unlike a RUNPATH, an RPATH serves the dependencies' own dependencies too.
  const changes = ['--force-rpath', '--set-rpath', '$ORIGIN'];
  await capture(join(folder, 'usr/bin/patchelf'), [...changes, join(folder, 'lib', DRIVER_LIBRARY)]);
  await writeManifest(folder, 'usr/share/vulkan/icd.d/lvp_icd', DRIVER_LIBRARY, DRIVER_MANIFEST);
}

async function finishLayer(folder: string, share: string, patchelf: string[]): Promise<void> {
  const [original, library] = ['libVkLayer_khronos_validation.so', 'libVkLayer_backported.so'];
  await backportLibrary(join(folder, 'lib', original), join(folder, 'lib', library), patchelf);
  await writeManifest(folder, `${share}/vulkan/explicit_layer.d/VkLayer_khronos`, library, 'manifests/layer.json');
}

export function fetchOldestDriver(): Promise<string> {
  return ensureEntry(OLDEST_DRIVER_ENTRY, (folder) => unpackLavapipe(folder, 'bookworm'));
}

export const SOFTWARE_DRIVER: Fetchable = {
  entries: DRIVER_ENTRIES,
  installed: 'libvulkan1 mesa-vulkan-drivers',
  fill: {
    async conda(folder) {
      await installConda(folder, ['mesa-lavapipe=26.2.3', 'libvulkan-loader=1.4.341', 'spirv-tools=2026.2']);
      await writeManifest(folder, 'share/vulkan/icd.d/lvp_icd', DRIVER_LIBRARY, DRIVER_MANIFEST);
    },
    debian: (folder) => unpackLavapipe(folder, 'bookworm-backports'),
  },
};

export const VALIDATION_LAYER: Fetchable = {
  entries: LAYER_ENTRIES,
  installed: 'vulkan-validationlayers',
  fill: {
    async conda(folder) {
      await installConda(folder, ['vulkan-validation-layers=1.4.341', 'patchelf>=0.18']);
      await finishLayer(folder, 'share', [join(folder, 'bin/patchelf')]);
    },
    async debian(folder) {
      // Debian 12's own layer is older than the extensions that it would check, and its patchelf cannot rename.
      const packages = ['vulkan-validationlayers', 'patchelf'];
      await unpackDebian(folder, { suite: 'trixie', packages, dependencies: LIBRARIES });
      await finishLayer(folder, 'usr/share', [...onLibrariesOf(folder), join(folder, 'usr/bin/patchelf')]);
    },
  },
};
