import { closeSync, constants, fstatSync, open, read } from 'node:fs';
import { promisify } from 'node:util';

const [openAsync, readAsync] = [promisify(open), promisify(read)];

// The most that one call of `read` takes.
const MAX_BYTES = 2 ** 31 - 1;

/**
 * sharp is given bytes, since it would keep a path's pixels in its cache after the file had changed, and reads `[…]` in
 * a path as options.
 *
 * Each asynchronous call waits behind the decoders on libuv's threads. `stat` and `readFile` make five or more, which
 * left the decoders of a batch short of files; this makes two.
 */
export async function bytesOfFile(path: string): Promise<Uint8Array> {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const file = await openAsync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(file);
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > MAX_BYTES) throw new Error('it is larger than 2 GiB');
    const bytes = Buffer.allocUnsafeSlow(stats.size);
    for (let at = 0; at < bytes.length;) {
      const { bytesRead } = await readAsync(file, bytes, at, bytes.length - at, at);
      if (bytesRead === 0) throw new Error('it became shorter while it was read');
      at += bytesRead;
    }
    return bytes;
  } finally {
    closeSync(file);
  }
}
