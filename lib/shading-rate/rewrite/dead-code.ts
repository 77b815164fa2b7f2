// Code that a constant switches off must not make a pipeline emulated, or have it refused.
import { isDeepStrictEqual } from 'node:util';
import { memoize } from '../../base/memoize.js';
import type { PipelineDraft } from '../../core/index.js';
import { finishShader, INLINE, type Shader, SpirvModule } from '../../shader/index.js';
import { factsOf } from './fragment-shader.js';

/** spirv-opt's passes that inline every function, and leave each `discard` as it is. */
export const INLINE_WITH_DISCARDS = INLINE.filter((pass) => pass !== '--wrap-opkill');

/** spirv-opt's passes that remove whatever cannot run, or has no effect. */
export const REMOVE_DEAD_CODE = [
  ...INLINE_WITH_DISCARDS,
  ...['--private-to-local', '--ssa-rewrite', '--ccp', '--eliminate-dead-branches', '--eliminate-dead-code-aggressive'],
];

/** Emulation has room for this many input components on any adapter. */
const FEW_INPUTS = 32;

/** For each thing that can make a pipeline emulated or refused, whether the shader does it. */
function demandsOf(shader: Shader): boolean[] {
  const facts = factsOf(shader);
  const { executionModes, bindings } = shader.reflection;
  return [
    ...[facts.stores, facts.seesLanes, facts.readsMask, facts.writesMask, facts.readsHelper, facts.usesCentroid],
    facts.writesDepthOrStencil,
    facts.interpolatesAt.size > 0,
    facts.discards && executionModes.has('EarlyFragmentTests'),
    facts.usesQuads && bindings.some(({ used, kind }) => used && kind === 'storage-buffer'),
  ];
}

const withoutDeadCode = memoize(async (shader: Shader): Promise<Shader> => {
  const pruned = await finishShader(shader, new SpirvModule(shader.code), REMOVE_DEAD_CODE);
  const [before, after] = [shader, pruned].map((each) => [demandsOf(each), factsOf(each).inputs.length]);
  return isDeepStrictEqual(before, after) ? shader : pruned;
});

/** Replaces the draft's fragment shader, but only where that makes it less demanding. */
export async function dropDeadCode({ shaders }: PipelineDraft): Promise<void> {
  const shader = shaders[shaders.length - 1];
  // Vulkan shades each sample of a shader that so much as mentions gl_SampleID.
  if (shader.stage !== 'fragment' || factsOf(shader).shadesSamples) return;
  const isDemanding = demandsOf(shader).includes(true) || factsOf(shader).inputs.length > FEW_INPUTS;
  if (isDemanding) shaders[shaders.length - 1] = await withoutDeadCode(shader);
}
