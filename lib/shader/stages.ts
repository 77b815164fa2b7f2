import { ExecutionModel } from '../binding/generated/spirv.js';
import type { ShaderStage } from './types.js';

export const EXECUTION_MODELS: Readonly<Record<ShaderStage, number>> = {
  vertex: ExecutionModel.Vertex,
  tessellationControl: ExecutionModel.TessellationControl,
  tessellationEvaluation: ExecutionModel.TessellationEvaluation,
  geometry: ExecutionModel.Geometry,
  fragment: ExecutionModel.Fragment,
  compute: ExecutionModel.GLCompute,
};
