import { ExecutionModel } from '../binding/generated/spirv.js';
import type { ShaderStage } from './types.js';

/** In the order of glslang's `EShLanguage`. */
export const EXECUTION_MODELS: Readonly<Record<ShaderStage, number>> = {
  vertex: ExecutionModel.Vertex,
  tessellationControl: ExecutionModel.TessellationControl,
  tessellationEvaluation: ExecutionModel.TessellationEvaluation,
  geometry: ExecutionModel.Geometry,
  fragment: ExecutionModel.Fragment,
  compute: ExecutionModel.GLCompute,
  rayGeneration: ExecutionModel.RayGenerationKHR,
  intersection: ExecutionModel.IntersectionKHR,
  anyHit: ExecutionModel.AnyHitKHR,
  closestHit: ExecutionModel.ClosestHitKHR,
  miss: ExecutionModel.MissKHR,
  callable: ExecutionModel.CallableKHR,
  task: ExecutionModel.TaskEXT,
  mesh: ExecutionModel.MeshEXT,
};

export const SHADER_STAGES = Object.keys(EXECUTION_MODELS) as readonly ShaderStage[];
