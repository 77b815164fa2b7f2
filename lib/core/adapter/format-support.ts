// What a device can do with each format.
import { lookUp } from '../../base/check.js';
import { UnsupportedError } from '../../base/errors.js';
import * as vk from '../../binding/vk.js';
import type { FormatSupport } from './adapter.js';
import type { VulkanDevice } from './vulkan-device.js';
import { type Format, type FormatInfo, FORMATS, isColor, UNORM24_STENCIL8 } from '../format/formats.js';

export const ORDINARY_USAGES = ['sampled', 'storage', 'attachment'] as const;

export function unsupported(device: VulkanDevice, what: string): UnsupportedError {
  return new UnsupportedError(`${device.adapter.name} does not support ${what}.`, 'See `gpu.adapter.formats`.');
}

export function supportOf(device: VulkanDevice, format: Format, path: string): FormatSupport {
  lookUp(format, path, FORMATS);
  const support = device.adapter.formats[format];
  if (!support) throw unsupported(device, `the format ${format}`);
  return support;
}

/** How this adapter stores a format. */
export function formatInfo({ adapter }: VulkanDevice, format: Format): FormatInfo {
  return adapter.formats[format]?.vkFormat === UNORM24_STENCIL8.vkFormat ? UNORM24_STENCIL8 : FORMATS[format];
}

export function checkSampleCount(device: VulkanDevice, format: Format, samples: number): void {
  if (!device.adapter.formats[format]?.sampleCounts.includes(samples)) {
    throw unsupported(device, `${samples} samples with the format ${format}`);
  }
}

/** The `VkImageUsageFlags` of an ordinary usage, or 0 where the format does not allow it. */
export function ordinaryUsageFlags(device: VulkanDevice, format: Format, usage: string): number {
  const support = device.adapter.formats[format];
  if (usage === 'sampled') return support?.sampled ? vk.IMAGE_USAGE_SAMPLED_BIT : 0;
  if (usage === 'storage') return support?.storage && isColor(FORMATS[format]) ? vk.IMAGE_USAGE_STORAGE_BIT : 0;
  if (usage !== 'attachment' || !support?.attachment) return 0;
  const input = device.features.has('dynamicRenderingLocalRead') ? vk.IMAGE_USAGE_INPUT_ATTACHMENT_BIT : 0;
  return (
    input |
    (isColor(FORMATS[format]) ? vk.IMAGE_USAGE_COLOR_ATTACHMENT_BIT : vk.IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT)
  );
}

/** The usage flags that a view in `format` must do without. */
export function unservedUsageFlags(device: VulkanDevice, format: Format): number {
  // The two transfer bits, sampled, storage, and the bits of attachments.
  const ordinary = vk.IMAGE_USAGE_INPUT_ATTACHMENT_BIT * 2 - 1;
  return ORDINARY_USAGES.reduce((flags, usage) => flags & ~ordinaryUsageFlags(device, format, usage), ordinary);
}
