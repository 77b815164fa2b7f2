// Fetches lavapipe and Khronos' layer. Each entry has its libraries in lib/ and a movable manifest in manifests/.
import { mkdir, readdir, readFile, rename, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DRIVER_ENTRIES, DRIVER_LIBRARY, LAYER_ENTRIES } from '../locate.js';
import { installConda } from './conda.js';
import { ensureEntry } from './entry.js';
import { capture } from './programs.js';

const LAYER_LIBRARY = 'libVkLayer_khronos_validation.so';

async function writeManifest(entry: string, source: string, prefix: string, library: string): Promise<void> {
  const name = (await readdir(source)).find((file) => file.startsWith(prefix)) ?? `${prefix}.json`;
  const manifest = JSON.parse(await readFile(join(source, name), 'utf8')) as Record<string, { library_path: string }>;
  (manifest.ICD ?? manifest.layer).library_path = `../lib/${library}`;
  await mkdir(join(entry, 'manifests'));
  await writeFile(join(entry, 'manifests', `${prefix}.json`), JSON.stringify(manifest));
}

export function driverManifest(entry: string): string {
  return join(entry, 'manifests/lvp_icd.json');
}

export function fetchSoftwareDriver(): Promise<string> {
  return ensureEntry(DRIVER_ENTRIES.conda, async (folder) => {
    await installConda(folder, ['mesa-lavapipe=26.2.3', 'libvulkan-loader=1.4.341', 'spirv-tools=2026.2']);
    await writeManifest(folder, join(folder, 'share/vulkan/icd.d'), 'lvp_icd', DRIVER_LIBRARY);
  });
}

export function fetchLayer(): Promise<string> {
  return ensureEntry(LAYER_ENTRIES.conda, async (folder) => {
    await installConda(folder, ['vulkan-validation-layers=1.4.341', 'patchelf']);
    // Node has already loaded the system's libstdc++, which may be too old for the layer. Under another name, the
    // newer one loads too and supplies only the symbols that the system's lacks.
    const layer = join(folder, 'lib', LAYER_LIBRARY);
    const alias = 'libstdc++-layer.so.6';
    await symlink('libstdc++.so.6', join(folder, 'lib', alias));
    // Not in place: conda's files are hard links into its own cache.
    const patch = ['--replace-needed', 'libstdc++.so.6', alias, '--output', `${layer}.new`, layer];
    await capture(join(folder, 'bin/patchelf'), patch);
    await rename(`${layer}.new`, layer);
    await writeManifest(folder, join(folder, 'share/vulkan/explicit_layer.d'), 'VkLayer_khronos', LAYER_LIBRARY);
  });
}
