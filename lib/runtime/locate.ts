import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { UnsupportedError } from '../base/errors.js';
import { findEntry } from './cache.js';
import { fs } from './fs.js';

/** Cache entries by route, the preferred one first. A name changes whenever its contents do. */
export const DRIVER_ENTRIES = { conda: 'lavapipe-26.2.3', debian: 'lavapipe-debian' };
export const LAYER_ENTRIES = { conda: 'layer-1.4.341', debian: 'layer-debian' };

export const LOADER_LIBRARY = 'libvulkan.so.1';
export const DRIVER_MANIFEST = 'manifests/lvp_icd.json';

const SYSTEM_LOADERS: Partial<Record<NodeJS.Platform, string>> = { win32: 'vulkan-1.dll', darwin: 'libvulkan.1.dylib' };
const require = createRequire(import.meta.url);

export interface Runtime {
  /** Vulkan loaders to try in order: the system's, the package's, the fetched one. */
  loaders: string[];
  /** The fetched lavapipe's manifest. */
  softwareManifest?: string;
  /** The folder of the fetched validation layer's manifest. */
  layerDirectory?: string;
}

let root: string | undefined;

function packageRoot(): string {
  return (root ??= dirname(require.resolve('scoria/package.json')));
}

export function packageVersion(): string {
  return (require('scoria/package.json') as { version: string }).version;
}

/** Finds the parts of Vulkan that the package or `scoria setup` brought. Nothing is loaded. */
export function locateRuntime(): Runtime {
  const driver = findEntry(...Object.values(DRIVER_ENTRIES));
  const layer = findEntry(...Object.values(LAYER_ENTRIES));
  const folders = [join(packageRoot(), 'prebuilds', `${process.platform}-${process.arch}`)];
  if (driver) folders.push(join(driver, 'lib'));
  const fallbacks = folders.map((folder) => join(folder, LOADER_LIBRARY)).filter((path) => fs.existsSync(path));
  return {
    loaders: [SYSTEM_LOADERS[process.platform] ?? LOADER_LIBRARY, ...fallbacks],
    softwareManifest: driver && join(driver, DRIVER_MANIFEST),
    layerDirectory: layer && join(layer, 'manifests'),
  };
}

/** Loads the development build or, where there is none, this platform's prebuilt addon. */
export function loadAddon(): unknown {
  try {
    return (require('node-gyp-build') as (root: string) => unknown)(packageRoot());
  } catch (cause) {
    const reason = (cause as Error).message.split('\n')[0];
    throw new UnsupportedError(
      `scoria has no native binary that loads on this ${process.platform}-${process.arch} machine (${reason}).`,
      'Build one: install scoria from its git URL, or run `npm run build` in a clone. Both need a C++20 compiler.',
      { cause },
    );
  }
}
