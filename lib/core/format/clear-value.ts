// Clear values, checked against the format that they are for.
import { checkInteger, checkNumber, expected } from '../../base/check.js';
import type { Stream, VkClearColorValue, VkImageSubresourceRange } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import { type FormatInfo, isColor } from './formats.js';

/** Red, green, blue and alpha: in linear light for `-srgb` formats, and whole numbers for integer formats. */
export type Color = ArrayLike<number>;

/** What a depth-stencil image is cleared to. An aspect that is left out keeps its contents. */
export interface DepthStencilValue {
  depth?: number;
  stencil?: number;
}

export function checkColor(
  color: unknown,
  { kind, vkFormat, blockBytes, channels }: FormatInfo,
  path: string,
): number[] {
  const list = color as Color;
  if (typeof color !== 'object' || color === null || list.length !== 4) throw expected(path, 'four numbers', color);
  const values = [list[0], list[1], list[2], list[3]];
  values.forEach((value, i) => {
    const packedBits = i < 3 ? 10 : 2;
    const range = 2 ** (vkFormat === vk.FORMAT_A2B10G10R10_UINT_PACK32 ? packedBits : (blockBytes * 8) / channels);
    if (kind === 'float' && (value === Infinity || value === -Infinity)) return;
    if (kind === 'float' || i >= channels) checkNumber(value, `${path}[${i}]`);
    else if (kind === 'uint') checkInteger(value, `${path}[${i}]`, 0, range - 1);
    else checkInteger(value, `${path}[${i}]`, -range / 2, range / 2 - 1);
  });
  return values;
}

export function checkDepth(depth: unknown, { aspects }: FormatInfo, path: string): number {
  if (!(aspects & vk.IMAGE_ASPECT_DEPTH_BIT)) throw expected(path, 'nothing, as the format has no depth', depth);
  return checkNumber(depth, path, 0, 1, 'VUID-VkClearDepthStencilValue-depth-00022');
}

export function checkStencil(stencil: unknown, { aspects }: FormatInfo, path: string): number {
  if (!(aspects & vk.IMAGE_ASPECT_STENCIL_BIT)) throw expected(path, 'nothing, as the format has no stencil', stencil);
  return checkInteger(stencil, path, 0, 255);
}

/** `values` is a colour, or a depth and a stencil. */
export function recordClear(
  stream: Stream,
  image: number,
  info: FormatInfo,
  values: readonly number[],
  range: VkImageSubresourceRange,
): void {
  const target = { image, imageLayout: vk.IMAGE_LAYOUT_GENERAL, pRanges: [range] };
  if (isColor(info)) {
    const pColor: VkClearColorValue = info.kind === 'float' ? { float32: values } : { int32: values.map(Math.trunc) };
    stream.call('vkCmdClearColorImage', { ...target, pColor });
  } else {
    stream.call('vkCmdClearDepthStencilImage', { ...target, pDepthStencil: { depth: values[0], stencil: values[1] } });
  }
}
