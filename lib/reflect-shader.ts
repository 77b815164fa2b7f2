import { checkOneOf } from './base/check.js';
import { withCallerStack } from './base/errors.js';
import type { PipelineReflection } from './core/pipeline/reflection.js';
import type { ShaderInput, ShaderStage } from './shader/index.js';

/**
 * Compiles one shader and says what it declares, as `pipeline.reflection` does. It needs no device.
 * @example const { inputs } = await reflectShader(new URL('mesh.vert', import.meta.url), 'vertex');
 */
export function reflectShader(shader: ShaderInput, stage: ShaderStage): Promise<PipelineReflection> {
  return withCallerStack(async () => {
    // Loaded late, so that importing scoria stays quick.
    const [{ loadShader, SHADER_STAGES }, { describeStages }] = await Promise.all([
      import('./shader/index.js'),
      import('./core/pipeline/reflection.js'),
    ]);
    return describeStages([await loadShader(shader, checkOneOf(stage, 'stage', SHADER_STAGES), 'shader')]);
  });
}
