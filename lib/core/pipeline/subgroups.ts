// The size of a compute shader's subgroups, and whether they must all be full.
import { checkInteger, checkLimit, checkRule, expected } from '../../base/check.js';
import { UnsupportedError } from '../../base/errors.js';
import type { VkPipelineShaderStageCreateInfo } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import type { Shader } from '../../shader/index.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';

export function checkSubgroupSize(device: VulkanDevice, size: number | undefined): number | undefined {
  if (size === undefined) return undefined;
  if (checkInteger(size, 'subgroupSize', 1, 128) & (size - 1)) throw expected('subgroupSize', 'a power of two', size);
  device.requireFeature('subgroupSizeControl', 'subgroupSize');
  const { name, properties } = device.adapter;
  const { minSubgroupSize: min, maxSubgroupSize: max, requiredSubgroupSizeStages: stages } = properties;
  const canChoose = (stages & vk.SHADER_STAGE_COMPUTE_BIT) !== 0;
  if (size >= min && size <= max && (canChoose || min === max)) return size;
  throw new UnsupportedError(
    `${name} cannot promise subgroups of ${size}.`,
    canChoose || min === max ? `Ask for a size from ${min} to ${max}.` : 'Leave subgroupSize out.',
  );
}

/** What the shader's stage adds to its create info. `size` is from `checkSubgroupSize`. */
export function subgroupState(
  { adapter: { properties }, features }: VulkanDevice,
  { reflection: { workgroupSize, capabilities } }: Shader,
  size: number | undefined,
): VkPipelineShaderStageCreateInfo {
  const [x, y, z] = workgroupSize;
  const hasMatrices = capabilities.some((names) => names.includes('CooperativeMatrixKHR'));
  if (size === undefined && !hasMatrices) return {};
  const width = size ?? properties.subgroupSize;
  checkRule(
    !hasMatrices || x % width === 0,
    'shader',
    `cooperative matrices need whole subgroups, but local_size_x, ${x}, is no multiple of ${width}`,
    'VUID-VkPipelineShaderStageCreateInfo-module-08987',
  );
  const isFull = x % width === 0 && features.has('computeFullSubgroups');
  const flags = isFull ? vk.PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT : 0;
  if (size === undefined || !(properties.requiredSubgroupSizeStages & vk.SHADER_STAGE_COMPUTE_BIT)) return { flags };
  checkLimit(
    'subgroupSize',
    'the number of subgroups in a workgroup',
    Math.ceil((x * y * z) / size),
    properties.maxComputeWorkgroupSubgroups,
    'VUID-VkPipelineShaderStageCreateInfo-pNext-02756',
  );
  return {
    flags,
    pNext: [{ sType: 'VkPipelineShaderStageRequiredSubgroupSizeCreateInfo', requiredSubgroupSize: size }],
  };
}
