// Reads image files through sharp, as a viewer shows them: upright, and in sRGB. Filters and textures share it.
import type { Metadata, Sharp } from 'sharp';
import { applyColorTags, readColorTags } from './color-tags.js';
import { chunkNumbers, pngChunks } from './png-chunks.js';

/** Enough to keep libuv's threads decoding and encoding while the GPU has a picture too. */
export const FILES_AT_ONCE = Math.max(Number(process.env.UV_THREADPOOL_SIZE) || 4, 1) + 2;

/** 8 and 16 are unsigned and normalised, and 32 is a float. */
export type Bits = 8 | 16 | 32;

export interface DecodedPixels {
  readonly width: number;
  readonly height: number;
  /** Grey, grey and alpha, RGB or RGBA. It may be more than the file has. */
  readonly channels: number;
  readonly data: Uint8Array;
}

/** A file whose header has been read. */
export interface ImageFile {
  readonly metadata: Metadata;
  readonly channels: number;
  readonly bits: Bits;
  /** For a resize that the codec can do while it decodes. */
  readonly decoder: Sharp;
  decode(): Promise<DecodedPixels>;
}

const DEPTHS = {
  8: { depth: 'uchar', grey: 'b-w', color: 'srgb' },
  16: { depth: 'ushort', grey: 'grey16', color: 'rgb16' },
  32: { depth: 'float', grey: 'b-w', color: 'scrgb' },
} as const;

/** How many frames or pages a file has. sharp takes an animated PNG for a still one. */
export function countFrames(bytes: Uint8Array, { format, pages = 1 }: Metadata): number {
  return format === 'png' ? (chunkNumbers(pngChunks(bytes).get('acTL'), 2)?.[0] ?? 1) : pages;
}

function pixelTypeOf(metadata: Metadata, convertColor: boolean): Pick<ImageFile, 'channels' | 'bits'> {
  const { space, depth, channels, hasAlpha, hasProfile } = metadata;
  const colors = space === 'b-w' || space === 'grey16' ? 1 : 3;
  const known = depth === 'uchar' || depth === 'ushort' || (depth === 'float' && (space === 'scrgb' || channels === 1));
  if (!known || channels > (space === 'cmyk' ? 4 : colors) + Number(hasAlpha)) {
    throw new Error(`its pixels, ${channels} channels of ${depth}, are not supported`);
  }
  // sharp applies a profile to floats by way of 8 bits.
  const keepsFloats = depth === 'float' && !(convertColor && hasProfile && colors === 3);
  return { channels: colors + Number(hasAlpha), bits: depth === 'ushort' ? 16 : keepsFloats ? 32 : 8 };
}

/** Without `convertColor`, the values stay as the file stores them, whatever its profile and tags say. */
export async function openImageFile(bytes: Uint8Array, convertColor: boolean): Promise<ImageFile> {
  const { default: sharp } = await import('sharp');
  const ignoreIcc = !convertColor;
  // Cameras and editors save files with harmless faults, which decoders report as warnings.
  const decoder = sharp(bytes, { autoOrient: true, failOn: 'error', limitInputPixels: false, ignoreIcc });
  const metadata = await decoder.metadata();
  const { channels, bits } = pixelTypeOf(metadata, convertColor);

  async function decode(): Promise<DecodedPixels> {
    const tags = convertColor && (await readColorTags(bytes, metadata));
    const { depth, grey, color } = DEPTHS[bits];
    // sharp's raw 8-bit grey has no alpha, so that comes as RGBA.
    decoder.toColourspace(channels === 1 || (channels === 2 && bits === 16) ? grey : color);
    // It leaves 16-bit colour in Display P3, and 16-bit grey as it is, unless it is asked for a profile.
    if (bits === 16 && metadata.hasProfile && convertColor) decoder.withIccProfile('srgb', { attach: false });
    const { data, info } = await decoder.raw({ depth }).toBuffer({ resolveWithObject: true });
    if (tags) {
      const values = bits === 16 ? new Uint16Array(data.buffer, data.byteOffset, data.length / 2) : data;
      applyColorTags(values, info.channels, tags);
    }
    return { width: info.width, height: info.height, channels: info.channels, data };
  }
  return { metadata, channels, bits, decoder, decode };
}
