// Whether the device has what a shader asks for.
import { checkLimit } from '../../base/check.js';
import { UnsupportedError, ValidationError } from '../../base/errors.js';
import { type FeatureName, SPIRV_ENABLERS } from '../../binding/generated/features.js';
import type { Shader } from '../../shader/index.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import { DEFAULT_FEATURES, extensionsWith } from '../adapter/device-features.js';
import { STAGES } from './stages.js';

/**
 * The extensions that a shader may use once they are enabled, since they need no binding, stage or command that scoria
 * lacks. Any other is refused even if it is enabled, and no error advises it.
 */
// prettier-ignore
const SHADER_EXTENSIONS: ReadonlySet<string> = new Set(Object.entries({
  KHR: [
    'compute_shader_derivatives', 'cooperative_matrix', 'fragment_shader_barycentric', 'fragment_shading_rate',
    'shader_bfloat16', 'shader_clock', 'shader_expect_assume', 'shader_float_controls2', 'shader_fma',
    'shader_maximal_reconvergence', 'shader_quad_control', 'shader_relaxed_extended_instruction',
    'shader_subgroup_rotate', 'shader_subgroup_uniform_control_flow', 'workgroup_memory_explicit_layout',
    'ray_query', 'ray_tracing_maintenance1', 'ray_tracing_pipeline', 'ray_tracing_position_fetch',
  ],
  EXT: [
    'conservative_rasterization', 'fragment_density_map', 'fragment_shader_interlock', 'mesh_shader',
    'post_depth_coverage', 'shader_atomic_float', 'shader_atomic_float2', 'shader_float8', 'shader_image_atomic_int64',
    'shader_long_vector', 'shader_replicated_composites', 'shader_stencil_export', 'shader_subgroup_ballot',
    'shader_subgroup_partitioned', 'shader_subgroup_vote', 'shader_tile_image', 'shader_viewport_index_layer',
  ],
  AMD: [
    'gcn_shader', 'gpu_shader_half_float', 'gpu_shader_int16', 'shader_ballot', 'shader_early_and_late_fragment_tests',
    'shader_explicit_vertex_parameter', 'shader_fragment_mask', 'shader_image_load_store_lod', 'shader_trinary_minmax',
    'texture_gather_bias_lod',
  ],
  NV: [
    'compute_shader_derivatives', 'cooperative_matrix', 'cooperative_matrix2', 'cooperative_vector',
    'fragment_shader_barycentric', 'geometry_shader_passthrough', 'sample_mask_override_coverage',
    'shader_atomic_float16_vector', 'shader_image_footprint', 'shader_sm_builtins', 'shader_subgroup_partitioned',
    'shading_rate_image', 'viewport_array2',
  ],
  QCOM: ['image_processing', 'image_processing2', 'image_processing3'],
  ARM: ['shader_core_builtins'],
  INTEL: ['shader_integer_functions2'],
  GOOGLE: ['decorate_string', 'hlsl_functionality1', 'user_type'],
}).flatMap(([vendor, names]) => names.map((name) => `VK_${vendor}_${name}`)));

const FLOAT_CONTROLS = [
  'DenormPreserve',
  'DenormFlushToZero',
  'SignedZeroInfNanPreserve',
  'RoundingModeRTE',
  'RoundingModeRTZ',
];

function describe({ stage, name }: Shader): string {
  return `The ${stage} shader (${name})`;
}

function propertyOf({ adapter }: VulkanDevice, name: string): number {
  return Number((adapter.properties as Record<string, unknown>)[name]);
}

/** See `SPIRV_ENABLERS` for what an enabler is. */
function isDrivable(enabler: string): boolean {
  if (enabler === '' || enabler.includes('&') || SHADER_EXTENSIONS.has(enabler)) return true;
  const feature = enabler as FeatureName;
  return DEFAULT_FEATURES.has(feature) || extensionsWith(feature, SHADER_EXTENSIONS).length > 0;
}

function isEnabled(device: VulkanDevice, enabler: string): boolean {
  const [name, mask] = enabler.split('&') as [string, string?];
  if (mask !== undefined) return (propertyOf(device, name) & Number(mask)) !== 0;
  return name === '' || device.extensions.has(name) || device.features.has(name as FeatureName);
}

/** `needs` are the shader's capabilities and extensions, each with its aliases. */
function checkEnabled(device: VulkanDevice, shader: Shader, needs: readonly (readonly string[])[]): void {
  const unmet = needs
    .map((aliases) => ({
      missing: `${describe(shader)} needs SPIR-V's ${aliases[0]}.`,
      enablers: aliases.flatMap((alias) => SPIRV_ENABLERS[alias] ?? []).filter(isDrivable),
    }))
    .filter(({ enablers }) => !enablers.some((enabler) => isEnabled(device, enabler)));
  if (unmet.length === 0) return;
  // Advice on one need is of no use while another cannot be met.
  const { missing, enablers } = unmet.find(({ enablers }) => enablers.length === 0) ?? unmet[0];
  if (enablers.length === 0) throw new UnsupportedError(missing, 'scoria does not support that on any adapter.');
  const { adapter } = device;
  const feature = enablers.find((enabler) => adapter.features.has(enabler as FeatureName));
  const extension = enablers.find((enabler) => adapter.extensions.has(enabler));
  const option = feature ? `features: ['${feature}']` : extension && `extensions: ['${extension}']`;
  const remedy = option ? `Open the device with \`${option}\`.` : `${adapter.name} lacks it; use another adapter.`;
  throw new UnsupportedError(missing, remedy);
}

/** A capability only says that the adapter has the mode for floats of some width. */
function checkFloatControls(device: VulkanDevice, shader: Shader): void {
  for (const mode of FLOAT_CONTROLS) {
    const bits = shader.reflection.executionModes
      .get(mode)
      ?.find((each) => !propertyOf(device, `shader${mode}Float${each}`));
    if (bits === undefined) continue;
    const missing = `${describe(shader)} asks for ${mode} in ${bits}-bit floats.`;
    throw new UnsupportedError(missing, `${device.adapter.name} lacks it; use another adapter.`);
  }
}

function checkSubgroupStage(device: VulkanDevice, shader: Shader): void {
  const uses = shader.reflection.capabilities.some(([name]) => /^GroupNonUniform./.test(name));
  if (!uses || propertyOf(device, 'subgroupSupportedStages') & STAGES[shader.stage].bit) return;
  const remedy = `${device.adapter.name} lacks them in that stage; use another adapter.`;
  throw new UnsupportedError(`${describe(shader)} uses subgroup operations.`, remedy);
}

function checkBranchDepth({ quirks, adapter }: VulkanDevice, shader: Shader): void {
  const { branchDepth } = shader.reflection;
  if (branchDepth <= quirks.maxBranchDepth) return;
  throw new UnsupportedError(
    `${describe(shader)} nests its branches ${branchDepth} deep, counting each early return or continue as a level, ` +
      `past the limit of ${quirks.maxBranchDepth} on ${adapter.name}.`,
    'Assign the result in a switch or in a chain of else-ifs, and return it once.',
  );
}

function checkWorkgroup({ limits }: VulkanDevice, { reflection: { workgroupSize, sharedMemoryBytes } }: Shader): void {
  const within = (what: string, amount: number, limit: number, vuid: string): void => {
    checkLimit('shader', what, amount, limit, `VUID-RuntimeSpirv-${vuid}`);
  };
  ['x-06429', 'y-06430', 'z-06431'].forEach((vuid, axis) => {
    within(`local_size_${vuid[0]}`, workgroupSize[axis], limits.maxComputeWorkGroupSize[axis], vuid);
  });
  const invocations = workgroupSize[0] * workgroupSize[1] * workgroupSize[2];
  within('the size of a workgroup', invocations, limits.maxComputeWorkGroupInvocations, 'x-06432');
  within('shared memory in bytes', sharedMemoryBytes, limits.maxComputeSharedMemorySize, 'Workgroup-06530');
}

function checkOffsets({ limits }: VulkanDevice, { stage, reflection }: Shader): void {
  const kinds = [
    [
      reflection.texelOffsets,
      limits.minTexelOffset,
      limits.maxTexelOffset,
      'OpImageSample-06435',
      'OpImageSample-06436',
    ],
    [
      reflection.gatherOffsets,
      limits.minTexelGatherOffset,
      limits.maxTexelGatherOffset,
      'OpImage-06376',
      'OpImage-06377',
    ],
  ] as const;
  for (const [offsets, min, max, below, above] of kinds) {
    const offset = [...offsets].find((each) => each < min || each > max);
    if (offset === undefined) continue;
    const vuids = [`VUID-RuntimeSpirv-${offset < min ? below : above}`];
    throw new ValidationError(
      stage === 'compute' ? 'shader' : stage,
      `the texel offset ${offset} is outside ${min} to ${max}`,
      vuids,
    );
  }
}

export function checkShaderSupport(device: VulkanDevice, shader: Shader): void {
  const { stage, reflection } = shader;
  checkEnabled(device, shader, [...reflection.capabilities, ...reflection.extensions.map((name) => [name])]);
  checkFloatControls(device, shader);
  checkSubgroupStage(device, shader);
  checkBranchDepth(device, shader);
  checkOffsets(device, shader);
  if (stage === 'compute') checkWorkgroup(device, shader);
  else if (reflection.addressAccess === 'write' || reflection.bindings.some(({ used, written }) => used && written)) {
    const feature = stage === 'fragment' ? 'fragmentStoresAndAtomics' : 'vertexPipelineStoresAndAtomics';
    device.requireFeature(feature, `Writing from a ${stage} shader`);
  }
}
