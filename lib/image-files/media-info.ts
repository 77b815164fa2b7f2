// Asks MediaInfo what sharp does not tell of a file.
import type { MediaInfo } from 'mediainfo.js';
import pLimit from 'p-limit';

/** The fields of the file as a whole, whose `@type` is `General`, or of one picture in it. */
export type Track = Readonly<Partial<Record<string, string>>>;

// An instance reads one file at a time.
const oneAtATime = pLimit(1);
let instance: MediaInfo<'JSON'> | undefined;

export function mediaTracks(bytes: Uint8Array): Promise<Track[]> {
  return oneAtATime(async () => {
    instance ??= await (await import('mediainfo.js')).default({ format: 'JSON' });
    const text = await instance.analyzeData(bytes.length, (size, offset) => bytes.subarray(offset, offset + size));
    const { media } = JSON.parse(text) as { media?: { track: { extra?: Track }[] } };
    return (media?.track ?? []).map(({ extra, ...fields }) => ({ ...fields, ...extra }));
  });
}
