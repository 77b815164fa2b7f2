import type { Returned, VkPhysicalDeviceRayTracingPipelinePropertiesKHR } from '../binding/index.js';
import type { ExtensionHost } from '../core/index.js';

export type PipelineProperties = Returned<VkPhysicalDeviceRayTracingPipelinePropertiesKHR>;

/** `adapter.properties` lacks these, since asking for them makes some drivers load a compiler. */
export function queryPipelineProperties({ resources }: ExtensionHost): PipelineProperties {
  const pProperties = { pNext: [{ sType: 'VkPhysicalDeviceRayTracingPipelinePropertiesKHR' }] } as const;
  return resources.device.queryAdapter('vkGetPhysicalDeviceProperties2', { pProperties }).pProperties as never;
}
