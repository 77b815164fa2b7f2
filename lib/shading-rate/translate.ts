import type { GraphicsDraft } from '../core/index.js';
import { lacksBuiltIns, type Source } from './built-ins.js';

/** Gives a shader the built-ins that the driver lacks. Most shaders use none, and never load the code that does it. */
export async function translateBuiltIns(draft: GraphicsDraft, source: Source): Promise<void> {
  if (lacksBuiltIns(draft, source)) await (await import('./rewrite/adapt.js')).adaptFragment(draft, source);
}

/** Takes gl_PrimitiveShadingRateEXT out of the stages before the rasterizer; with `keepsLast`, out of all but the last. */
export async function dropPrimitiveRates({ shaders }: GraphicsDraft, keepsLast = false): Promise<void> {
  const stages = shaders.filter(({ stage }) => stage !== 'fragment').slice(0, keepsLast ? -1 : undefined);
  for (const [i, shader] of stages.entries()) {
    // A mesh shader's is a member of a block, so it stays, and the device needs the feature.
    if (shader.stage !== 'mesh' && shader.reflection.capabilities.flat().includes('FragmentShadingRateKHR'))
      shaders[i] = await (await import('./rewrite/primitive-rate.js')).withoutPrimitiveRate(shader);
  }
}
