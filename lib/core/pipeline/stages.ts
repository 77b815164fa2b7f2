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
  compute: { bit: vk.SHADER_STAGE_COMPUTE_BIT, components: () => [0, 0] },
};
