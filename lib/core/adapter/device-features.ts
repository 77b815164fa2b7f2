// Decides which extensions and features a device opens with, and creates it.
import { checkRule } from '../../base/check.js';
import { UnsupportedError } from '../../base/errors.js';
import { CORE_FEATURE_STRUCTS, DEVICE_EXTENSIONS, FEATURE_STRUCTS } from '../../binding/generated/features.js';
import type { ChainedStruct, FeatureName, Vulkan } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import type { Adapter } from './adapter.js';

/** What must be switched on when the device opens. Features go by their Vulkan field names. */
export interface DeviceRequirements {
  readonly extensions: readonly string[];
  readonly features: readonly string[];
}

export interface Enabled {
  readonly extensions: ReadonlySet<string>;
  readonly features: ReadonlySet<FeatureName>;
}

export interface PhysicalDevice {
  readonly vulkan: Vulkan;
  readonly handle: number;
  readonly adapter: Adapter;
}

export interface LogicalDevice extends PhysicalDevice, Enabled {
  readonly queueFamily: number;
  readonly timestampBits: number;
}

const CORE_FEATURES = CORE_FEATURE_STRUCTS.flatMap((struct) => FEATURE_STRUCTS[struct]);
/**
 * On wherever the adapter has them. A feature belongs here only if no shader or call can use it to get past scoria's
 * checks; test/shader/capabilities.test.js tries each capability that these enable.
 */
// prettier-ignore
export const DEFAULT_FEATURES: ReadonlySet<FeatureName> = new Set<FeatureName>([
  // What scoria is built on.
  'dynamicRendering', 'synchronization2', 'timelineSemaphore', 'maintenance4', 'hostQueryReset',
  'robustBufferAccess', 'robustBufferAccess2', 'robustImageAccess', 'robustImageAccess2', 'nullDescriptor',
  'scalarBlockLayout', 'uniformBufferStandardLayout', 'separateDepthStencilLayouts', 'pipelineCreationCacheControl',
  // Stages, fixed-function state and queries.
  'geometryShader', 'tessellationShader', 'multiViewport', 'multiview', 'multiviewGeometryShader',
  'multiviewTessellationShader', 'fullDrawIndexUint32', 'multiDrawIndirect', 'drawIndirectFirstInstance',
  'drawIndirectCount', 'depthClamp', 'depthBiasClamp', 'depthBounds', 'fillModeNonSolid', 'wideLines', 'largePoints',
  'sampleRateShading', 'variableMultisampleRate', 'alphaToOne', 'independentBlend', 'dualSrcBlend', 'logicOp',
  'occlusionQueryPrecise', 'pipelineStatisticsQuery',
  // Images and samplers.
  'imageCubeArray', 'samplerAnisotropy', 'samplerFilterMinmax', 'samplerMirrorClampToEdge', 'textureCompressionBC',
  'textureCompressionETC2', 'textureCompressionASTC_LDR', 'textureCompressionASTC_HDR', 'shaderImageGatherExtended',
  'shaderResourceMinLod', 'shaderStorageImageExtendedFormats', 'shaderStorageImageMultisample',
  'shaderStorageImageReadWithoutFormat', 'shaderStorageImageWriteWithoutFormat',
  // Arrays of descriptors. With robust access on, some drivers forbid updating buffers after binding.
  'descriptorIndexing', 'runtimeDescriptorArray', 'descriptorBindingPartiallyBound',
  'descriptorBindingVariableDescriptorCount', 'descriptorBindingUpdateUnusedWhilePending',
  'descriptorBindingSampledImageUpdateAfterBind', 'descriptorBindingStorageImageUpdateAfterBind',
  'shaderUniformBufferArrayDynamicIndexing', 'shaderUniformBufferArrayNonUniformIndexing',
  'shaderStorageBufferArrayDynamicIndexing', 'shaderStorageBufferArrayNonUniformIndexing',
  'shaderSampledImageArrayDynamicIndexing', 'shaderSampledImageArrayNonUniformIndexing',
  'shaderStorageImageArrayDynamicIndexing', 'shaderStorageImageArrayNonUniformIndexing',
  'shaderUniformTexelBufferArrayDynamicIndexing', 'shaderUniformTexelBufferArrayNonUniformIndexing',
  'shaderStorageTexelBufferArrayDynamicIndexing', 'shaderStorageTexelBufferArrayNonUniformIndexing',
  'shaderInputAttachmentArrayNonUniformIndexing',
  // Addresses cannot be checked, but no shader may follow one until the caller has taken a buffer's.
  'bufferDeviceAddress',
  // Types.
  'shaderFloat16', 'shaderFloat64', 'shaderInt8', 'shaderInt16', 'shaderInt64', 'storageBuffer8BitAccess',
  'uniformAndStorageBuffer8BitAccess', 'storagePushConstant8', 'storageBuffer16BitAccess',
  'uniformAndStorageBuffer16BitAccess', 'storagePushConstant16', 'storageInputOutput16', 'variablePointers',
  'variablePointersStorageBuffer',
  // Instructions and built-ins.
  'vertexPipelineStoresAndAtomics', 'fragmentStoresAndAtomics', 'shaderBufferInt64Atomics', 'shaderSharedInt64Atomics',
  'vulkanMemoryModel', 'vulkanMemoryModelDeviceScope', 'vulkanMemoryModelAvailabilityVisibilityChains',
  'shaderSubgroupExtendedTypes', 'subgroupBroadcastDynamicId', 'subgroupSizeControl', 'computeFullSubgroups',
  'shaderDemoteToHelperInvocation', 'shaderTerminateInvocation', 'shaderZeroInitializeWorkgroupMemory',
  'shaderIntegerDotProduct', 'shaderClipDistance', 'shaderCullDistance', 'shaderDrawParameters', 'shaderOutputLayer',
  'shaderOutputViewportIndex', 'shaderTessellationAndGeometryPointSize',
]);
const DEFAULT_EXTENSIONS = [
  'VK_EXT_memory_budget',
  'VK_EXT_external_memory_host',
  'VK_EXT_robustness2',
  // Vulkan requires it of any device that has it.
  'VK_KHR_portability_subset',
];
// prettier-ignore
const MATRIX_2_FEATURES: readonly FeatureName[] = [
  'cooperativeMatrixWorkgroupScope', 'cooperativeMatrixFlexibleDimensions', 'cooperativeMatrixReductions',
  'cooperativeMatrixConversions', 'cooperativeMatrixPerElementOperations', 'cooperativeMatrixTensorAddressing',
  'cooperativeMatrixBlockLoads',
];
/** What each feature brings with it, wherever the adapter has that: what it depends on, and what belongs with it. */
const COMPANIONS: Partial<Record<FeatureName, readonly FeatureName[]>> = {
  rayTracingPipeline: ['accelerationStructure', 'rayTraversalPrimitiveCulling'],
  meshShader: ['taskShader', 'multiviewMeshShader', 'meshShaderQueries'],
  taskShader: ['meshShader'],
  primitiveFragmentShadingRateMeshShader: ['meshShader', 'primitiveFragmentShadingRate'],
  rayQuery: ['accelerationStructure'],
  rayTracingPositionFetch: ['accelerationStructure'],
  rayTracingMaintenance1: ['accelerationStructure'],
  cooperativeMatrix: ['cooperativeMatrixRobustBufferAccess'],
  ...Object.fromEntries(MATRIX_2_FEATURES.map((name) => [name, ['cooperativeMatrix', ...MATRIX_2_FEATURES]])),
};
const BUFFER_UPDATE_AFTER_BIND = /^descriptorBinding\w+BufferUpdateAfterBind$/;

function lacking(adapter: Adapter, what: string, list: string): UnsupportedError {
  return new UnsupportedError(`${adapter.name} does not have ${what}.`, `See \`adapter.${list}\` for those it has.`);
}

export function extensionsWith(feature: FeatureName, among: Iterable<string>): string[] {
  return [...among].filter((name) =>
    DEVICE_EXTENSIONS[name]?.features.some((struct) => FEATURE_STRUCTS[struct].includes(feature)),
  );
}

function resolveRequirements(adapter: Adapter, requirements: readonly DeviceRequirements[]): Enabled {
  const extensions = new Set(requirements.flatMap((each) => each.extensions));
  const features = new Set(requirements.flatMap((each) => each.features) as FeatureName[]);
  for (const name of extensions) if (!adapter.extensions.has(name)) throw lacking(adapter, name, 'extensions');
  for (const feature of features) {
    if (!adapter.features.has(feature)) throw lacking(adapter, `the feature ${feature}`, 'features');
    checkRule(
      !BUFFER_UPDATE_AFTER_BIND.test(feature) || adapter.properties.robustBufferAccessUpdateAfterBind,
      'features',
      `${adapter.name} cannot have ${feature} beside robust access, which scoria keeps on`,
      'VUID-VkDeviceCreateInfo-robustBufferAccess-10247',
    );
    for (const other of COMPANIONS[feature] ?? []) if (adapter.features.has(other)) features.add(other);
    if (CORE_FEATURES.includes(feature) || extensionsWith(feature, extensions).length > 0) continue;
    // A vendor's forerunner may have a feature of the same name.
    const owners = extensionsWith(feature, adapter.extensions);
    extensions.add(
      owners.find((name) => name.startsWith('VK_KHR')) ?? owners.find((name) => name.startsWith('VK_EXT')) ?? owners[0],
    );
  }
  for (const name of DEFAULT_EXTENSIONS) if (adapter.extensions.has(name)) extensions.add(name);
  // A set's iterator also visits what is added on the way, so this reaches indirect dependencies.
  for (const name of extensions) {
    for (const other of DEVICE_EXTENSIONS[name]?.depends ?? [])
      if (adapter.extensions.has(other)) extensions.add(other);
  }
  for (const feature of DEFAULT_FEATURES) {
    const reachable = CORE_FEATURES.includes(feature) || extensionsWith(feature, extensions).length > 0;
    if (reachable && adapter.features.has(feature)) features.add(feature);
  }
  return { extensions, features };
}

export async function createLogicalDevice(
  chosen: PhysicalDevice,
  requirements: readonly DeviceRequirements[],
): Promise<LogicalDevice> {
  const { vulkan, adapter, handle: physicalDevice } = chosen;
  const { extensions, features } = resolveRequirements(adapter, requirements);
  const families = vulkan.call('vkGetPhysicalDeviceQueueFamilyProperties', { physicalDevice }).pQueueFamilyProperties;
  const universal = vk.QUEUE_GRAPHICS_BIT | vk.QUEUE_COMPUTE_BIT;
  const queueFamily = families.findIndex(({ queueFlags }) => (queueFlags & universal) === universal);
  if (queueFamily < 0) throw new UnsupportedError(`${adapter.name} cannot draw.`, 'Choose another adapter.');

  const [base, ...chained] = new Set([
    ...CORE_FEATURE_STRUCTS,
    ...[...extensions].flatMap((name) => DEVICE_EXTENSIONS[name]?.features ?? []),
  ]);
  const fill = (struct: string): Record<string, boolean> =>
    Object.fromEntries(FEATURE_STRUCTS[struct].filter((name) => features.has(name)).map((name) => [name, true]));
  await vulkan.callAsync('vkCreateDevice', {
    physicalDevice,
    pCreateInfo: {
      pNext: chained.map((sType) => ({ sType, ...fill(sType) }) as ChainedStruct),
      pEnabledFeatures: fill(base),
      ppEnabledExtensionNames: [...extensions],
      pQueueCreateInfos: [{ queueFamilyIndex: queueFamily, pQueuePriorities: [1] }],
    },
  });
  return { ...chosen, extensions, features, queueFamily, timestampBits: families[queueFamily].timestampValidBits };
}
