import { UnsupportedError } from '../../base/errors.js';
import type { Commands, FeatureName, Returned, VkFormatProperties3, Vulkan } from '../../binding/index.js';
import type { Adapter, Limits } from './adapter.js';
import type { LogicalDevice } from './device-features.js';
import { type Quirks, quirksOf } from './quirks.js';

/** An open `VkDevice`, and the facts about it. It holds no object that was made from it. */
export class VulkanDevice {
  readonly vulkan: Vulkan;
  readonly adapter: Adapter;
  readonly limits: Limits;
  readonly quirks: Quirks;
  /** The features and the extensions that are enabled. */
  readonly features: ReadonlySet<FeatureName>;
  readonly extensions: ReadonlySet<string>;
  readonly queueFamily: number;
  readonly timestampBits: number;
  readonly #physicalDevice: number;

  /** `validation` says whether Khronos' layer is loaded. */
  constructor(
    logical: LogicalDevice,
    readonly validation: boolean,
  ) {
    this.vulkan = logical.vulkan;
    this.adapter = logical.adapter;
    this.limits = logical.adapter.limits;
    this.quirks = quirksOf(logical.adapter);
    this.features = logical.features;
    this.extensions = logical.extensions;
    this.queueFamily = logical.queueFamily;
    this.timestampBits = logical.timestampBits;
    this.#physicalDevice = logical.handle;
  }

  /** Throws an `UnsupportedError`, which starts with `what`, unless the feature is enabled. */
  requireFeature(feature: FeatureName, what: string): void {
    if (this.features.has(feature)) return;
    const remedy = this.adapter.features.has(feature)
      ? `Open the device with \`features: ['${feature}']\`.`
      : `${this.adapter.name} lacks it; use another adapter.`;
    throw new UnsupportedError(`${what} needs the feature ${feature}.`, remedy);
  }

  /** As `requireFeature`, for an extension that has no feature. */
  requireExtension(extension: string, what: string): void {
    if (this.extensions.has(extension)) return;
    const remedy = this.adapter.extensions.has(extension)
      ? `Open the device with \`extensions: ['${extension}']\`.`
      : `${this.adapter.name} lacks it; use another adapter.`;
    throw new UnsupportedError(`${what} needs ${extension}.`, remedy);
  }

  /** The `VkFormatFeatureFlags2` of a `VkFormat`, in buffers. */
  bufferFeatures(format: number): bigint {
    const pFormatProperties = { pNext: [{ sType: 'VkFormatProperties3' as const }] };
    const result = this.queryAdapter('vkGetPhysicalDeviceFormatProperties2', { format, pFormatProperties });
    return (result.pFormatProperties as unknown as Returned<VkFormatProperties3>).bufferFeatures;
  }

  /** Calls a command whose first parameter is the `VkPhysicalDevice`. */
  queryAdapter<Name extends keyof Commands>(
    name: Name,
    args: Commands[Name]['args'] = {},
  ): Returned<Commands[Name]['outputs']> {
    return this.vulkan.call(name, { ...args, physicalDevice: this.#physicalDevice });
  }
}
