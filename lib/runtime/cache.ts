// The per-user cache. An entry's folder appears in one rename, so a folder that exists is complete.
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { fs } from './fs.js';
import { packageRoot } from './package.js';

const HOME_CACHES: Partial<Record<NodeJS.Platform, string>> = { win32: 'AppData/Local', darwin: 'Library/Caches' };

/** Undefined for a user with neither HOME nor an entry in /etc/passwd, as in many containers. */
function homeCache(): string | undefined {
  try {
    return join(homedir(), HOME_CACHES[process.platform] ?? '.cache');
  } catch {
    return undefined;
  }
}

/** Where scoria keeps what it fetches and compiles for this user. It may not exist yet. */
export function cacheDirectory(): string {
  const local = process.platform === 'win32' ? process.env.LOCALAPPDATA : undefined;
  const base = [process.env.XDG_CACHE_HOME, local, homeCache()].find((path) => path && isAbsolute(path));
  // Not the shared temporary folder, since libraries are loaded from here.
  return join(base ?? join(packageRoot(), 'node_modules/.cache'), 'scoria');
}

export function entryPath(name: string): string {
  return join(cacheDirectory(), process.arch, name);
}

/** The first of these entries that has been fetched. */
export function findEntry(...names: string[]): string | undefined {
  return names.map(entryPath).find((path) => fs.existsSync(path));
}
