// What an adapter is, and the little that choosing one needs.
import type {
  ChainedStruct,
  ExtensionProperties,
  FeatureName,
  Returned,
  VkPhysicalDeviceLimits,
  VkPhysicalDeviceProperties,
  VkPhysicalDeviceVulkan11Properties,
  VkPhysicalDeviceVulkan12Properties,
  VkPhysicalDeviceVulkan13Properties,
  Vulkan,
} from '../../binding/index.js';
import type { Format } from '../format/formats.js';

/** Vulkan's limits, by their own names. */
export type Limits = Returned<VkPhysicalDeviceLimits>;

/** The properties of Vulkan 1.1 to 1.3, and of the adapter's extensions but ray tracing, by their own names. */
export type Properties = Returned<
  VkPhysicalDeviceVulkan11Properties & VkPhysicalDeviceVulkan12Properties & VkPhysicalDeviceVulkan13Properties
> &
  Partial<Returned<ExtensionProperties>>;

/** What a format is, and what an adapter can do with it. */
export interface FormatSupport {
  /** Its `VkFormat`, as containers such as KTX2 store it. */
  readonly vkFormat: number;
  /** In texels; 1 unless the format is compressed. */
  readonly blockWidth: number;
  /** In texels; 1 unless the format is compressed. */
  readonly blockHeight: number;
  /** The size of one block; of its depth, where there is also stencil. */
  readonly blockBytes: number;
  /** Whether shaders can sample it. */
  readonly sampled: boolean;
  /** Whether samplers can filter it linearly. */
  readonly filterable: boolean;
  /** Whether it can be a storage image. */
  readonly storage: boolean;
  /** Whether a pass can draw into it. */
  readonly attachment: boolean;
  /** Whether such a pass can blend. */
  readonly blendable: boolean;
  /** The sample counts that an image of it may have. */
  readonly sampleCounts: readonly number[];
}

/** A GPU, or a software driver. */
export interface Adapter {
  /** The driver's name for it. */
  readonly name: string;
  /** What kind of device it is. */
  readonly type: 'discrete' | 'integrated' | 'virtual' | 'software' | 'other';
  /** The driver's name and version. */
  readonly driver: string;
  /** The version of Vulkan that it has, as text. */
  readonly vulkanVersion: string;
  /** Its PCI or Khronos vendor id. */
  readonly vendorId: number;
  /** Tells apart two adapters of one model. */
  readonly uuid: string;
  /** The size of its largest device-local heap. */
  readonly memoryBytes: number;
  /** The device extensions that it offers. */
  readonly extensions: ReadonlySet<string>;
  /** The features that it offers. `gpu.features` has those that are enabled. */
  readonly features: ReadonlySet<FeatureName>;
  /** The members of `VkPhysicalDeviceLimits`. */
  readonly limits: Limits;
  /** The members of Vulkan 1.1 to 1.3's property structs, and of its extensions'. */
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

export function formatHas(adapter: Adapter, format: Format, feature: bigint): boolean {
  return (adapter.formatFeatures(format) & feature) !== 0n;
}

export function chainOf(structs: Iterable<string>): ChainedStruct[] {
  return [...new Set(structs)].map((sType) => ({ sType }) as ChainedStruct);
}

export function queryProperties(
  vulkan: Vulkan,
  physicalDevice: number,
  structs: string[],
): Properties & PropertiesHead {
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
