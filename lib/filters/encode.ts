// Writes image files through sharp, in sRGB and with no metadata but their resolution.
import { extname } from 'node:path';
import type { Channels, Sharp } from 'sharp';
import { checkBoolean, checkInteger, checkOneOf, checkOptions, quoteAll } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import type { PlainPixels } from './input.js';
import { hasAlpha, type Layout } from './layout.js';
import { type Background, checkBackground } from './steps/background.js';

/** The formats that filters write. */
export const FILE_FORMATS = Object.freeze(['png', 'jpeg', 'webp', 'avif', 'tiff', 'gif'] as const);

/** A format that filters write. */
export type FileFormat = (typeof FILE_FORMATS)[number];

/** The options of `toFile` and `toBuffer`. */
export interface EncodeOptions {
  /** Default: what the path's extension names; for `toBuffer`, `'png'`. */
  format?: FileFormat;
  /** From 1 to 100, for JPEG, WebP and AVIF; the other formats ignore it. Default: 80, or 50 for AVIF. */
  quality?: number;
  /** For WebP and AVIF. PNG and TIFF always are. Default: false. */
  lossless?: boolean;
  /** What shows through transparency in a JPEG: sRGB, from 0 to 255. Default: that of a `resize`, or else black. */
  background?: readonly number[];
}

export type Encoding = EncodeOptions & { readonly format: FileFormat; readonly background?: Background };

// PNG and TIFF always get a resolution. This is what readers assume of a file that has none.
const DEFAULT_DENSITY = 72;
const MILLIMETRES_PER_INCH = 25.4;

const ALIASES: Readonly<Partial<Record<string, string>>> = { jpg: 'jpeg', jpe: 'jpeg', jfif: 'jpeg', tif: 'tiff' };

/** The format that a path's extension names, if filters can write it. */
export function formatOfPath(path: string): FileFormat | undefined {
  const extension = extname(path).slice(1).toLowerCase();
  return FILE_FORMATS.find((format) => format === (ALIASES[extension] ?? extension));
}

export function checkEncoding(options: EncodeOptions, file?: string): Encoding {
  const {
    quality,
    lossless = false,
    background,
  } = checkOptions(options, '', ['format', 'quality', 'lossless', 'background']);
  const format = options.format ?? (file === undefined ? 'png' : formatOfPath(file));
  if (format === undefined) {
    throw new ValidationError(
      'path',
      `the name ${file} gives no format; set the option format to ${quoteAll(FILE_FORMATS)}`,
    );
  }
  checkOneOf(format, 'format', FILE_FORMATS);
  if (checkBoolean(lossless, 'lossless') && (format === 'jpeg' || format === 'gif')) {
    throw new ValidationError('lossless', `${format} cannot be lossless`);
  }
  return {
    format,
    lossless,
    quality: quality === undefined ? undefined : checkInteger(quality, 'quality', 1, 100),
    background: background === undefined ? undefined : checkBackground(background),
  };
}

/** What a file of that format stores for pixels of that layout. */
export function fileLayout(layout: Layout, { format }: Encoding): Layout {
  const grey = /^(y|ya|r)$/.test(layout.order);
  const alpha = hasAlpha(layout) && format !== 'jpeg';
  return {
    order: `${grey ? 'y' : 'rgb'}${alpha ? 'a' : ''}`,
    bits: layout.bits > 8 && (format === 'png' || format === 'tiff') ? 16 : 8,
    transfer: layout.transfer === 'none' ? 'none' : 'srgb',
    premultiplied: false,
  };
}

function codecOptions({ format, quality, lossless }: Encoding, density: number): object {
  const resolution = density / MILLIMETRES_PER_INCH;
  // sharp's own defaults would make a TIFF lossy, and a PNG that was given a quality a palette.
  if (format === 'tiff') return { compression: 'deflate', xres: resolution, yres: resolution };
  return format === 'png' || format === 'gif' ? {} : { quality, lossless };
}

/** sharp's name for the colour space of plain pixels. */
export function spaceOf(channels: number, { BYTES_PER_ELEMENT }: PlainPixels['data']): string {
  return (channels <= 2 ? ['b-w', 'grey16'] : ['srgb', 'rgb16'])[BYTES_PER_ELEMENT - 1];
}

/** `density` is in dots per inch. */
export async function encode(pixels: PlainPixels, encoding: Encoding, density = DEFAULT_DENSITY): Promise<Buffer> {
  const { width, height, channels = 4, data } = pixels;
  const { default: sharp } = await import('sharp');
  try {
    const encoder = sharp(data, { raw: { width, height, channels: channels as Channels }, limitInputPixels: false });
    // This is what `withDensity` sets, but that would add an EXIF block too.
    (encoder as Sharp & { options: { withMetadataDensity: number } }).options.withMetadataDensity = density;
    encoder.toColourspace(spaceOf(channels, data));
    return await encoder.toFormat(encoding.format, codecOptions(encoding, density)).toBuffer();
  } catch (cause) {
    const problem = `cannot encode ${width}x${height} pixels as ${encoding.format}: ${(cause as Error).message}`;
    throw new ValidationError('format', problem, [], { cause });
  }
}
