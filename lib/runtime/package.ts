// scoria's own files: its package.json and its addon.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { UnsupportedError } from '../base/errors.js';

let root: string | undefined;

export function packageRoot(): string {
  try {
    return (root ??= dirname(createRequire(import.meta.url).resolve('scoria/package.json')));
  } catch (cause) {
    throw new UnsupportedError(
      'scoria cannot find its own folder, which holds its native binary. It seems to have been bundled.',
      'Keep scoria external (with esbuild, `--external:scoria`), and install it beside the bundle.',
      { cause },
    );
  }
}

const requireFromPackage = (name: string): unknown => createRequire(join(packageRoot(), 'package.json'))(name);

export function packageVersion(): string {
  return (requireFromPackage('./package.json') as { version: string }).version;
}

/** Loads the development build or, where there is none, this platform's prebuilt addon. */
export function loadAddon(): unknown {
  const folder = packageRoot();
  try {
    return (requireFromPackage('node-gyp-build') as (root: string) => unknown)(folder);
  } catch (cause) {
    const reason = (cause as Error).message.split('\n')[0];
    throw new UnsupportedError(
      `scoria has no native binary that loads on this ${process.platform}-${process.arch} machine (${reason}).`,
      'Build one: install scoria from its git URL, or run `npm run build` in a clone. Both need a C++20 compiler.',
      { cause },
    );
  }
}
