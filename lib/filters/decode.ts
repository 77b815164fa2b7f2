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
// For less than this, sharp decodes every pixel all the same.
const LEAST_SHRINK = 3;

// sharp would keep a path's pixels in its cache after the file had changed, and reads `[…]` in one as options.
async function bytesOfFile(file: string): Promise<Uint8Array> {
  if (!(await stat(file)).isFile()) throw new Error('it is not a file');
  return readFile(file);
}

const DEPTHS = {
  8: { depth: 'uchar', grey: 'b-w', color: 'srgb' },
  16: { depth: 'ushort', grey: 'grey16', color: 'rgb16' },
  32: { depth: 'float', grey: 'b-w', color: 'scrgb' },
} as const;

function layoutOf({ space, depth, channels, hasAlpha, hasProfile }: Metadata): Layout {
  const colors = space === 'b-w' || space === 'grey16' ? 1 : 3;
  const known = depth === 'uchar' || depth === 'ushort' || (depth === 'float' && (space === 'scrgb' || channels === 1));
  if (!known || channels > (space === 'cmyk' ? 4 : colors) + Number(hasAlpha)) {
    throw new Error(`its pixels, ${channels} channels of ${depth}, are not supported`);
  }
  // sharp applies a profile to floats by way of 8 bits.
  const bits = depth === 'ushort' ? 16 : depth === 'float' && !(hasProfile && colors === 3) ? 32 : 8;
  return plainLayout(colors + Number(hasAlpha), bits);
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
    if (final && Math.min(size.width / final.width, size.height / final.height) >= LEAST_SHRINK * SHRINK_MARGIN) {
      decoder.resize({ width: final.width * SHRINK_MARGIN, height: final.height * SHRINK_MARGIN, fit: 'fill' });
    }
    const layout = layoutOf(metadata);
    const { depth, grey, color } = DEPTHS[layout.bits];
    // sharp's raw 8-bit grey has no alpha, so that comes as RGBA.
    decoder.toColourspace(layout.order === 'y' || (layout.order === 'ya' && layout.bits === 16) ? grey : color);
    // It leaves 16-bit colour in Display P3, and 16-bit grey as it is, unless it is asked for a profile.
    if (layout.bits === 16 && metadata.hasProfile) decoder.withIccProfile('srgb', { attach: false });
    const { data, info } = await decoder.raw({ depth }).toBuffer({ resolveWithObject: true });
    const source = { width: info.width, height: info.height, layout: plainLayout(info.channels, layout.bits), data };
    return { source, layout, size };
  } catch (cause) {
    if (cause instanceof ValidationError) throw cause;
    throw new ValidationError(path, `cannot read ${name} as an image: ${(cause as Error).message}`, [], { cause });
  }
}
