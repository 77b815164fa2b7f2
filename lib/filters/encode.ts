// Writes image files through sharp, in sRGB and with no metadata.
import { extname } from 'node:path';
import type { Channels } from 'sharp';
import { checkBoolean, checkInteger, checkOneOf, checkOptions, quoteAll } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import type { PlainPixels } from './input.js';
import { hasAlpha, type Layout } from './layout.js';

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
}

export type Encoding = EncodeOptions & { readonly format: FileFormat };

const ALIASES: Readonly<Partial<Record<string, string>>> = { jpg: 'jpeg', jpe: 'jpeg', jfif: 'jpeg', tif: 'tiff' };

/** The format that a path's extension names, if filters can write it. */
export function formatOfPath(path: string): FileFormat | undefined {
  const extension = extname(path).slice(1).toLowerCase();
  return FILE_FORMATS.find((format) => format === (ALIASES[extension] ?? extension));
}

export function checkEncoding(options: EncodeOptions, file?: string): Encoding {
  const { quality, lossless = false } = checkOptions(options, '', ['format', 'quality', 'lossless']);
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
  return { format, lossless, quality: quality === undefined ? undefined : checkInteger(quality, 'quality', 1, 100) };
}

/** What a file of that format stores for pixels of that layout. */
export function fileLayout(layout: Layout, { format }: Encoding): Layout {
  const grey = /^(y|ya|r)$/.test(layout.order);
  // With no alpha to divide by, what was transparent comes out black.
  const alpha = hasAlpha(layout) && format !== 'jpeg';
  return {
    order: `${grey ? 'y' : 'rgb'}${alpha ? 'a' : ''}`,
    bits: layout.bits > 8 && (format === 'png' || format === 'tiff') ? 16 : 8,
    transfer: layout.transfer === 'none' ? 'none' : 'srgb',
    premultiplied: false,
  };
}

function codecOptions({ format, quality, lossless }: Encoding): object {
  // sharp's own defaults would make a TIFF lossy, and a PNG that was given a quality a palette.
  if (format === 'tiff') return { compression: 'deflate' };
  return format === 'png' || format === 'gif' ? {} : { quality, lossless };
}

export async function encode({ width, height, channels = 4, data }: PlainPixels, encoding: Encoding): Promise<Buffer> {
  const { default: sharp } = await import('sharp');
  const spaces = channels <= 2 ? ['b-w', 'grey16'] : ['srgb', 'rgb16'];
  try {
    return await sharp(data, { raw: { width, height, channels: channels as Channels }, limitInputPixels: false })
      .toColourspace(spaces[data.BYTES_PER_ELEMENT - 1])
      .toFormat(encoding.format, codecOptions(encoding))
      .toBuffer();
  } catch (cause) {
    const problem = `cannot encode ${width}x${height} pixels as ${encoding.format}: ${(cause as Error).message}`;
    throw new ValidationError('format', problem, [], { cause });
  }
}
