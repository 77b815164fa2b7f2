// What an image file holds besides its pixels, as far as sharp and MediaInfo tell, and what a new version has lost.
import { isDeepStrictEqual } from 'node:util';
import type { Metadata } from 'sharp';
import { readColorTags } from '../image-files/color-tags.js';
import { countFrames } from '../image-files/decode.js';
import { mediaTracks, type Track } from '../image-files/media-info.js';

export interface FileTraits {
  readonly metadata: Metadata;
  readonly tracks: readonly Track[];
  readonly lossless: boolean;
}

const REWRITABLE = ['jpeg', 'png', 'webp', 'heif', 'gif'];

/** The fields of sharp's that must stay the same, with their names for a message. */
const KEPT_FIELDS = {
  icc: 'ICC profile',
  xmp: 'XMP data',
  iptc: 'IPTC data',
  comments: 'text',
  density: 'resolution',
} satisfies Partial<Record<keyof Metadata, string>>;

/** MediaInfo's fields that describe the encoding, and not the picture. */
const ENCODING_FIELDS = /^(@|File|Format|Codec|StreamSize|\w+Count$|Encoded_Library|Overall|Duration|FrameRate)/;

export async function describeFile(bytes: Uint8Array): Promise<FileTraits> {
  const { default: sharp } = await import('sharp');
  const metadata = await sharp(bytes, { failOn: 'error', limitInputPixels: false }).metadata();
  const tracks = await mediaTracks(bytes);
  // AVIF has no flag for it, but only its lossless mode stores RGB as it is.
  const lossless = tracks.some(
    (track) => track.Compression_Mode === 'Lossless' || track.matrix_coefficients === 'Identity',
  );
  return { metadata, tracks, lossless };
}

/** Why the file cannot be replaced, as far as that is known before a new version is made. */
export async function whyNotRewritable(bytes: Uint8Array, metadata: Metadata): Promise<string | undefined> {
  const { format, space, gainMap } = metadata;
  const frames = countFrames(bytes, metadata);
  if (frames > 1) return `it has ${frames} frames or pages, and filters keep only the first`;
  if (format === 'tiff') return "a TIFF's own tags cannot be carried over";
  if (!REWRITABLE.includes(format)) return `filters cannot write ${format}`;
  if (space === 'cmyk') return 'it is CMYK, and would become RGB';
  if (gainMap) return 'it would lose its HDR gain map';
  const tags = await readColorTags(bytes, metadata);
  return tags && 'its colour tags (nclx, cICP, cHRM, gAMA or premultiplied alpha) cannot be written again';
}

function fileFields({ tracks }: FileTraits): string[] {
  return Object.keys(tracks.find((track) => track['@type'] === 'General') ?? {}).filter(
    (name) => !ENCODING_FIELDS.test(name),
  );
}

/** Names all that `before` has and `after` lacks. */
export function findLosses(before: FileTraits, after: FileTraits): string[] {
  const [old, now] = [before.metadata, after.metadata];
  const losses = Object.entries(KEPT_FIELDS).flatMap(([key, name]) => {
    const field = key as keyof typeof KEPT_FIELDS;
    return old[field] === undefined || isDeepStrictEqual(old[field], now[field]) ? [] : name;
  });
  if (old.exif && !now.exif) losses.push('EXIF data');
  if (old.format !== 'gif' && (now.bitsPerSample ?? 8) < (old.bitsPerSample ?? 8))
    losses.push(`depth of ${old.bitsPerSample} bits`);
  if (old.format === 'jpeg' && after.tracks.length < before.tracks.length) losses.push('embedded pictures');
  const kept = fileFields(after);
  return [...losses, ...fileFields(before).flatMap((name) => (kept.includes(name) ? [] : `${name} field`))];
}
