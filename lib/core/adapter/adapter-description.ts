// Reads all that an adapter can do, once.
import { CORE_FEATURE_STRUCTS, DEVICE_EXTENSIONS } from '../../binding/generated/features.js';
import type { FeatureName, Returned, VkFormatProperties3, Vulkan } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import {
  type Adapter,
  type AdapterIdentity,
  chainOf,
  type FormatSupport,
  queryProperties,
  SAMPLE_COUNTS,
  versionText,
} from './adapter.js';
import { type Format, type FormatInfo, FORMATS, UNORM24_STENCIL8 } from '../format/formats.js';

const CORE_PROPERTY_STRUCTS = ['11', '12', '13'].map((version) => `VkPhysicalDeviceVulkan${version}Properties`);

function queryFormatFeatures(vulkan: Vulkan, physicalDevice: number, format: number): bigint {
  const { pFormatProperties } = vulkan.call('vkGetPhysicalDeviceFormatProperties2', {
    physicalDevice,
    format,
    pFormatProperties: { pNext: chainOf(['VkFormatProperties3']) },
  });
  return (pFormatProperties as unknown as Returned<VkFormatProperties3>).optimalTilingFeatures;
}

function describeFormat(vulkan: Vulkan, physicalDevice: number, info: FormatInfo, features: bigint): FormatSupport {
  const { vkFormat, blockWidth, blockHeight, blockBytes } = info;
  const has = (bit: bigint): boolean => (features & bit) !== 0n;
  const color = has(vk.FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT);
  const attachment = color || has(vk.FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT);
  const usage = color ? vk.IMAGE_USAGE_COLOR_ATTACHMENT_BIT : vk.IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
  const query = { physicalDevice, format: vkFormat, type: vk.IMAGE_TYPE_2D, usage };
  const counts = attachment
    ? vulkan.call('vkGetPhysicalDeviceImageFormatProperties', query).pImageFormatProperties.sampleCounts
    : 1;
  return Object.freeze({
    vkFormat,
    blockWidth,
    blockHeight,
    blockBytes,
    sampled: has(vk.FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT),
    filterable: has(vk.FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT),
    storage: has(vk.FORMAT_FEATURE_2_STORAGE_IMAGE_BIT),
    attachment,
    blendable: has(vk.FORMAT_FEATURE_2_COLOR_ATTACHMENT_BLEND_BIT),
    sampleCounts: Object.freeze(SAMPLE_COUNTS.filter((count) => counts & count)),
  });
}

export interface Description {
  readonly adapter: Adapter;
  /** Fills in `adapter.formats`. This takes as long as all the rest, and can run while the device is being created. */
  readonly readFormats: () => void;
}

export function describeAdapter(vulkan: Vulkan, { handle, apiVersion, ...identity }: AdapterIdentity): Description {
  const physicalDevice = handle;
  const extensions = vulkan
    .call('vkEnumerateDeviceExtensionProperties', { physicalDevice })
    .pProperties.map(({ extensionName }) => extensionName);
  const structs = (kind: 'features' | 'properties'): string[] =>
    extensions.flatMap((name) => DEVICE_EXTENSIONS[name]?.[kind] ?? []);

  const { properties: head, ...properties } = queryProperties(vulkan, handle, [
    ...CORE_PROPERTY_STRUCTS,
    // Asking about ray tracing makes a driver load a compiler for it, so that waits until it is used.
    ...structs('properties').filter((name) => !name.includes('RayTracing')),
  ]);
  const pNext = chainOf([...CORE_FEATURE_STRUCTS.slice(1), ...structs('features')]);
  const { pFeatures } = vulkan.call('vkGetPhysicalDeviceFeatures2', { physicalDevice, pFeatures: { pNext } });
  const flags = Object.entries<unknown>({ ...pFeatures, ...pFeatures.features });
  const { memoryHeaps } = vulkan.call('vkGetPhysicalDeviceMemoryProperties', { physicalDevice }).pMemoryProperties;

  const infoOf = (format: Format): FormatInfo =>
    format === 'depth24plus-stencil8' && formatFeatures('depth32float-stencil8') === 0n
      ? UNORM24_STENCIL8
      : FORMATS[format];
  const featuresByFormat = new Map<Format, bigint>();
  const formatFeatures = (format: Format): bigint => {
    if (!featuresByFormat.has(format) && Object.hasOwn(FORMATS, format)) {
      featuresByFormat.set(format, queryFormatFeatures(vulkan, handle, infoOf(format).vkFormat));
    }
    return featuresByFormat.get(format) ?? 0n;
  };
  const formats: Record<string, FormatSupport> = {};
  const readFormats = (): void => {
    for (const name of Object.keys(FORMATS) as Format[]) {
      const features = formatFeatures(name);
      if (features !== 0n) formats[name] = describeFormat(vulkan, handle, infoOf(name), features);
    }
    Object.freeze(formats);
  };
  const adapter = Object.freeze({
    ...identity,
    vulkanVersion: versionText(apiVersion),
    vendorId: head.vendorID,
    memoryBytes: Math.max(
      ...memoryHeaps.map(({ flags, size }) => (flags & vk.MEMORY_HEAP_DEVICE_LOCAL_BIT ? size : 0)),
    ),
    extensions: new Set(extensions),
    features: new Set(flags.filter(([, value]) => value === true).map(([name]) => name as FeatureName)),
    // A copy, as V8 keeps what the addon made as a hash table, and draws read these.
    limits: Object.freeze({ ...head.limits }),
    properties: Object.freeze(properties),
    formats,
    formatFeatures,
  });
  return { adapter, readFormats };
}
