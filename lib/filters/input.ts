// The kinds of input that a filter takes, and the checks of those that are not files.
import { types } from 'node:util';
import { type Bytes, bytesOf, isBytes } from '../base/bytes.js';
import { checkInteger, checkPath, expected, isRecord, lookUp } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import { Image, type Pixels } from '../index.js';
import type { Size, Source } from './graph.js';
import { imageLayouts } from './images.js';
import { FORMAT_LAYOUTS, type Layout, PLAIN_ORDERS } from './layout.js';
import { checkSize } from './limits.js';
import type { Step } from './steps/step.js';

/** The arrays that hold pixels. */
export type ChannelArray = Uint8Array | Uint8ClampedArray | Uint16Array | Float32Array;

/**
 * Pixels with no format, as `ImageData` and sharp's raw output are: tight rows with straight alpha. 8-bit and 16-bit
 * values are sRGB, and floats are linear light.
 */
export interface PlainPixels<Data extends ChannelArray = ChannelArray> {
  width: number;
  height: number;
  /** Grey, grey and alpha, RGB or RGBA. Default: 4. */
  channels?: number;
  data: Data;
}

/** A file's path or URL, a file's bytes, a GPU image, or pixels. */
export type FilterInput = string | URL | Bytes | Image | Pixels | PlainPixels;

/** A file that is still to be decoded. */
export type EncodedInput = string | Uint8Array;

/** An input's pixels, in memory or in an image. */
export interface SourceData extends Size {
  readonly layout: Layout;
  data: Uint8Array | Image;
  /** Present while `data` is the caller's. Work that cannot start at once calls it, to replace that with a copy. */
  snapshot?: () => void;
}

/** An input that is ready to read. */
export interface Opened {
  readonly source: SourceData;
  /** The layout that a result keeps. The source's own may differ, as when a decoder adds channels. */
  readonly layout: Layout;
  /** Replaces the filter's steps, if the decoder has done some of the first ones. */
  readonly steps?: readonly Step[];
  /** A file's resolution, in dots per inch. */
  readonly density?: number;
  /** How many frames or pages a file has. Only the first is read. */
  readonly frames?: number;
}

const BITS: Readonly<Partial<Record<string, Layout['bits']>>> = {
  Uint8Array: 8,
  Uint8ClampedArray: 8,
  Uint16Array: 16,
  Float32Array: 32,
};

export const ARRAY_OF = { 8: Uint8Array, 16: Uint16Array, 32: Float32Array };

export function bitsOf(data: unknown): Layout['bits'] | undefined {
  return types.isTypedArray(data) ? BITS[data[Symbol.toStringTag]] : undefined;
}

export function isEncoded(input: unknown): input is string | URL | Bytes {
  return typeof input === 'string' || isBytes(input) || (isRecord(input) && 'href' in input);
}

/** Bytes are copied, since they are decoded later. */
export function encodedInput(input: string | URL | Bytes, path: string): EncodedInput {
  return isBytes(input) ? new Uint8Array(bytesOf(input, path)) : checkPath(input, path);
}

export function plainLayout(channels: number, bits: Layout['bits']): Layout {
  return { order: PLAIN_ORDERS[channels - 1], bits, transfer: bits === 32 ? 'linear' : 'srgb', premultiplied: false };
}

function pixelsLayout({ format, channels = 4, data }: Record<string, unknown>, path: string): Layout {
  const bits = bitsOf(data);
  // sharp describes its raw output with this format.
  if (format === undefined || format === 'raw') {
    if (!bits) throw expected(`${path}.data`, 'a Uint8Array, a Uint16Array or a Float32Array', data);
    return plainLayout(checkInteger(channels, `${path}.channels`, 1, 4), bits);
  }
  const layout = lookUp(format, `${path}.format`, FORMAT_LAYOUTS) as Layout;
  if (bits !== layout.bits)
    throw expected(`${path}.data`, `a ${ARRAY_OF[layout.bits].name} for ${layout.format}`, data);
  return layout;
}

export function sourceOf({ width, height, layout, data }: SourceData, index = 0): Source {
  return { width, height, layout, isImage: data instanceof Image, index };
}

/** Checks an image or pixels. The result refers to the caller's own, and holds no copy. */
export function openInMemory(input: unknown, maxPixels: number, path: string): Opened {
  if (input instanceof Image) {
    const { read, kept } = imageLayouts(input, path);
    return { source: { width: input.width, height: input.height, layout: read, data: input }, layout: kept };
  }
  if (!isRecord(input) || !('data' in input)) {
    throw expected(path, "a path, a file's bytes, an image or { width, height, data }", input);
  }
  const width = checkInteger(input.width, `${path}.width`, 1);
  const height = checkInteger(input.height, `${path}.height`, 1);
  checkSize({ width, height }, maxPixels, path, 'the picture');
  const layout = pixelsLayout(input, path);
  const { length } = input.data as ChannelArray;
  const channels = layout.order.length;
  if (length !== width * height * channels) {
    const needed = `${width * height * channels} elements for ${width}x${height} pixels of ${channels} channels`;
    throw new ValidationError(`${path}.data`, `expected ${needed}, received ${length}`);
  }
  const source = { width, height, layout, data: bytesOf(input.data, `${path}.data`) };
  return { source, layout };
}
