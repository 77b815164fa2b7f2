// Whatever a test hands over as a picture, read into one shape.
import { types } from 'node:util';
import { checkInteger, expected, isRecord } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import { Image, type PixelArray, type Pixels, type Region } from '../index.js';
import { noteExamined } from './leaks.js';

/** Pixels with no format, as `ImageData`, sharp and the filters give: sRGB, with straight alpha. */
export interface RawPixels {
  width: number;
  height: number;
  /** Grey, grey and alpha, RGB or RGBA. Default: as many as `data` holds. */
  channels?: number;
  data: PixelArray | Uint8ClampedArray;
}

/** An image on the GPU, or pixels. For a layer or a mip level, give the result of `image.read`. */
export type Picture = Image | Pixels | RawPixels;

/** Tight rows, with colours in the order red, green, blue, alpha. */
export interface Raster extends Required<RawPixels> {
  format: string | undefined;
}

const COMPRESSED = /^(bc|etc|eac|astc)/;
const PACKED = /^(rgb10|rg11|rgb9)/;
export const BLIT_FIRST = "blit it into an 'rgba8unorm-srgb' image";

export function sizeOf(picture: Picture): { width: number; height: number } {
  if (!(picture instanceof Image || (isRecord(picture) && types.isTypedArray(picture.data)))) {
    throw expected('picture', 'an image, or pixels with a width, a height and data', picture);
  }
  return {
    width: checkInteger(picture.width, 'picture.width', 1),
    height: checkInteger(picture.height, 'picture.height', 1),
  };
}

function swapRedAndBlue(bgra: ArrayLike<number>): Uint8Array {
  const rgba = new Uint8Array(bgra);
  for (let i = 0; i < rgba.length; i += 4) {
    rgba[i] = bgra[i + 2];
    rgba[i + 2] = bgra[i];
  }
  return rgba;
}

/** Of an image, only `region` is read; pixels are taken whole. */
export async function readRaster(picture: Picture, region?: Region): Promise<Raster> {
  if (picture instanceof Image) noteExamined(picture);
  const pixels: RawPixels & Partial<Omit<Pixels, 'data'>> =
    picture instanceof Image ? await picture.read(region) : picture;
  const { width, height } = sizeOf(pixels);
  const { format, slices = 1, data } = pixels;
  if (slices > 1)
    throw new ValidationError(
      'picture',
      'it has several slices; give one, from image.read({ layer }) or ({ z, depth: 1 })',
    );
  if (format && (COMPRESSED.test(format) || PACKED.test(format))) {
    throw new ValidationError('picture', `${format} does not hold one number for each channel; ${BLIT_FIRST}`);
  }
  const channels = pixels.channels ?? data.length / (width * height);
  if (![1, 2, 3, 4].includes(channels) || data.length !== width * height * channels) {
    throw expected(
      'picture.data',
      `${pixels.channels ?? '1 to 4'} numbers for each of ${width}x${height} pixels`,
      data.length,
    );
  }
  return { width, height, channels, format, data: format?.startsWith('bgra') ? swapRedAndBlue(data) : data };
}
