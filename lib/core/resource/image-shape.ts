// The options of `createImage`, checked and completed.
import type { Bytes } from '../../base/bytes.js';
import { checkArray, checkInteger, checkOneOf, expected, lookUp } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import { SAMPLE_COUNTS } from '../adapter/adapter.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import { formatInfo, ORDINARY_USAGES, ordinaryUsageFlags, supportOf } from '../adapter/format-support.js';
import { type Format, type FormatInfo, FORMATS, isColor, isCompressed } from '../format/formats.js';
import type { Extensible, Labelled } from './resource.js';

/** The ways to use an image, as keys. Copies, `write` and `read` always work. */
export interface ImageUsages {
  sampled: true;
  storage: true;
  attachment: true;
}

/** A way to use an image. */
export type ImageUsage = keyof ImageUsages;

/** The options of `createImage`. */
export interface ImageOptions<F extends Format = Format> extends Labelled, Extensible {
  /** In texels. */
  width: number;
  /** May be left out of a `'1d'` image. */
  height?: number;
  /** Of a `'3d'` image. */
  depth?: number;
  /** By WebGPU's name. `gpu.adapter.formats` has those that the adapter supports. */
  format: F;
  /** Default: `'3d'` if `depth` is given, else `'2d'`. */
  dimension?: '1d' | '2d' | '3d' | 'cube';
  /** Default: 1, or 6 for a cube. */
  layers?: number;
  /** A count, or `'all'` for a chain down to one texel. `cmd.generateMipmaps` fills them. Default: 1. */
  mipLevels?: number | 'all';
  /** For multisampling. Default: 1. */
  samples?: number;
  /** Default: every ordinary use that the format allows. */
  usage?: readonly ImageUsage[];
  /** Other formats, of the same texel size, that its views may have. 8-bit sRGB always has its plain twin. */
  viewFormats?: readonly Format[];
  /** Mip level 0 of every layer, as for `write`. */
  data?: Bytes;
  /** Skips clearing it to zero, for an image that will be written whole. Its contents are unspecified until then. */
  uninitialized?: boolean;
}

// prettier-ignore
export const IMAGE_OPTIONS = [
  'label', 'width', 'height', 'depth', 'format', 'dimension', 'layers', 'mipLevels', 'samples',
  'usage', 'viewFormats', 'data', 'uninitialized', 'uncheckedNext',
];

/** An image's options, checked and complete. */
export interface ImageShape extends Readonly<
  Required<Omit<ImageOptions, keyof Labelled | keyof Extensible | 'data' | 'uninitialized'>>
> {
  readonly mipLevels: number;
  readonly info: FormatInfo;
}

function checkViewFormats(device: VulkanDevice, { format: own, viewFormats = [] }: ImageOptions): Format[] {
  const info = FORMATS[own];
  return checkArray(viewFormats, 'viewFormats', 0, 16).map((format, i) => {
    supportOf(device, format, `viewFormats[${i}]`);
    const other = FORMATS[format];
    const alike = isCompressed(info)
      ? format.replace('-srgb', '') === own.replace('-srgb', '')
      : !isCompressed(other) && isColor(info) && isColor(other) && other.blockBytes === info.blockBytes;
    if (alike) return format;
    throw expected(`viewFormats[${i}]`, 'a colour format of the same texel size', format);
  });
}

export function checkShape(device: VulkanDevice, options: ImageOptions): ImageShape {
  const { format, dimension = options.depth === undefined ? '2d' : '3d' } = options;
  const { limits } = device;
  supportOf(device, format, 'format');
  const info = formatInfo(device, format);
  const maxSize = lookUp(dimension, 'dimension', {
    '1d': limits.maxImageDimension1D,
    '2d': limits.maxImageDimension2D,
    '3d': limits.maxImageDimension3D,
    cube: limits.maxImageDimensionCube,
  });
  const is1d = dimension === '1d';
  const is3d = dimension === '3d';
  const width = checkInteger(options.width, 'width', 1, maxSize);
  const height = checkInteger(options.height ?? (is1d ? 1 : undefined), 'height', 1, is1d ? 1 : maxSize);
  const depth = checkInteger(options.depth ?? 1, 'depth', 1, is3d ? maxSize : 1);
  const maxLayers = is3d ? 1 : limits.maxImageArrayLayers;
  const layers = checkInteger(options.layers ?? (dimension === 'cube' ? 6 : 1), 'layers', 1, maxLayers);
  if (dimension === 'cube' && height !== width) throw expected('height', `${width}, as a cube is square`, height);
  if (dimension === 'cube' && layers % 6 !== 0) throw expected('layers', 'a multiple of 6 for a cube', layers);

  const allLevels = 32 - Math.clz32(Math.max(width, height, depth));
  const wantedLevels = options.mipLevels === 'all' ? allLevels : (options.mipLevels ?? 1);
  const mipLevels = checkInteger(wantedLevels, 'mipLevels', 1, allLevels, 'VUID-VkImageCreateInfo-mipLevels-00958');
  const samples = checkOneOf(options.samples ?? 1, 'samples', SAMPLE_COUNTS);
  if (samples > 1 && (dimension !== '2d' || mipLevels > 1)) {
    const vuids = ['VUID-VkImageCreateInfo-samples-02257'];
    throw new ValidationError('samples', 'a multisampled image is 2D and has one mip level', vuids);
  }

  const viewFormats = checkViewFormats(device, options);
  const allowed = (usage: ImageUsage): boolean =>
    !(usage === 'storage' && samples > 1) && [format, ...viewFormats].some((f) => ordinaryUsageFlags(device, f, usage));
  const usage =
    options.usage === undefined ? ORDINARY_USAGES.filter(allowed) : checkArray(options.usage, 'usage', 0, 16);
  // Samplers decode sRGB only roughly, so its bytes can always be viewed too. That adds no usage.
  const twin = format.replace(/(8unorm)-srgb$/, '$1') as Format;
  const lacksTwin = twin !== format && !isCompressed(info) && !viewFormats.includes(twin);
  if (lacksTwin && samples === 1 && !usage.includes('storage')) viewFormats.push(twin);
  return { format, info, dimension, width, height, depth, layers, mipLevels, samples, viewFormats, usage };
}

/** An image's size in memory. With mip levels it is an estimate, which is close enough for budgets. */
export function byteSize({ width, height, depth, layers, samples, mipLevels, info }: ImageShape): number {
  const blocks = Math.ceil(width / info.blockWidth) * Math.ceil(height / info.blockHeight) * depth * layers * samples;
  return Math.ceil(blocks * info.blockBytes * (mipLevels > 1 ? 4 / 3 : 1));
}
