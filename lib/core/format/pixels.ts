// Between a caller's arrays and an image's bytes.
import { types } from 'node:util';
import { type Bytes, bytesOf } from '../../base/bytes.js';
import { expected, isRecord } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import { fromHalves, toHalves } from '../../base/half.js';
import { type Format, type FormatInfo, isColor, type PixelArray, UNORM24_STENCIL8 } from './formats.js';
import type { ImageRegion } from './region.js';

/** Texels in tight rows, top row first. They are the caller's, and outlive the image and the device. */
export interface Pixels<Data extends PixelArray = PixelArray> {
  width: number;
  height: number;
  /** The number of layers, or of a 3D image's slices, where there are several; they follow one another. */
  slices?: number;
  format: Format;
  /** One element for each channel, in the format's own type; 16-bit floats come as a `Float32Array`. */
  data: Data;
}

function arrayName(array: unknown): string {
  return (array as PixelArray)[Symbol.toStringTag];
}

export function elementCount({ block, byteLength }: ImageRegion): number {
  return byteLength / (block.half ? 2 : block.array.BYTES_PER_ELEMENT);
}

function checkDepths({ buffer, byteOffset, length }: Uint8Array): void {
  const view = new DataView(buffer, byteOffset, length);
  for (let at = 0; at < length; at += 4) {
    const depth = view.getFloat32(at, true);
    if (depth >= 0 && depth <= 1) continue;
    throw expected(`data[${at / 4}]`, 'a depth from 0 to 1', depth, 'VUID-vkCmdCopyBufferToImage-pRegions-07931');
  }
}

const MAX_UNORM24 = 0xff_ffff;

function toUnorm24(floats: Uint8Array): Uint8Array {
  const depths = new Float32Array(Uint8Array.from(floats).buffer);
  return new Uint8Array(Uint32Array.from(depths, (depth) => Math.round(depth * MAX_UNORM24)).buffer);
}

/** For a format that is stored otherwise than it is read: what turns its texels into `data`. */
export function decoderFor(block: FormatInfo, data: PixelArray): ((texels: Uint8Array) => void) | undefined {
  if (block.half) return ({ buffer }) => void fromHalves(new Uint16Array(buffer), data as Float32Array);
  if (block !== UNORM24_STENCIL8) return undefined;
  // The top byte of each word is undefined.
  return ({ buffer }) => new Uint32Array(buffer).forEach((word, i) => (data[i] = (word & MAX_UNORM24) / MAX_UNORM24));
}

/** Takes the format's own array type, or raw bytes. Any other type would be read as something that it is not. */
export function encodePixels(data: Bytes, region: ImageRegion, format: Format): Uint8Array {
  const { block, width, height, depth, layers } = region;
  let bytes = bytesOf(data, 'data');
  if (block.half && (types.isFloat32Array(data) || types.isFloat64Array(data))) {
    bytes = bytesOf(toHalves(data), 'data');
  } else if (types.isTypedArray(data)) {
    const accepted = [block.array.name, 'Uint8Array', 'Uint8ClampedArray'];
    if (block.half) accepted.push('Uint16Array', 'Float16Array');
    if (!accepted.includes(arrayName(data))) throw expected('data', `a ${block.array.name} for ${format}`, data);
  }
  if (bytes.length === region.byteLength) {
    if (!isColor(block) && block.array === Float32Array) checkDepths(bytes);
    return block === UNORM24_STENCIL8 ? toUnorm24(bytes) : bytes;
  }
  const size = [width, height, ...(depth * layers > 1 ? [depth * layers] : [])].join('x');
  const needed = `${elementCount(region)} elements in a ${block.array.name}`;
  const received = types.isTypedArray(data) ? `${data.length} in a ${arrayName(data)}` : `${data.byteLength} bytes`;
  throw new ValidationError('data', `expected ${needed} for ${size} texels of ${format}, received ${received}`);
}

/**
 * The bytes of `array` as it is now. A view with no length of its own would follow a resizable buffer, which the
 * caller may grow while the GPU is still at work.
 */
export function fixedBytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

export function checkInto(into: Pixels | PixelArray, region: ImageRegion): PixelArray {
  const array = isRecord(into) ? into.data : into;
  const { name } = region.block.array;
  const length = elementCount(region);
  if (types.isTypedArray(array) && arrayName(array) === name && array.length === length) return array as PixelArray;
  throw expected('into', `an earlier result, or a ${name} of ${length} elements`, array);
}
