// A box of texels in one mip level of an image: its checks, its size in bytes, and its strips.
import { checkInteger, childPath, expected, lookUp } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import type { Op, Stream, VkImageSubresourceLayers } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import { type FormatInfo, FORMATS } from './formats.js';

/** One half of a depth-stencil format. */
export type Aspect = 'depth' | 'stencil';

/** Part of an image. What is left out reaches to the far edge of mip level 0. */
export interface Region {
  /** In texels from the left. Default: 0. */
  x?: number;
  /** In texels from the top. Default: 0. */
  y?: number;
  /** The first slice of a 3D image. Default: 0. */
  z?: number;
  /** Default: to the right edge. */
  width?: number;
  /** Default: to the bottom edge. */
  height?: number;
  /** Default: to the last slice. */
  depth?: number;
  /** Default: 0. */
  mipLevel?: number;
  /** The first layer. Default: 0. */
  layer?: number;
  /** Default: one if `layer` is given, else all. */
  layers?: number;
  /** For a depth-stencil format. Default: depth. */
  aspect?: Aspect;
}

export const REGION_OPTIONS = ['x', 'y', 'z', 'width', 'height', 'depth', 'mipLevel', 'layer', 'layers', 'aspect'];

export interface ImageRegion extends Readonly<Required<Omit<Region, 'aspect'>>> {
  readonly aspectMask: number;
  /** The layout of the chosen aspect. */
  readonly block: FormatInfo;
  readonly byteLength: number;
}

/** What a region is measured against. */
export interface ImageExtent extends Readonly<Record<'width' | 'height' | 'depth' | 'layers' | 'mipLevels', number>> {
  readonly info: FormatInfo;
}

const ASPECTS = { depth: vk.IMAGE_ASPECT_DEPTH_BIT, stencil: vk.IMAGE_ASPECT_STENCIL_BIT };

export function mipSize(size: number, level: number): number {
  return Math.max(1, size >>> level);
}

/** The one aspect that `aspect` names; by default the format's first. */
export function aspectOf({ aspects }: FormatInfo, aspect: Aspect | undefined, path: string): number {
  if (aspect === undefined) return aspects & -aspects;
  if (aspects & lookUp(aspect, path, ASPECTS)) return ASPECTS[aspect];
  throw new ValidationError(path, `the format has no ${aspect} aspect`);
}

function sized(region: Omit<ImageRegion, 'byteLength'>): ImageRegion {
  const { x, y, z, width, height, depth, mipLevel, layer, layers, aspectMask, block } = region;
  const blocks = Math.ceil(width / block.blockWidth) * Math.ceil(height / block.blockHeight) * depth * layers;
  const byteLength = blocks * block.blockBytes;
  return { x, y, z, width, height, depth, mipLevel, layer, layers, aspectMask, block, byteLength };
}

function checkSpan(
  region: Region,
  path: string,
  from: 'x' | 'y' | 'z',
  size: keyof Region,
  full: number,
  block: number,
): [number, number] {
  if (region[from] === undefined && region[size] === undefined) return [0, full];
  const start = checkInteger(region[from] ?? 0, childPath(path, from), 0, full - 1);
  const length = checkInteger(region[size] ?? full - start, childPath(path, size), 1, full - start);
  if (start % block !== 0) throw expected(childPath(path, from), `a multiple of the block size, ${block}`, start);
  if (length % block !== 0 && start + length !== full) {
    throw expected(childPath(path, size), `a multiple of the block size, ${block}, or the rest of the image`, length);
  }
  return [start, length];
}

/** The caller has checked `region` for unknown options. */
export function resolveRegion(shape: ImageExtent, region: Region, path: string): ImageRegion {
  const mipLevel = checkInteger(region.mipLevel ?? 0, childPath(path, 'mipLevel'), 0, shape.mipLevels - 1);
  const layer = checkInteger(region.layer ?? 0, childPath(path, 'layer'), 0, shape.layers - 1);
  const defaultLayers = region.layer === undefined ? shape.layers : 1;
  const layers = checkInteger(region.layers ?? defaultLayers, childPath(path, 'layers'), 1, shape.layers - layer);
  const aspectMask = aspectOf(shape.info, region.aspect, childPath(path, 'aspect'));
  const block = aspectMask === ASPECTS.stencil ? FORMATS.stencil8 : shape.info;
  const [x, width] = checkSpan(region, path, 'x', 'width', mipSize(shape.width, mipLevel), block.blockWidth);
  const [y, height] = checkSpan(region, path, 'y', 'height', mipSize(shape.height, mipLevel), block.blockHeight);
  const [z, depth] = checkSpan(region, path, 'z', 'depth', mipSize(shape.depth, mipLevel), 1);
  return sized({ x, y, z, width, height, depth, mipLevel, layer, layers, aspectMask, block });
}

/** Cuts a region, in the order of its bytes, into parts of whole slices or whole rows. */
export function stripsOf(region: ImageRegion, maxBytes: number): ImageRegion[] {
  if (region.byteLength <= maxBytes) return [region];
  const [from, size, unit] =
    region.layers > 1
      ? (['layer', 'layers', 1] as const)
      : region.depth > 1
        ? (['z', 'depth', 1] as const)
        : (['y', 'height', region.block.blockHeight] as const);
  const unitBytes = region.byteLength / Math.ceil(region[size] / unit);
  const step = Math.max(1, Math.floor(maxBytes / unitBytes)) * unit;
  const strips: ImageRegion[] = [];
  for (let done = 0; done < region[size]; done += step) {
    const strip = sized({ ...region, [from]: region[from] + done, [size]: Math.min(step, region[size] - done) });
    strips.push(...(from === 'y' ? [strip] : stripsOf(strip, maxBytes)));
  }
  return strips;
}

export function subresourceOf({ aspectMask, mipLevel, layer, layers }: ImageRegion): VkImageSubresourceLayers {
  return { aspectMask, mipLevel, baseArrayLayer: layer, layerCount: layers };
}

/** Records `Op.CopyBufferToImage` or `Op.CopyImageToBuffer`, with tight rows. */
export function recordImageCopy(
  stream: Stream,
  op: Op,
  buffer: number,
  offset: number,
  image: number,
  region: ImageRegion,
): void {
  const { aspectMask, mipLevel, layer, layers, x, y, z, width, height, depth } = region;
  const at = stream.opOnBuffer(op, buffer, offset, 11);
  stream.words.set([image, aspectMask, mipLevel, layer, layers, x, y, z, width, height, depth], at);
}
