// The per-user cache. An entry's folder appears in one rename, so a folder that exists is complete.
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { fs } from './fs.js';

/** Where scoria keeps what it fetches and compiles for this user. It may not exist yet. */
export function cacheDirectory(): string {
  const base = process.env.XDG_CACHE_HOME;
  return join(base && isAbsolute(base) ? base : join(homedir(), '.cache'), 'scoria');
}

export function entryPath(name: string): string {
  return join(cacheDirectory(), process.arch, name);
}

/** The first of these entries that has been fetched. */
export function findEntry(...names: string[]): string | undefined {
  return names.map(entryPath).find((path) => fs.existsSync(path));
}
