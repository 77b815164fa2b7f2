import { join } from 'node:path';
import { findEntry } from './cache.js';
import { fs } from './fs.js';
import { packageRoot } from './package.js';

/** Cache entries by route, the preferred one first. A name changes whenever its contents do. */
export const DRIVER_ENTRIES = { conda: 'lavapipe-26.2.3', debian: 'lavapipe-debian-backports' };
/** Debian 12's own lavapipe, 22.3. The `oldest` test tier fetches it, and it serves where no other has been fetched. */
export const OLDEST_DRIVER_ENTRY = 'lavapipe-debian';
export const LAYER_ENTRIES = { conda: 'layer-1.4.341', debian: 'layer-debian' };

export const LOADER_LIBRARY = 'libvulkan.so.1';
export const DRIVER_MANIFEST = 'manifests/lvp_icd.json';

const SYSTEM_LOADERS: Partial<Record<NodeJS.Platform, string[]>> = {
  win32: ['vulkan-1.dll'],
  // macOS searches none of the folders that the Vulkan SDK and Homebrew install into.
  darwin: [process.env.VULKAN_SDK ?? '/usr/local', '/opt/homebrew'].map((prefix) => `${prefix}/lib/libvulkan.1.dylib`),
};

export interface Runtime {
  /** Vulkan loaders to try in order: the system's, the package's, the fetched one. */
  loaders: string[];
  /** The fetched lavapipe's manifest. */
  softwareManifest?: string;
  /** The folder of the fetched validation layer's manifest. */
  layerDirectory?: string;
}

/** lavapipe 22.3 ends a shader's loops after 65,535 turns. 25.0 is the oldest that has been seen not to. */
export function isOutdatedLavapipe({ driver }: { driver: string }): boolean {
  return Number(/^llvmpipe Mesa (\d+)/.exec(driver)?.[1]) < 25;
}

/** Finds the parts of Vulkan that the package or `scoria setup` brought. Nothing is loaded. */
export function locateRuntime(): Runtime {
  const driver = findEntry(...Object.values(DRIVER_ENTRIES), OLDEST_DRIVER_ENTRY);
  const layer = findEntry(...Object.values(LAYER_ENTRIES));
  const folders = [join(packageRoot(), 'prebuilds', `${process.platform}-${process.arch}`)];
  if (driver) folders.push(join(driver, 'lib'));
  const fallbacks = folders.map((folder) => join(folder, LOADER_LIBRARY)).filter((path) => fs.existsSync(path));
  return {
    loaders: SYSTEM_LOADERS[process.platform] ?? [LOADER_LIBRARY, ...fallbacks],
    softwareManifest: driver && join(driver, DRIVER_MANIFEST),
    layerDirectory: layer && join(layer, 'manifests'),
  };
}
