import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { withLock } from '../../base/files.js';
import { entryPath } from '../cache.js';

/** Returns a cache entry's folder. A missing one is filled elsewhere and moved, so its contents must bear moving. */
export async function ensureEntry(name: string, fill: (folder: string) => Promise<void>): Promise<string> {
  const path = entryPath(name);
  if (existsSync(path)) return path;
  await mkdir(dirname(path), { recursive: true }).catch((cause: Error) => {
    throw new Error(`${cause.message}. Set XDG_CACHE_HOME to a folder that you can write to.`, { cause });
  });
  return withLock(path, async () => {
    if (existsSync(path)) return path;
    const parent = dirname(path);
    const prefix = `${name}.partial-`;
    for (const abandoned of (await readdir(parent)).filter((entry) => entry.startsWith(prefix))) {
      // A killed set-up's downloader may still be writing there. That harms nothing, so it stops nothing.
      await rm(join(parent, abandoned), { recursive: true }).catch(() => undefined);
    }
    console.error(`Fetching ${name} into ${parent}`);
    const scratch = await mkdtemp(join(parent, prefix));
    try {
      await fill(join(scratch, name));
      await rename(join(scratch, name), path);
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
    return path;
  });
}
