// Commands that copy, scale and clear images.
import { checkBoolean, checkOptions, checkRule, expected, lookUp } from '../../base/check.js';
import { UnsupportedError, ValidationError } from '../../base/errors.js';
import type { VkImageCopy, VkOffset3D } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import { formatHas } from '../adapter/adapter.js';
import {
  checkColor,
  checkDepth,
  checkStencil,
  type Color,
  type DepthStencilValue,
  recordClear,
} from '../format/clear-value.js';
import { isColor, isCompressed } from '../format/formats.js';
import { Image } from '../resource/image.js';
import type { Recording } from './recording.js';
import { type ImageRegion, type Region, REGION_OPTIONS, resolveRegion, subresourceOf } from '../format/region.js';
import { checkResource } from '../resource/resource.js';
import { type FilterMode, FILTERS } from '../resource/sampler.js';

/** The options of `cmd.copyImage` and `cmd.resolve`. */
export interface CopyImageOptions {
  /** Default: all of mip level 0. */
  from?: Region;
  /** Where it goes; the size is that of `from`, where a compressed block counts as one plain texel. */
  to?: Pick<Region, 'x' | 'y' | 'z' | 'mipLevel' | 'layer'>;
}

/** The options of `cmd.blit`. */
export interface BlitOptions {
  /** Default: all of the source's level 0. */
  from?: Region;
  /** Default: all of the target's level 0. */
  to?: Region;
  /** Default: `'linear'`, where the format allows it. */
  filter?: FilterMode;
  /** Mirrors it from left to right. */
  flipX?: boolean;
  /** Mirrors it from top to bottom. */
  flipY?: boolean;
  /** Mirrors a 3D image from front to back. */
  flipZ?: boolean;
}

/** Whole levels and layers. What is left out is all of them. */
export type ClearOptions = Pick<Region, 'mipLevel' | 'layer' | 'layers'>;

const GENERAL = vk.IMAGE_LAYOUT_GENERAL;
const ORIGIN_OPTIONS = ['x', 'y', 'z', 'mipLevel', 'layer'];
const FLIPS = { x: 'flipX', y: 'flipY', z: 'flipZ' } as const;
const BLIT_OPTIONS = ['from', 'to', 'filter', ...Object.values(FLIPS)];
const AXES = [
  ['x', 'width'],
  ['y', 'height'],
  ['z', 'depth'],
  ['layer', 'layers'],
] as const;

function begin(recording: Recording, source: Image, from: ImageRegion, target: Image, to: ImageRegion): ImagePair {
  const meet = AXES.every(
    ([start, size]) => from[start] < to[start] + to[size] && to[start] < from[start] + from[size],
  );
  if (source === target && from.mipLevel === to.mipLevel && meet) {
    throw new ValidationError('to', 'the source and the target overlap');
  }
  recording.beginTransfer(source, target);
  return { srcImage: source.handle, srcImageLayout: GENERAL, dstImage: target.handle, dstImageLayout: GENERAL };
}

type ImagePair = Record<'srcImage' | 'srcImageLayout' | 'dstImage' | 'dstImageLayout', number>;

function origin({ x, y, z }: ImageRegion): VkOffset3D {
  return { x, y, z };
}

function corners(region: ImageRegion): VkOffset3D[] {
  return [origin(region), { x: region.x + region.width, y: region.y + region.height, z: region.z + region.depth }];
}

function mirroredCorners(source: Image, region: ImageRegion, options: BlitOptions): VkOffset3D[] {
  const [start, end] = corners(region);
  for (const axis of ['x', 'y', 'z'] as const) {
    if (!checkBoolean(options[FLIPS[axis]] ?? false, FLIPS[axis])) continue;
    const hasAxis = axis === 'x' || source.dimension === '3d' || (axis === 'y' && source.dimension !== '1d');
    checkRule(hasAxis, FLIPS[axis], `a ${source.dimension} image has no ${axis} axis`);
    [start[axis], end[axis]] = [end[axis], start[axis]];
  }
  return [start, end];
}

/** The size in the target of what is copied, block for block. A compressed image's last block may overhang its edge. */
function sizeIn({ shape }: Image, from: ImageRegion, place: Region): Pick<Region, 'width' | 'height'> {
  if (isCompressed(from.block) === isCompressed(shape.info)) return { width: from.width, height: from.height };
  const rest = resolveRegion(shape, place, 'to');
  const along = (size: 'width' | 'height', block: 'blockWidth' | 'blockHeight'): number => {
    const whole = Math.ceil(from[size] / from.block[block]) * shape.info[block];
    return whole - rest[size] < shape.info[block] ? Math.min(whole, rest[size]) : whole;
  };
  return { width: along('width', 'blockWidth'), height: along('height', 'blockHeight') };
}

function checkImages({ lifetimes }: Recording, source: Image, target: Image): void {
  checkResource(source, Image, lifetimes, 'source');
  checkResource(target, Image, lifetimes, 'target');
}

function sameSized(
  recording: Recording,
  source: Image,
  target: Image,
  options: CopyImageOptions,
): ImagePair & { pRegions: VkImageCopy[] } {
  const { from: given = {}, to: place = {} } = checkOptions(options, '', ['from', 'to']);
  const from = resolveRegion(source.shape, checkOptions(given, 'from', REGION_OPTIONS), 'from');
  const { width, height } = from;
  // The layers of a 2D image pair with the slices of a 3D one.
  const slices = from.depth * from.layers;
  const [depth, layers] = target.dimension === '3d' ? [slices, 1] : [1, slices];
  const size = sizeIn(target, from, checkOptions(place, 'to', ORIGIN_OPTIONS));
  const to = resolveRegion(target.shape, { ...place, ...size, depth, layers, aspect: given.aspect }, 'to');
  if ((source.dimension === '1d') !== (target.dimension === '1d')) {
    throw new ValidationError('target', `a ${source.dimension} image cannot be copied to a ${target.dimension} one`);
  }
  // With no aspect named, depth and stencil both go.
  const aspectMask = given.aspect === undefined ? source.shape.info.aspects : from.aspectMask;
  const region = {
    srcSubresource: { ...subresourceOf(from), aspectMask },
    srcOffset: origin(from),
    dstSubresource: { ...subresourceOf(to), aspectMask },
    dstOffset: origin(to),
    extent: { width, height, depth: Math.max(depth, from.depth) },
  };
  return { ...begin(recording, source, from, target, to), pRegions: [region] };
}

export function copyImage(recording: Recording, source: Image, target: Image, options: CopyImageOptions): void {
  checkImages(recording, source, target);
  const [a, b] = [source.shape.info, target.shape.info];
  const sameExtent = a.blockWidth === b.blockWidth && a.blockHeight === b.blockHeight;
  const sameBlocks = a.blockBytes === b.blockBytes && (sameExtent || isCompressed(a) !== isCompressed(b));
  if (a.vkFormat !== b.vkFormat && !(isColor(a) && isColor(b) && sameBlocks)) {
    throw new ValidationError('target', `${source.format} cannot be copied to ${target.format}; blit converts formats`);
  }
  if (source.samples !== target.samples)
    throw expected('target', `${source.samples} samples, as the source has`, target.samples);
  recording.stream.call('vkCmdCopyImage', sameSized(recording, source, target, options));
}

export function resolveImage(recording: Recording, source: Image, target: Image, options: CopyImageOptions): void {
  checkImages(recording, source, target);
  if (source.samples === 1 || !isColor(source.shape.info))
    throw expected('source', 'a multisampled colour image', source);
  if (target.samples > 1 || target.format !== source.format || target.dimension === '3d') {
    throw expected('target', `a single-sampled 2D image of ${source.format}`, target);
  }
  recording.stream.call('vkCmdResolveImage', sameSized(recording, source, target, options));
}

export function blit(recording: Recording, source: Image, target: Image, options: BlitOptions): void {
  checkImages(recording, source, target);
  source.checkSingleSampled('source');
  target.checkSingleSampled('target');
  const { adapter } = recording.device;
  const [a, b] = [source.shape.info, target.shape.info];
  const filterable = isColor(a) && adapter.formats[source.format]?.filterable;
  const { filter = filterable ? 'linear' : 'nearest' } = checkOptions(options, '', BLIT_OPTIONS);
  const from = resolveRegion(source.shape, checkOptions(options.from ?? {}, 'from', REGION_OPTIONS), 'from');
  const to = resolveRegion(target.shape, checkOptions(options.to ?? {}, 'to', REGION_OPTIONS), 'to');
  if (lookUp(filter, 'filter', FILTERS) === FILTERS.linear && !filterable) {
    throw expected('filter', `'nearest' for ${source.format}`, filter, 'VUID-vkCmdBlitImage-filter-02001');
  }
  if (isColor(a) && isColor(b) ? a.kind !== b.kind : a.vkFormat !== b.vkFormat || from.aspectMask !== to.aspectMask) {
    throw new ValidationError('target', `${source.format} cannot be converted to ${target.format}`);
  }
  if (from.layers !== to.layers) throw expected('to.layers', `${from.layers}, as in the source`, to.layers);
  if ([source.dimension, target.dimension].includes('3d') && from.layer + to.layer > 0) {
    const problem = 'a blit with a 3D image reaches only layer 0; copyImage reaches any';
    throw new ValidationError(from.layer > 0 ? 'from.layer' : 'to.layer', problem, [
      'VUID-vkCmdBlitImage-srcImage-00240',
    ]);
  }
  const readable = formatHas(adapter, source.format, vk.FORMAT_FEATURE_2_BLIT_SRC_BIT);
  if (!readable || !formatHas(adapter, target.format, vk.FORMAT_FEATURE_2_BLIT_DST_BIT)) {
    const missing = `${adapter.name} cannot blit from ${source.format} to ${target.format}.`;
    throw new UnsupportedError(missing, 'Use another format, or a shader.');
  }
  const region = {
    srcSubresource: subresourceOf(from),
    srcOffsets: mirroredCorners(source, from, options),
    dstSubresource: subresourceOf(to),
    dstOffsets: corners(to),
  };
  const images = begin(recording, source, from, target, to);
  recording.stream.call('vkCmdBlitImage', { ...images, pRegions: [region], filter: FILTERS[filter] });
}

export function generateMipmaps(recording: Recording, image: Image): void {
  checkResource(image, Image, recording.lifetimes, 'image');
  for (let mipLevel = 1; mipLevel < image.mipLevels; mipLevel++) {
    blit(recording, image, image, { from: { mipLevel: mipLevel - 1 }, to: { mipLevel } });
  }
}

export function clearImage(
  recording: Recording,
  image: Image,
  value: Color | DepthStencilValue,
  options: ClearOptions,
): void {
  const { info, mipLevels } = checkResource(image, Image, recording.lifetimes, 'image').shape;
  const { mipLevel, layer, layers } = resolveRegion(
    image.shape,
    checkOptions(options, '', ['mipLevel', 'layer', 'layers']),
    '',
  );
  if (isCompressed(info))
    throw expected('image', 'an image that is not compressed', image, 'VUID-vkCmdClearColorImage-image-00007');
  let values: number[];
  let aspectMask: number = info.aspects;
  if (isColor(info)) {
    values = checkColor(value, info, 'value');
  } else {
    const { depth, stencil } = checkOptions(value as DepthStencilValue, 'value', ['depth', 'stencil']);
    values = [
      depth === undefined ? 0 : checkDepth(depth, info, 'value.depth'),
      stencil === undefined ? 0 : checkStencil(stencil, info, 'value.stencil'),
    ];
    aspectMask =
      (depth === undefined ? 0 : vk.IMAGE_ASPECT_DEPTH_BIT) | (stencil === undefined ? 0 : vk.IMAGE_ASPECT_STENCIL_BIT);
    if (aspectMask === 0) throw expected('value', 'a depth, a stencil or both', value);
  }
  const levelCount = options.mipLevel === undefined ? mipLevels : 1;
  recording.beginTransfer(undefined, image);
  const range = { aspectMask, baseMipLevel: mipLevel, levelCount, baseArrayLayer: layer, layerCount: layers };
  recordClear(recording.stream, image.handle, info, values, range);
}
