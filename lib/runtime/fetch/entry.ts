import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import lockfile from 'proper-lockfile';
import { entryPath } from '../cache.js';

const LOCK_OPTIONS: lockfile.LockOptions = {
  realpath: false,
  stale: 20_000,
  retries: { retries: 7200, factor: 1, minTimeout: 250 },
  // A holder that slept past `stale` loses the lock. Results still appear whole or not at all, so it carries on.
  onCompromised: () => undefined,
};

/** Runs `work` while no other process does so for `path`. A dead holder's lock lapses by itself. */
export async function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  await mkdir(dirname(path), { recursive: true });
  const release = await lockfile.lock(path, LOCK_OPTIONS);
  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}

/** Returns a cache entry's folder. A missing one is filled elsewhere and moved, so its contents must bear moving. */
export async function ensureEntry(name: string, fill: (folder: string) => Promise<void>): Promise<string> {
  const path = entryPath(name);
  if (existsSync(path)) return path;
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
