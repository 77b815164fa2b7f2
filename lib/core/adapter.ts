// What a physical device is and can do, read once.
import {
  type ChainedStruct,
  CORE_FEATURE_STRUCTS,
  DEVICE_EXTENSIONS,
  type ExtensionProperties,
  type FeatureName,
  type Returned,
  type VkFormatProperties3,
  type VkPhysicalDeviceLimits,
  type VkPhysicalDeviceProperties,
  type VkPhysicalDeviceVulkan11Properties,
  type VkPhysicalDeviceVulkan12Properties,
  type VkPhysicalDeviceVulkan13Properties,
  type Vulkan,
} from '../binding/index.js';
import * as vk from '../binding/vk.js';
import { type Format, FORMATS } from './formats.js';

/** Vulkan's limits, by their own names. */
export type Limits = Returned<VkPhysicalDeviceLimits>;

/** The properties of Vulkan 1.1 to 1.3, and of the adapter's extensions but ray tracing, by their own names. */
export type Properties = Returned<
  VkPhysicalDeviceVulkan11Properties & VkPhysicalDeviceVulkan12Properties & VkPhysicalDeviceVulkan13Properties
> &
  Partial<Returned<ExtensionProperties>>;

/** What an adapter can do with a format. */
export interface FormatSupport {
  readonly sampled: boolean;
  readonly filterable: boolean;
  readonly storage: boolean;
  readonly attachment: boolean;
  readonly blendable: boolean;
  readonly sampleCounts: readonly number[];
}

/** A GPU, or a software driver. */
export interface Adapter {
  readonly name: string;
  readonly type: 'discrete' | 'integrated' | 'virtual' | 'software' | 'other';
  /** The driver's name and version. */
  readonly driver: string;
  readonly vulkanVersion: string;
  readonly vendorId: number;
  /** Tells apart two adapters of one model. */
  readonly uuid: string;
  /** The size of its largest device-local heap. */
  readonly memoryBytes: number;
  readonly extensions: ReadonlySet<string>;
  readonly features: ReadonlySet<FeatureName>;
  readonly limits: Limits;
  readonly properties: Properties;
  /** A format that it lacks altogether has no entry. */
  readonly formats: Readonly<Partial<Record<Format, FormatSupport>>>;
  /** The format's `VkFormatFeatureFlags2`, for optimal tiling. */
  formatFeatures(format: Format): bigint;
}

/** The little that choosing an adapter needs. */
export interface AdapterIdentity extends Pick<Adapter, 'name' | 'type' | 'uuid' | 'driver'> {
  readonly handle: number;
  readonly apiVersion: number;
}

export const SAMPLE_COUNTS = [1, 2, 4, 8, 16, 32, 64];

// Indexed by VkPhysicalDeviceType.
const TYPES = ['other', 'integrated', 'discrete', 'virtual', 'software'] as const;
const CORE_PROPERTY_STRUCTS = ['11', '12', '13'].map((version) => `VkPhysicalDeviceVulkan${version}Properties`);

export function chainOf(structs: Iterable<string>): ChainedStruct[] {
  return [...new Set(structs)].map((sType) => ({ sType }) as ChainedStruct);
}

function queryProperties(vulkan: Vulkan, physicalDevice: number, structs: string[]): Properties & PropertiesHead {
  const pProperties = { pNext: chainOf(structs) };
  return vulkan.call('vkGetPhysicalDeviceProperties2', { physicalDevice, pProperties }).pProperties as never;
}

interface PropertiesHead {
  readonly properties: Returned<VkPhysicalDeviceProperties>;
}

export function identifyAdapter(vulkan: Vulkan, handle: number): AdapterIdentity {
  const structs = ['VkPhysicalDeviceIDProperties', 'VkPhysicalDeviceDriverProperties'];
  const { properties, deviceUUID, driverName, driverInfo } = queryProperties(vulkan, handle, structs);
  return {
    handle,
    apiVersion: properties.apiVersion,
    name: properties.deviceName,
    type: TYPES[properties.deviceType],
    uuid: Buffer.from(deviceUUID).toString('hex'),
    driver: `${driverName} ${driverInfo}`,
  };
}

export function versionText(version: number): string {
  return `${version >>> 22}.${(version >>> 12) & 0x3ff}.${version & 0xfff}`;
}

function queryFormatFeatures(vulkan: Vulkan, physicalDevice: number, format: number): bigint {
  const { pFormatProperties } = vulkan.call('vkGetPhysicalDeviceFormatProperties2', {
    physicalDevice,
    format,
    pFormatProperties: { pNext: chainOf(['VkFormatProperties3']) },
  });
  return (pFormatProperties as unknown as Returned<VkFormatProperties3>).optimalTilingFeatures;
}

function describeFormat(vulkan: Vulkan, physicalDevice: number, format: number, features: bigint): FormatSupport {
  const has = (bit: bigint): boolean => (features & bit) !== 0n;
  const color = has(vk.FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT);
  const attachment = color || has(vk.FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT);
  const usage = color ? vk.IMAGE_USAGE_COLOR_ATTACHMENT_BIT : vk.IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
  const query = { physicalDevice, format, type: vk.IMAGE_TYPE_2D, usage };
  const counts = attachment
    ? vulkan.call('vkGetPhysicalDeviceImageFormatProperties', query).pImageFormatProperties.sampleCounts
    : 1;
  return Object.freeze({
    sampled: has(vk.FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT),
    filterable: has(vk.FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT),
    storage: has(vk.FORMAT_FEATURE_2_STORAGE_IMAGE_BIT),
    attachment,
    blendable: has(vk.FORMAT_FEATURE_2_COLOR_ATTACHMENT_BLEND_BIT),
    sampleCounts: Object.freeze(SAMPLE_COUNTS.filter((count) => counts & count)),
  });
}

export function describeAdapter(vulkan: Vulkan, { handle, apiVersion, ...identity }: AdapterIdentity): Adapter {
  const physicalDevice = handle;
  const extensions = vulkan
    .call('vkEnumerateDeviceExtensionProperties', { physicalDevice })
    .pProperties.map(({ extensionName }) => extensionName);
  const structs = (kind: 'features' | 'properties'): string[] =>
    extensions.flatMap((name) => DEVICE_EXTENSIONS[name]?.[kind] ?? []);

  const { properties: head, ...properties } = queryProperties(vulkan, handle, [
    ...CORE_PROPERTY_STRUCTS,
    // Asking about ray tracing, which scoria does not offer, makes a driver load a compiler for it.
    ...structs('properties').filter((name) => !name.includes('RayTracing')),
  ]);
  const pNext = chainOf([...CORE_FEATURE_STRUCTS.slice(1), ...structs('features')]);
  const { pFeatures } = vulkan.call('vkGetPhysicalDeviceFeatures2', { physicalDevice, pFeatures: { pNext } });
  const flags = Object.entries<unknown>({ ...pFeatures, ...pFeatures.features });
  const { memoryHeaps } = vulkan.call('vkGetPhysicalDeviceMemoryProperties', { physicalDevice }).pMemoryProperties;

  const formatFeatures = new Map<string, bigint>();
  const formats: Record<string, FormatSupport> = {};
  for (const [name, { vkFormat }] of Object.entries(FORMATS)) {
    const features = queryFormatFeatures(vulkan, handle, vkFormat);
    formatFeatures.set(name, features);
    if (features !== 0n) formats[name] = describeFormat(vulkan, handle, vkFormat, features);
  }
  return Object.freeze({
    ...identity,
    vulkanVersion: versionText(apiVersion),
    vendorId: head.vendorID,
    memoryBytes: Math.max(
      ...memoryHeaps.map(({ flags, size }) => (flags & vk.MEMORY_HEAP_DEVICE_LOCAL_BIT ? size : 0)),
    ),
    extensions: new Set(extensions),
    features: new Set(flags.filter(([, value]) => value === true).map(([name]) => name as FeatureName)),
    limits: Object.freeze(head.limits),
    properties: Object.freeze(properties),
    formats: Object.freeze(formats),
    formatFeatures: (format: Format): bigint => formatFeatures.get(format) ?? 0n,
  });
}
