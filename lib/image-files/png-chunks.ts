// Finds the chunks of a PNG that sharp does not report.

const SIGNATURE_BYTES = 8;
/** A chunk's length and type come before its data, and its checksum after. */
const [HEAD_BYTES, CHECKSUM_BYTES] = [8, 4];

/** The data of each chunk before the pixels, by its type. All that describe colour or animation stand there. */
export function pngChunks(bytes: Uint8Array): Map<string, Buffer> {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const chunks = new Map<string, Buffer>();
  for (let at = SIGNATURE_BYTES; at + HEAD_BYTES <= file.length;) {
    const type = file.toString('latin1', at + 4, at + HEAD_BYTES);
    if (type === 'IDAT') break;
    const end = at + HEAD_BYTES + file.readUInt32BE(at);
    chunks.set(type, file.subarray(at + HEAD_BYTES, end));
    at = end + CHECKSUM_BYTES;
  }
  return chunks;
}

/** A chunk's 32-bit numbers, or undefined unless it holds exactly `count`. */
export function chunkNumbers(chunk: Buffer | undefined, count: number): number[] | undefined {
  return chunk?.length === 4 * count ? Array.from({ length: count }, (_, i) => chunk.readUInt32BE(4 * i)) : undefined;
}
