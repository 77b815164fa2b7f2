// Checks the options of `createImage`, and works out what Vulkan is asked for.
import type { Bytes } from '../base/bytes.js';
import { checkArray, checkInteger, checkOneOf, expected, lookUp } from '../base/check.js';
import { UnsupportedError, ValidationError, VulkanError } from '../base/errors.js';
import type { Returned, VkImageCreateInfo, VkImageFormatProperties } from '../binding/index.js';
import * as vk from '../binding/vk.js';
import { type FormatSupport, SAMPLE_COUNTS } from './adapter.js';
import type { Core } from './core.js';
import { type Format, type FormatInfo, FORMATS, isColor, isCompressed } from './formats.js';
import { type Extensible, type Labelled, uncheckedChain } from './resource.js';

/** The ways to use an image, as keys. Copies, `write` and `read` always work. */
export interface ImageUsages {
  sampled: true;
  storage: true;
  attachment: true;
}

/** A way to use an image. */
export type ImageUsage = keyof ImageUsages;

/** The options of `createImage`. */
export interface ImageOptions extends Labelled, Extensible {
  width: number;
  /** May be left out of a `'1d'` image. */
  height?: number;
  /** Of a `'3d'` image. */
  depth?: number;
  format: Format;
  /** Default: `'3d'` if `depth` is given, else `'2d'`. */
  dimension?: '1d' | '2d' | '3d' | 'cube';
  /** Default: 1, or 6 for a cube. */
  layers?: number;
  /** A count, or `'all'` for a chain down to one texel. `cmd.generateMipmaps` fills them. Default: 1. */
  mipLevels?: number | 'all';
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

export const IMAGE_OPTIONS = [
  ...['label', 'width', 'height', 'depth', 'format', 'dimension', 'layers', 'mipLevels', 'samples'],
  ...['usage', 'viewFormats', 'data', 'uninitialized', 'uncheckedNext'],
];

/** An image's options, checked and complete. */
export interface ImageShape extends Readonly<
  Required<Omit<ImageOptions, keyof Labelled | keyof Extensible | 'data' | 'uninitialized'>>
> {
  readonly mipLevels: number;
  readonly info: FormatInfo;
}

const ORDINARY_USAGES = ['sampled', 'storage', 'attachment'] as const;
const TYPES = { '1d': vk.IMAGE_TYPE_1D, '2d': vk.IMAGE_TYPE_2D, cube: vk.IMAGE_TYPE_2D, '3d': vk.IMAGE_TYPE_3D };

function unsupported(core: Core, what: string): UnsupportedError {
  return new UnsupportedError(`${core.adapter.name} does not support ${what}.`, 'See `gpu.adapter.formats`.');
}

export function supportOf(core: Core, format: Format, path: string): FormatSupport {
  lookUp(format, path, FORMATS);
  const support = core.adapter.formats[format];
  if (!support) throw unsupported(core, `the format ${format}`);
  return support;
}

export function checkSampleCount(core: Core, format: Format, samples: number): void {
  if (!core.adapter.formats[format]?.sampleCounts.includes(samples)) {
    throw unsupported(core, `${samples} samples with the format ${format}`);
  }
}

/** The `VkImageUsageFlags` of an ordinary usage, or 0 where the format does not allow it. */
export function ordinaryUsageFlags(core: Core, format: Format, usage: string): number {
  const support = core.adapter.formats[format];
  if (usage === 'sampled') return support?.sampled ? vk.IMAGE_USAGE_SAMPLED_BIT : 0;
  if (usage === 'storage') return support?.storage && isColor(FORMATS[format]) ? vk.IMAGE_USAGE_STORAGE_BIT : 0;
  if (usage !== 'attachment' || !support?.attachment) return 0;
  return isColor(FORMATS[format]) ? vk.IMAGE_USAGE_COLOR_ATTACHMENT_BIT : vk.IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
}

/** The usage flags that a view in `format` must do without. */
export function unservedUsageFlags(core: Core, format: Format): number {
  // The two transfer bits, sampled, storage, and the two attachment bits.
  const ordinary = vk.IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT * 2 - 1;
  return ORDINARY_USAGES.reduce((flags, usage) => flags & ~ordinaryUsageFlags(core, format, usage), ordinary);
}

function checkViewFormats(core: Core, { format: own, viewFormats = [] }: ImageOptions): Format[] {
  const info = FORMATS[own];
  return checkArray(viewFormats, 'viewFormats', 0, 16).map((format, i) => {
    supportOf(core, format, `viewFormats[${i}]`);
    const other = FORMATS[format];
    const alike = isCompressed(info)
      ? format.replace('-srgb', '') === own.replace('-srgb', '')
      : !isCompressed(other) && isColor(info) && isColor(other) && other.blockBytes === info.blockBytes;
    if (alike) return format;
    throw expected(`viewFormats[${i}]`, 'a colour format of the same texel size', format);
  });
}

export function checkShape(core: Core, options: ImageOptions): ImageShape {
  const { format, dimension = options.depth === undefined ? '2d' : '3d' } = options;
  const { limits } = core;
  supportOf(core, format, 'format');
  const info = FORMATS[format];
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

  const viewFormats = checkViewFormats(core, options);
  const allowed = (usage: ImageUsage): boolean =>
    !(usage === 'storage' && samples > 1) && [format, ...viewFormats].some((f) => ordinaryUsageFlags(core, f, usage));
  const usage =
    options.usage === undefined ? ORDINARY_USAGES.filter(allowed) : checkArray(options.usage, 'usage', 0, 16);
  // Samplers decode sRGB only roughly, so its bytes can always be viewed too. That adds no usage.
  const twin = format.replace(/(8unorm)-srgb$/, '$1') as Format;
  const lacksTwin = twin !== format && !isCompressed(info) && !viewFormats.includes(twin);
  if (lacksTwin && samples === 1 && !usage.includes('storage')) viewFormats.push(twin);
  return { format, info, dimension, width, height, depth, layers, mipLevels, samples, viewFormats, usage };
}

function usageFlags(core: Core, shape: ImageShape, usage: ImageUsage, index: number): number {
  const added = core.extensions.find(({ imageUsages = {} }) => Object.hasOwn(imageUsages, usage))?.imageUsages;
  if (added) return added[usage](shape);
  const flags = [shape.format, ...shape.viewFormats].reduce((all, f) => all | ordinaryUsageFlags(core, f, usage), 0);
  if (flags === 0) {
    const known = [...ORDINARY_USAGES, ...core.extensions.flatMap(({ imageUsages = {} }) => Object.keys(imageUsages))];
    checkOneOf(usage, `usage[${index}]`, known);
    throw unsupported(core, `the usage '${usage}' with the format ${shape.format}`);
  }
  if (usage === 'storage' && shape.samples > 1) {
    core.requireFeature('shaderStorageImageMultisample', 'A multisampled storage image');
  }
  return flags;
}

function limitsFor(core: Core, shape: ImageShape, usage: number, flags: number): Returned<VkImageFormatProperties> {
  const query = { format: shape.info.vkFormat, type: TYPES[shape.dimension], usage, flags };
  try {
    return core.memo(`image ${query.format} ${query.type} ${usage} ${flags}`, () => {
      const args = { physicalDevice: core.device.handle, ...query };
      return core.vulkan.call('vkGetPhysicalDeviceImageFormatProperties', args).pImageFormatProperties;
    });
  } catch (error) {
    if (!(error instanceof VulkanError)) throw error;
    throw unsupported(core, `${shape.dimension} images of ${shape.format} with the usage ${shape.usage.join(', ')}`);
  }
}

export function imageCreateInfo(
  core: Core,
  shape: ImageShape,
  options: Extensible,
): { fields: number[]; chain?: VkImageCreateInfo; usage: number; kind?: string } {
  const { width, height, depth, dimension, layers, mipLevels, samples, viewFormats, info } = shape;
  const usage = shape.usage.reduce(
    (all, each, index) => all | usageFlags(core, shape, each, index),
    vk.IMAGE_USAGE_TRANSFER_SRC_BIT | vk.IMAGE_USAGE_TRANSFER_DST_BIT,
  );
  const pNext = uncheckedChain(options);
  const isPlain = pNext.length === 0;
  let flags = 0;
  if (dimension === 'cube') flags |= vk.IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
  if (dimension === '3d' && shape.usage.includes('attachment')) flags |= vk.IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT;
  if (viewFormats.length > 0) {
    flags |= vk.IMAGE_CREATE_MUTABLE_FORMAT_BIT | vk.IMAGE_CREATE_EXTENDED_USAGE_BIT;
    const pViewFormats = [shape.format, ...viewFormats].map((format) => FORMATS[format].vkFormat);
    pNext.push({ sType: 'VkImageFormatListCreateInfo', pViewFormats });
  }
  const limits = limitsFor(core, shape, usage, flags);
  if (!(limits.sampleCounts & samples)) throw unsupported(core, `${samples} samples with the format ${shape.format}`);
  checkInteger(width, 'width', 1, limits.maxExtent.width);
  checkInteger(height, 'height', 1, limits.maxExtent.height);
  checkInteger(depth, 'depth', 1, limits.maxExtent.depth);
  checkInteger(layers, 'layers', 1, limits.maxArrayLayers);
  checkInteger(mipLevels, 'mipLevels', 1, limits.maxMipLevels);
  const { memoryBytes, properties } = core.adapter;
  if (byteSize(shape) > Math.min(limits.maxResourceSize, memoryBytes, properties.maxMemoryAllocationSize)) {
    throw new VulkanError(`creating an image of ${byteSize(shape)} bytes`, 'VK_ERROR_OUT_OF_DEVICE_MEMORY');
  }
  const fields = [flags, TYPES[dimension], info.vkFormat, width, height, depth, mipLevels, layers, samples];
  fields.push(vk.IMAGE_TILING_OPTIMAL, usage);
  const kind = isPlain ? `${fields.join()} ${viewFormats.join()}` : undefined;
  return { fields, chain: pNext.length > 0 ? { pNext } : undefined, usage, kind };
}

/** Close enough for budgets. */
export function byteSize({ width, height, depth, layers, samples, mipLevels, info }: ImageShape): number {
  const blocks = Math.ceil(width / info.blockWidth) * Math.ceil(height / info.blockHeight) * depth * layers * samples;
  return Math.ceil(blocks * info.blockBytes * (mipLevels > 1 ? 4 / 3 : 1));
}
