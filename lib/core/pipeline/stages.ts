// One row for each shader stage.
import * as vk from '../../binding/vk.js';
import type { ShaderStage } from '../../shader/index.js';
import type { Limits } from '../adapter/adapter.js';

interface StageInfo {
  /** Its `VkShaderStageFlagBits`. */
  readonly bit: number;
  /** How many components its inputs, and its outputs, may have. */
  components(limits: Limits): readonly [inputs: number, outputs: number];
}

function withoutInterface(bit: number): StageInfo {
  return { bit, components: () => [0, 0] };
}

export const STAGES: Readonly<Record<ShaderStage, StageInfo>> = {
  vertex: {
    bit: vk.SHADER_STAGE_VERTEX_BIT,
    components: (limits) => [limits.maxVertexInputAttributes * 4, limits.maxVertexOutputComponents],
  },
  tessellationControl: {
    bit: vk.SHADER_STAGE_TESSELLATION_CONTROL_BIT,
    components: (limits) => [
      limits.maxTessellationControlPerVertexInputComponents,
      limits.maxTessellationControlPerVertexOutputComponents,
    ],
  },
  tessellationEvaluation: {
    bit: vk.SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
    components: (limits) => [
      limits.maxTessellationEvaluationInputComponents,
      limits.maxTessellationEvaluationOutputComponents,
    ],
  },
  geometry: {
    bit: vk.SHADER_STAGE_GEOMETRY_BIT,
    components: (limits) => [limits.maxGeometryInputComponents, limits.maxGeometryOutputComponents],
  },
  fragment: {
    bit: vk.SHADER_STAGE_FRAGMENT_BIT,
    components: (limits) => [limits.maxFragmentInputComponents, limits.maxFragmentOutputAttachments * 4],
  },
  compute: withoutInterface(vk.SHADER_STAGE_COMPUTE_BIT),
  rayGeneration: withoutInterface(vk.SHADER_STAGE_RAYGEN_BIT_KHR),
  intersection: withoutInterface(vk.SHADER_STAGE_INTERSECTION_BIT_KHR),
  anyHit: withoutInterface(vk.SHADER_STAGE_ANY_HIT_BIT_KHR),
  closestHit: withoutInterface(vk.SHADER_STAGE_CLOSEST_HIT_BIT_KHR),
  miss: withoutInterface(vk.SHADER_STAGE_MISS_BIT_KHR),
  callable: withoutInterface(vk.SHADER_STAGE_CALLABLE_BIT_KHR),
  task: withoutInterface(vk.SHADER_STAGE_TASK_BIT_EXT),
  mesh: { bit: vk.SHADER_STAGE_MESH_BIT_EXT, components: (limits) => [0, limits.maxFragmentInputComponents] },
};
