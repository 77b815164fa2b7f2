import { randomUUID } from 'node:crypto';
import { open, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ValidationError } from './errors.js';

/** The old file, if there is one, stays whole until the new one is. A link is followed, and permissions are kept. */
export async function replaceFile(file: string, bytes: Uint8Array | string): Promise<void> {
  const target = await realpath(file).catch(() => file);
  const old = await stat(target).catch(() => undefined);
  const temporary = join(dirname(target), `.${randomUUID()}.tmp`);
  try {
    if (old && !old.isFile()) throw new Error('it is not a file');
    const handle = await open(temporary, 'wx', old?.mode);
    try {
      await handle.writeFile(bytes);
      if (old) await Promise.all([handle.chmod(old.mode), handle.sync()]);
    } finally {
      await handle.close();
    }
    await rename(temporary, target);
  } catch (cause) {
    await rm(temporary, { force: true }).catch(() => undefined);
    const reason = (cause as Error).message.replace(temporary, file);
    throw new ValidationError('path', `cannot write ${file}: ${reason}`, [], { cause });
  }
}
