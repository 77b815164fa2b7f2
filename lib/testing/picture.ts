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

/** Four bytes to a pixel, starting on a whole word. */
export interface Rgba {
  width: number;
  height: number;
  data: Uint8Array;
}

const COMPRESSED = /^(bc|etc|eac|astc)/;
const PACKED = /^(rgb10|rg11|rgb9)/;
const BLIT_FIRST = "blit it into an 'rgba8unorm-srgb' image";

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

// A float that is only rounding away from the range is not an error.
const SLACK = 0.5 / 255;

function linearToSrgb(value: number): number {
  return value <= 0.0031308 ? value * 12.92 : 1.055 * value ** (1 / 2.4) - 0.055;
}

function toBytes({ width, channels, format, data }: Raster): Uint8Array {
  if (types.isUint8Array(data) || types.isUint8ClampedArray(data)) {
    return new Uint8Array(data.buffer, data.byteOffset, data.length);
  }
  const bytes = new Uint8Array(data.length);
  if (types.isUint16Array(data) && !format?.endsWith('uint')) {
    for (let i = 0; i < data.length; i++) bytes[i] = Math.round(data[i] / 257);
    return bytes;
  }
  if (!types.isFloat32Array(data)) {
    throw new ValidationError(
      'picture',
      `a golden cannot hold ${format ?? data[Symbol.toStringTag]}; use expectRegion`,
    );
  }
  const alpha = channels === 4 || (channels === 2 && !format) ? channels - 1 : -1;
  const isLight = !format?.startsWith('depth');
  for (let i = 0; i < data.length; i++) {
    if (!(data[i] >= -SLACK && data[i] <= 1 + SLACK)) {
      const pixel = Math.floor(i / channels);
      const problem = `pixel (${pixel % width}, ${Math.floor(pixel / width)}) has ${data[i]}, and a golden holds 0 to 1`;
      throw new ValidationError('picture', `${problem}; tone-map the image, or ${BLIT_FIRST}`);
    }
    const value = Math.min(Math.max(data[i], 0), 1);
    bytes[i] = Math.round(255 * (isLight && i % channels !== alpha ? linearToSrgb(value) : value));
  }
  return bytes;
}

/** Bytes are kept as they are. Floats are linear light, and are encoded as sRGB. */
export function toRgba(raster: Raster): Rgba {
  const { width, height, channels, format } = raster;
  const bytes = toBytes(raster);
  if (channels === 4) return { width, height, data: bytes.byteOffset % 4 === 0 ? bytes : bytes.slice() };
  const grey = channels === 1 || (channels === 2 && !format);
  const data = new Uint8Array(width * height * 4);
  for (let from = 0, to = 0; to < data.length; from += channels, to += 4) {
    data[to] = bytes[from];
    data[to + 1] = bytes[grey ? from : from + 1];
    data[to + 2] = grey ? bytes[from] : channels === 3 ? bytes[from + 2] : 0;
    data[to + 3] = grey && channels === 2 ? bytes[from + 1] : 255;
  }
  return { width, height, data };
}
