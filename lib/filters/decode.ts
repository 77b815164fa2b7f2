// Reads image files through sharp, as a viewer shows them: upright, and in sRGB.
import { readFile, stat } from 'node:fs/promises';
import type { Metadata } from 'sharp';
import { ValidationError } from '../base/errors.js';
import type { Size } from './graph.js';
import { type EncodedInput, type Opened, plainLayout } from './input.js';
import type { Layout } from './layout.js';
import { checkSize } from './limits.js';

export interface DecodeOptions {
  readonly maxPixels: number;
  /** Given the file's size, the size that it will be scaled to. */
  readonly shrinkTo?: (size: Size) => Size;
}

// The formats whose decoders can skip work at a smaller size.
const SHRINKABLE = ['jpeg', 'webp'];
// The decoder stops short of the final size by this factor, so that the chosen kernel still decides the detail.
const SHRINK_MARGIN = 2;

// sharp would keep a path's pixels in its cache after the file had changed, and reads `[…]` in one as options.
async function bytesOfFile(file: string): Promise<Uint8Array> {
  if (!(await stat(file)).isFile()) throw new Error('it is not a file');
  return readFile(file);
}

function layoutOf({ space, depth, hasAlpha }: Metadata): Layout {
  const grey = space === 'b-w' || space === 'grey16';
  return plainLayout((grey ? 1 : 3) + Number(hasAlpha), depth === 'ushort' ? 16 : 8);
}

export async function decode(input: EncodedInput, options: DecodeOptions, path: string): Promise<Opened> {
  const { default: sharp } = await import('sharp');
  const name = typeof input === 'string' ? input : `the ${input.length} bytes`;
  try {
    const bytes = typeof input === 'string' ? await bytesOfFile(input) : input;
    // Cameras and editors save files with harmless faults, which decoders report as warnings.
    const decoder = sharp(bytes, { autoOrient: true, failOn: 'error', limitInputPixels: false });
    const metadata = await decoder.metadata();
    const size = metadata.autoOrient;
    checkSize(size, options.maxPixels, path, typeof input === 'string' ? input : 'the picture');

    const final = SHRINKABLE.includes(metadata.format) ? options.shrinkTo?.(size) : undefined;
    if (final && Math.min(size.width / final.width, size.height / final.height) >= 2 * SHRINK_MARGIN) {
      decoder.resize({ width: final.width * SHRINK_MARGIN, height: final.height * SHRINK_MARGIN, fit: 'fill' });
    }
    const layout = layoutOf(metadata);
    const deep = layout.bits === 16;
    // sharp's raw grey has no alpha, so grey with alpha comes as RGBA.
    const spaces = layout.order === 'y' ? ['b-w', 'grey16'] : ['srgb', 'rgb16'];
    decoder.toColourspace(spaces[Number(deep)]);
    // It also leaves 16-bit colour in Display P3, unless it is asked for another profile.
    if (deep && metadata.hasProfile) decoder.withIccProfile('srgb', { attach: false });
    const { data, info } = await decoder
      .raw({ depth: deep ? 'ushort' : 'uchar' })
      .toBuffer({ resolveWithObject: true });
    const source = { width: info.width, height: info.height, layout: plainLayout(info.channels, layout.bits), data };
    return { source, layout, size };
  } catch (cause) {
    if (cause instanceof ValidationError) throw cause;
    throw new ValidationError(path, `cannot read ${name} as an image: ${(cause as Error).message}`, [], { cause });
  }
}
