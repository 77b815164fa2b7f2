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

/** An image on the GPU, or pixels. For a mip level, give the result of `image.read`. */
export type Picture = Image | Pixels | RawPixels;

/** Picks one layer of a picture that has several. */
export interface LayerOption {
  /** The layer, as of one view in a stereo frame; for a 3D image, the slice. */
  layer?: number;
}

/** Tight rows, with colours in the order red, green, blue, alpha. */
export interface Raster extends Required<RawPixels> {
  /** The layers lie one below another, and `height` is that of them all. */
  layers: number;
  format: string | undefined;
}

const COMPRESSED = /^(bc|etc|eac|astc)/;
const PACKED = /^(rgb10|rg11|rgb9)/;
export const BLIT_FIRST = "blit it into an 'rgba8unorm-srgb' image";

/** Checks that it is a picture, and gives its size. */
export function checkPicture(picture: Picture): { width: number; height: number } {
  if (!(picture instanceof Image || (isRecord(picture) && types.isTypedArray(picture.data)))) {
    throw expected('picture', 'an image, or pixels with a width, a height and data', picture);
  }
  return {
    width: checkInteger(picture.width, 'picture.width', 1),
    height: checkInteger(picture.height, 'picture.height', 1),
  };
}

function layerCountOf(picture: Picture): number {
  if (picture instanceof Image) return picture.layers * picture.depth;
  return checkInteger((picture as Partial<Pixels>).slices ?? 1, 'picture.slices', 1);
}

function swapRedAndBlue(bgra: ArrayLike<number>): Uint8Array {
  const rgba = new Uint8Array(bgra);
  for (let i = 0; i < rgba.length; i += 4) {
    rgba[i] = bgra[i + 2];
    rgba[i + 2] = bgra[i];
  }
  return rgba;
}

function regionOfLayer({ dimension }: Image, layer: number | undefined): Region {
  return dimension === '3d' && layer !== undefined ? { z: layer, depth: 1 } : { layer };
}

/** Reads one layer, or else all. `region` limits what is read of an image; pixels are always taken whole. */
export async function readRaster(picture: Picture, layer: number | undefined, region?: Region): Promise<Raster> {
  if (picture instanceof Image) noteExamined(picture);
  else checkPicture(picture);
  if (layer !== undefined) checkInteger(layer, 'layer', 0, layerCountOf(picture) - 1);
  const pixels: RawPixels & Partial<Omit<Pixels, 'data'>> =
    picture instanceof Image ? await picture.read({ ...region, ...regionOfLayer(picture, layer) }) : picture;
  const { width, height } = checkPicture(pixels);
  const { format, data } = pixels;
  const slices = layerCountOf(pixels);
  if (format && (COMPRESSED.test(format) || PACKED.test(format))) {
    throw new ValidationError('picture', `${format} does not hold one number for each channel; ${BLIT_FIRST}`);
  }
  const channels = pixels.channels ?? data.length / (width * height * slices);
  if (![1, 2, 3, 4].includes(channels) || data.length !== width * height * slices * channels) {
    throw expected(
      'picture.data',
      `${pixels.channels ?? '1 to 4'} numbers for each of ${width}x${height}${slices > 1 ? `x${slices}` : ''} pixels`,
      data.length,
    );
  }
  const layers = layer === undefined ? slices : 1;
  const layerLength = width * height * channels;
  // Of an image, only the chosen layer has been read.
  const start = slices > 1 ? (layer ?? 0) * layerLength : 0;
  const chosen = data.subarray(start, start + layers * layerLength);
  const ordered = format?.startsWith('bgra') ? swapRedAndBlue(chosen) : chosen;
  return { width, height: height * layers, layers, channels, format, data: ordered };
}
