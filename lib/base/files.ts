// Writing files safely: whole or not at all, and in turn with other processes.
import { randomUUID } from 'node:crypto';
import { constants, rmSync, type Stats, writeFileSync } from 'node:fs';
import { access, type FileHandle, mkdir, open, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import pLimit from 'p-limit';
import { ValidationError } from './errors.js';

const ANY_WRITE_PERMISSION = 0o222;
const RETRY_MILLISECONDS = 20;
const IN_USE_MILLISECONDS = 2000;
const LOCK_OPTIONS = {
  realpath: false,
  stale: 20_000,
  // A holder that slept past `stale` loses the lock. Its work cannot be undone by then, so it carries on.
  onCompromised: () => undefined,
};

/** For work that holds a file open, of which a process may have only so many. */
export const limitOpenFiles = pLimit(16);

const unfinished = new Set<string>();

/** Removes the temporary files of the writes under way. It runs at exit; call it before dying of a signal. */
export function removeUnfinishedFiles(): void {
  for (const path of unfinished) rmSync(path, { force: true });
}

/** A rename needs only the folder's permission, and root needs none, so the file's own is checked here. */
async function checkReplaceable(path: string, old: Stats): Promise<void> {
  if (!old.isFile()) throw new Error('it is not a file');
  if ((old.mode & ANY_WRITE_PERMISSION) === 0) throw new Error('it is read-only');
  await access(path, constants.W_OK);
}

async function copyOwnership(handle: FileHandle, { uid, gid, mode }: Stats): Promise<void> {
  const own = await handle.stat();
  if (own.uid !== uid || own.gid !== gid) {
    await handle.chown(uid, gid).catch((cause: unknown) => {
      throw new Error(`its owner and group, ${uid}:${gid}, cannot be kept`, { cause });
    });
  }
  await handle.chmod(mode);
}

/**
 * Windows refuses to replace a file that is open, or to make a folder that is still being removed. A virus scanner or
 * an indexer lets go within moments, so `action` is tried again for a while.
 */
async function whenFree<T>(action: () => Promise<T>): Promise<T> {
  for (let turns = IN_USE_MILLISECONDS / RETRY_MILLISECONDS; ; await setTimeout(RETRY_MILLISECONDS)) {
    try {
      return await action();
    } catch (cause) {
      const { code = '' } = cause as NodeJS.ErrnoException;
      if (process.platform !== 'win32' || !['EPERM', 'EACCES', 'EBUSY'].includes(code)) throw cause;
      if (turns-- === 0)
        throw new Error(`another program has it open, or its folder is protected (${code})`, { cause });
    }
  }
}

async function replace(file: string, bytes: Uint8Array | string): Promise<void> {
  const target = await realpath(file).catch(() => file);
  const old = await stat(target).catch(() => undefined);
  const temporary = join(dirname(target), `.${randomUUID()}.tmp`);
  if (unfinished.size === 0) process.on('exit', removeUnfinishedFiles);
  unfinished.add(temporary);
  try {
    if (old) await checkReplaceable(target, old);
    // Made on this thread, so that it cannot appear just after `removeUnfinishedFiles` has looked for it.
    writeFileSync(temporary, '', { flag: 'wx', mode: old && 0o600 });
    const handle = await open(temporary, 'r+');
    try {
      await handle.writeFile(bytes);
      if (old) await Promise.all([copyOwnership(handle, old), handle.sync()]);
    } finally {
      await handle.close();
    }
    await whenFree(() => rename(temporary, target));
  } catch (cause) {
    await rm(temporary, { force: true }).catch(() => undefined);
    const reason = (cause as Error).message.replace(temporary, file);
    throw new ValidationError('path', `cannot write ${file}: ${reason}`, [], { cause });
  } finally {
    unfinished.delete(temporary);
    if (unfinished.size === 0) process.off('exit', removeUnfinishedFiles);
  }
}

/** The old file, if any, stays whole until the new one is. A link is followed, and the owner and mode are kept. */
export function replaceFile(file: string, bytes: Uint8Array | string): Promise<void> {
  return limitOpenFiles(replace, file, bytes);
}

async function lock(path: string): Promise<() => Promise<void>> {
  const { default: lockfile } = await import('proper-lockfile');
  // The library's own retries would also repeat an error that waiting cannot mend, such as a read-only folder.
  for (; ; await setTimeout(RETRY_MILLISECONDS)) {
    try {
      return await whenFree(() => lockfile.lock(path, LOCK_OPTIONS));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
    }
  }
}

/** Runs `work` while no other process does so for `path`. A dead holder's lock lapses by itself. */
export async function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  await mkdir(dirname(path), { recursive: true });
  const release = await lock(path);
  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}
