// Works out what Vulkan is asked for to make an image of a given shape, and whether the adapter allows that.
import { checkInteger, checkOneOf } from '../../base/check.js';
import { VulkanError } from '../../base/errors.js';
import { memoize } from '../../base/memoize.js';
import type { Returned, VkImageCreateInfo, VkImageFormatProperties } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import { ORDINARY_USAGES, ordinaryUsageFlags, unsupported } from '../adapter/format-support.js';
import { FORMATS } from '../format/formats.js';
import { byteSize, type ImageShape, type ImageUsage } from './image-shape.js';
import { type Extensible, uncheckedChain } from './resource.js';

const TYPES = { '1d': vk.IMAGE_TYPE_1D, '2d': vk.IMAGE_TYPE_2D, cube: vk.IMAGE_TYPE_2D, '3d': vk.IMAGE_TYPE_3D };

/** By each usage that an extension adds: a function that checks an image, and gives its `VkImageUsageFlags`. */
export interface AddsImageUsages {
  readonly imageUsages?: Readonly<Record<string, (shape: ImageShape) => number>>;
}

const knownLimitsOf = memoize<VulkanDevice, Map<string, Returned<VkImageFormatProperties>>>(() => new Map());

function usageFlags(
  device: VulkanDevice,
  extensions: readonly AddsImageUsages[],
  shape: ImageShape,
  usage: ImageUsage,
  index: number,
): number {
  const added = extensions.find(({ imageUsages = {} }) => Object.hasOwn(imageUsages, usage))?.imageUsages;
  if (added) return added[usage](shape);
  const flags = [shape.format, ...shape.viewFormats].reduce((all, f) => all | ordinaryUsageFlags(device, f, usage), 0);
  if (flags === 0) {
    const known = [...ORDINARY_USAGES, ...extensions.flatMap(({ imageUsages = {} }) => Object.keys(imageUsages))];
    checkOneOf(usage, `usage[${index}]`, known);
    throw unsupported(device, `the usage '${usage}' with the format ${shape.format}`);
  }
  if (usage === 'storage' && shape.samples > 1) {
    device.requireFeature('shaderStorageImageMultisample', 'A multisampled storage image');
  }
  return flags;
}

function limitsFor(
  device: VulkanDevice,
  shape: ImageShape,
  usage: number,
  flags: number,
): Returned<VkImageFormatProperties> {
  const query = { format: shape.info.vkFormat, type: TYPES[shape.dimension], usage, flags };
  const known = knownLimitsOf(device);
  const key = `${query.format} ${query.type} ${usage} ${flags}`;
  try {
    const limits =
      known.get(key) ?? device.queryAdapter('vkGetPhysicalDeviceImageFormatProperties', query).pImageFormatProperties;
    known.set(key, limits);
    return limits;
  } catch (error) {
    if (!(error instanceof VulkanError)) throw error;
    throw unsupported(device, `${shape.dimension} images of ${shape.format} with the usage ${shape.usage.join(', ')}`);
  }
}

export function imageCreateInfo(
  device: VulkanDevice,
  extensions: readonly AddsImageUsages[],
  shape: ImageShape,
  options: Extensible,
): { fields: number[]; chain?: VkImageCreateInfo; usage: number; kind?: string } {
  const { width, height, depth, dimension, layers, mipLevels, samples, viewFormats, info } = shape;
  const usage = shape.usage.reduce(
    (all, each, index) => all | usageFlags(device, extensions, shape, each, index),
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
  const limits = limitsFor(device, shape, usage, flags);
  if (!(limits.sampleCounts & samples)) throw unsupported(device, `${samples} samples with the format ${shape.format}`);
  checkInteger(width, 'width', 1, limits.maxExtent.width);
  checkInteger(height, 'height', 1, limits.maxExtent.height);
  checkInteger(depth, 'depth', 1, limits.maxExtent.depth);
  checkInteger(layers, 'layers', 1, limits.maxArrayLayers);
  checkInteger(mipLevels, 'mipLevels', 1, limits.maxMipLevels);
  const { memoryBytes, properties } = device.adapter;
  if (byteSize(shape) > Math.min(limits.maxResourceSize, memoryBytes, properties.maxMemoryAllocationSize)) {
    throw new VulkanError(`creating an image of ${byteSize(shape)} bytes`, 'VK_ERROR_OUT_OF_DEVICE_MEMORY');
  }
  const fields = [flags, TYPES[dimension], info.vkFormat, width, height, depth, mipLevels, layers, samples];
  fields.push(vk.IMAGE_TILING_OPTIMAL, usage);
  const kind = isPlain ? `${fields.join()} ${viewFormats.join()}` : undefined;
  return { fields, chain: pNext.length > 0 ? { pNext } : undefined, usage, kind };
}
