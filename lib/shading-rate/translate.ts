import type { GraphicsDraft } from '../core/index.js';
import { lacksBuiltIns, type Source } from './built-ins.js';

/** Gives a shader the built-ins that the driver lacks. Most shaders use none, and never load the code that does it. */
export async function translateBuiltIns(draft: GraphicsDraft, source: Source): Promise<void> {
  if (lacksBuiltIns(draft, source)) await (await import('./rewrite/adapt.js')).adaptFragment(draft, source);
}
