import { withLock } from '../../lib/base/files.js';
import { buildAddon } from './addon.js';
import { buildBundle } from './bundle.js';
import { buildDeclarations } from './declarations.js';
import { generateBindings } from './recipe.js';

/** Brings the generated bindings, the addon and dist/ up to date. */
export async function build(sanitize = false): Promise<void> {
  if (process.env.SCORIA_SKIP_BUILD) return;
  await withLock('node_modules/.cache/scoria-build', async () => {
    await buildAddon(await generateBindings(), sanitize);
    await Promise.all([buildBundle(), buildDeclarations()]);
  });
}
