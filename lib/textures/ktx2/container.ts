// The KTX2 container, as ktx-parse reads it.
import { KHR_SUPERCOMPRESSION_ZLIB, KHR_SUPERCOMPRESSION_ZSTD, type KTX2Container, read } from 'ktx-parse';

export type Container = KTX2Container;

const GLOBAL_DATA_LENGTH_OFFSET = 72;
const HEADER_BYTES = 80;

/** The result shares the memory of `bytes`, which must be the whole of their buffer. */
export function parse(bytes: Uint8Array): Container {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (file.toString('latin1', 5, 7) === '11') throw new Error("it is KTX version 1, which Khronos' ktx2ktx2 converts");
  if (file.length < HEADER_BYTES) throw new Error('it is cut short');
  // ktx-parse reads every codec's global data as BasisLZ's, and fails on the others. Only the transcoder needs it.
  const globalDataLength = file.readBigUInt64LE(GLOBAL_DATA_LENGTH_OFFSET);
  file.writeBigUInt64LE(0n, GLOBAL_DATA_LENGTH_OFFSET);
  try {
    return read(bytes);
  } catch (cause) {
    throw new Error(`it is cut short or damaged: ${(cause as Error).message}`, { cause });
  } finally {
    file.writeBigUInt64LE(globalDataLength, GLOBAL_DATA_LENGTH_OFFSET);
  }
}

/** Whether each level is a Zstandard or zlib stream. */
export function isDeflated({ supercompressionScheme: scheme }: Container): boolean {
  return scheme === KHR_SUPERCOMPRESSION_ZSTD || scheme === KHR_SUPERCOMPRESSION_ZLIB;
}
