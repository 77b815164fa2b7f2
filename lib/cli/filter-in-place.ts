// `scoria filter --in-place`. The original is about to be lost, so the new file must keep all that no step changes.
// It is made in memory and compared with the original, and a file that would lose anything is left alone.
import { stat } from 'node:fs/promises';
import pLimit from 'p-limit';
import type { Channels, Metadata } from 'sharp';
import { replaceFile } from '../base/files.js';
import { decode } from '../filters/decode.js';
import { checkEncoding, spaceOf } from '../filters/encode.js';
import { type EncodeOptions, type FileFormat, type Filter, FILTER_LIMITS, type PlainPixels } from '../filters/index.js';
import { FILES_AT_ONCE } from '../image-files/decode.js';
import { bytesOfFile } from '../image-files/read-file.js';
import { describeFile, type FileTraits, findLosses, whyNotRewritable } from './file-traits.js';

export interface InPlaceOptions extends Pick<EncodeOptions, 'quality' | 'lossless'> {
  readonly maxPixels?: number;
}

type Pixels = Required<PlainPixels>;

// A file does not say what quality it was saved at, so this errs on the side of a larger file.
const QUALITY = 95;

const limitFiles = pLimit(FILES_AT_ONCE);

/** The file's own values, in the colours of its own profile. */
async function readPixels(bytes: Uint8Array, maxPixels: number): Promise<Pixels> {
  const { width, height, layout, data } = (await decode(bytes, { maxPixels, ignoreIcc: true }, 'input')).source;
  const { buffer, byteOffset, length } = data as Uint8Array;
  const values = layout.bits === 16 ? new Uint16Array(buffer, byteOffset, length / 2) : (data as Uint8Array);
  return { width, height, channels: layout.order.length, data: values };
}

function codecOptions(format: FileFormat, { metadata, lossless }: FileTraits, options: InPlaceOptions): object {
  const { isProgressive: progressive, chromaSubsampling, bitsPerSample: bitdepth } = metadata;
  const quality = options.quality ?? QUALITY;
  if (format === 'png') return { progressive };
  if (format === 'gif') return { progressive, reuse: false };
  if (format === 'jpeg') return { quality, progressive, chromaSubsampling };
  const lossy = { quality, lossless: options.lossless ?? (lossless && options.quality === undefined) };
  return format === 'avif' ? { ...lossy, bitdepth } : { ...lossy, exact: lossy.lossless };
}

/** Whether grey pixels, which may have come as RGBA, are grey still. */
function isStillGrey({ space }: Metadata, { channels, data }: Pixels): boolean {
  if (space !== 'b-w' && space !== 'grey16') return false;
  return (
    channels < 3 || data.every((value, i) => i % channels !== 0 || (value === data[i + 1] && value === data[i + 2]))
  );
}

/** sharp can copy metadata only from its input. So the input is the original, zeroed and ORed with the new pixels. */
async function rewrite(
  original: Uint8Array,
  traits: FileTraits,
  pixels: Pixels,
  options: InPlaceOptions,
): Promise<Buffer> {
  const { default: sharp } = await import('sharp');
  const { metadata } = traits;
  const { width, height, channels, data } = pixels;
  const format = metadata.format === 'heif' ? 'avif' : (metadata.format as FileFormat);
  checkEncoding({ format, lossless: options.lossless });
  const zeros = Array<number>(channels).fill(0);
  const raw = { width, height, channels: channels as Channels };
  // Extending with a transparent background adds an alpha channel, if the original has none.
  const background = { r: 0, g: 0, b: 0, alpha: channels % 2 };
  return sharp(original, { autoOrient: true, failOn: 'error', limitInputPixels: false })
    .keepMetadata()
    .pipelineColourspace(spaceOf(channels, data))
    .resize(1, 1, { fit: 'fill', kernel: 'nearest' })
    .extend({ right: width - 1, bottom: height - 1, background })
    .linear(zeros, zeros)
    .boolean(data as Buffer, 'or', { raw, limitInputPixels: false } as { raw: typeof raw })
    .toColourspace(spaceOf(isStillGrey(metadata, pixels) ? 1 : 3, data))
    .toFormat(format, codecOptions(format, traits, options))
    .toBuffer();
}

function refuse(cause: string): never {
  throw new Error(`not replaced, since ${cause}; write a copy with --output`);
}

/** `chainFor` applies the steps. */
export function filterInPlace(
  file: string,
  chainFor: (input: Pixels) => Filter,
  options: InPlaceOptions,
): Promise<Pixels> {
  return limitFiles(async () => {
    const original = await bytesOfFile(file);
    if ((await stat(file)).nlink > 1) refuse('its other hard links would keep the old picture');
    const before = await describeFile(original);
    const obstacle = await whyNotRewritable(original, before.metadata);
    if (obstacle) refuse(obstacle);
    const input = await readPixels(original, options.maxPixels ?? FILTER_LIMITS.pixels);
    const pixels = (await chainFor(input).toPixels()) as Pixels;
    const bytes = await rewrite(original, before, pixels, options);
    const losses = findLosses(before, await describeFile(bytes));
    if (losses.length > 0) refuse(`it would lose its ${losses.join(', ')}`);
    await replaceFile(file, bytes);
    return pixels;
  });
}
