// Which memory each kind of allocation asks for.
import type { FeatureName, MemoryRequest } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';

export const DEVICE_MEMORY: MemoryRequest = {
  required: vk.MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
  preferred: 0,
  // Software drivers promise any amount, and the system kills the process when it is touched.
  withinBudget: true,
  // NVIDIA's driver prefers that for each render target, which makes creating one cost 0.4 ms.
  dedicatedIfPreferred: false,
};

/** Coherent, so that nothing needs flushing; and cached, as the processor reads results from it. */
export const HOST_MEMORY: MemoryRequest = {
  ...DEVICE_MEMORY,
  required: vk.MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.MEMORY_PROPERTY_HOST_COHERENT_BIT,
  preferred: vk.MEMORY_PROPERTY_HOST_CACHED_BIT,
};

/** What the caller's buffers can also do, where the device has the feature. */
export const USAGE_BY_FEATURE: readonly (readonly [FeatureName, number])[] = [
  ['bufferDeviceAddress', vk.BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT],
  ['accelerationStructure', vk.BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR],
  ['accelerationStructure', vk.BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR],
  ['rayTracingPipeline', vk.BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR],
];

export const STAGING_USAGE =
  vk.BUFFER_USAGE_TRANSFER_SRC_BIT |
  vk.BUFFER_USAGE_TRANSFER_DST_BIT |
  vk.BUFFER_USAGE_INDIRECT_BUFFER_BIT |
  vk.BUFFER_USAGE_UNIFORM_BUFFER_BIT |
  vk.BUFFER_USAGE_STORAGE_BUFFER_BIT;
