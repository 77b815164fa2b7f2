import { join } from 'node:path';
import { withLock } from '../../lib/base/files.js';
import { listFiles } from '../project.js';
import { buildAddon } from './addon.js';
import { buildDist } from './dist.js';
import { whenStale } from './step.js';
import { ensureToolchain, findGrammar, type Toolchain } from './toolchain.js';

/** Writes lib/binding/generated/ and native/generated/ from this machine's toolchain, which it returns. */
export async function generateBindings(): Promise<Toolchain> {
  const toolchain = await ensureToolchain();
  const [registry, grammar] = [join(toolchain.vulkan, 'share/vulkan/registry/vk.xml'), findGrammar(toolchain.vulkan)!];
  const inputs = [registry, grammar, ...listFiles('tools/generate'), 'lib/binding/ops.ts'];
  await whenStale({ name: 'generate', inputs, outputs: ['lib/binding/generated', 'native/generated'] }, async () => {
    (await import('../generate/index.js')).generate(registry, grammar);
  });
  return toolchain;
}

/** Brings the generated bindings, the addon and dist/ up to date. */
export async function build(sanitize = false): Promise<void> {
  if (process.env.SCORIA_SKIP_BUILD) return;
  await withLock('node_modules/.cache/scoria-build', async () => {
    await buildAddon(await generateBindings(), sanitize);
    await buildDist();
  });
}
