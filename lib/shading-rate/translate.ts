// The two rewrites that any pipeline may need, with a shading rate or without. Each loads its code only if it has work.
import type { GraphicsDraft } from '../core/index.js';
import { lacksBuiltIns, type SizeSource } from './built-ins.js';

/** Gives a shader the built-ins that the driver lacks. */
export async function translateBuiltIns(draft: GraphicsDraft, source: SizeSource): Promise<void> {
  if (lacksBuiltIns(draft, source)) await (await import('./rewrite/adapt.js')).adaptFragment(draft, source);
}

/** Takes gl_PrimitiveShadingRateEXT out of the stages before the rasterizer; with `keepsLast`, out of all but the last. */
export async function dropPrimitiveRates({ shaders }: GraphicsDraft, keepsLast = false): Promise<void> {
  const stages = shaders.filter(({ stage }) => stage !== 'fragment').slice(0, keepsLast ? -1 : undefined);
  for (const [i, shader] of stages.entries()) {
    // In a mesh shader it is a member of a block, and cannot be taken out; `checkMeshRate` demands the feature instead.
    if (shader.stage !== 'mesh' && shader.reflection.capabilities.flat().includes('FragmentShadingRateKHR'))
      shaders[i] = await (await import('./rewrite/primitive-rate.js')).withoutPrimitiveRate(shader);
  }
}
