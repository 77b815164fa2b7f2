// Reads a shader's file without compiling it, so that `scoria types` can choose its stage and embed its text.
import { readSourceTree } from './files.js';
import { blaming } from './finish.js';
import { readContent } from './load.js';
import { readRequest } from './request.js';
import { wordsOf } from './spirv/binary.js';
import { SpirvModule } from './spirv/module.js';
import { EXECUTION_MODELS, SHADER_STAGES } from './stages.js';
import type { ShaderOptions, ShaderStage } from './types.js';

export interface ShaderFile {
  /** The stages of its entry points; none for GLSL. */
  readonly stages: readonly ShaderStage[];
  /** The absolute paths of what it includes, at any depth. */
  readonly includes: readonly string[];
  /** Text for GLSL, and bytes for SPIR-V. */
  readonly content: string | Buffer;
}

export async function inspectFile(file: string, options: ShaderOptions): Promise<ShaderFile> {
  const request = readRequest(options, 'compute', 'shader');
  const content = await readContent(file, request);
  if (typeof content === 'string') {
    const { names } = await readSourceTree(content, file, file, request);
    return { stages: [], includes: Object.values(names).slice(1), content };
  }
  const { entryPoints } = await blaming(file, () => new SpirvModule(wordsOf(content)));
  const wanted = entryPoints.filter(({ name }) => name === (options.entryPoint ?? name));
  const stages = SHADER_STAGES.filter((stage) => wanted.some(({ model }) => model === EXECUTION_MODELS[stage]));
  return { stages, includes: [], content };
}
