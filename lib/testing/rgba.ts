// A picture as the 8-bit RGBA that a golden holds.
import { types } from 'node:util';
import { ValidationError } from '../base/errors.js';
import { linearToSrgb } from '../base/srgb.js';
import { BLIT_FIRST, type Raster } from './picture.js';

/** Four bytes to a pixel, starting on a whole word. */
export interface Rgba {
  width: number;
  height: number;
  data: Uint8Array;
}

// A float may lie this far outside 0 to 1, since rounding can put it there.
const SLACK = 0.5 / 255;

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
