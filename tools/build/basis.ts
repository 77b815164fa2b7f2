// Binomial publishes its Basis Universal transcoder on no registry. loaders.gl carries it unmodified, among 30 MB that
// scoria's users need not install, so the build copies it into dist/.
import { copyFile, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { ROOT } from '../project.js';

const FILES = {
  'basis_transcoder.js': 'transcoder.cjs',
  'basis_transcoder.wasm': 'basis_transcoder.wasm',
  'BASIS-LICENSE': 'LICENSE',
  'BASIS-NOTICE': 'NOTICE',
};

export async function copyBasisTranscoder(): Promise<void> {
  const [from, to] = [join(ROOT, 'node_modules/@loaders.gl/textures/dist/libs'), join(ROOT, 'dist/textures/basis')];
  await mkdir(to, { recursive: true });
  for (const [source, name] of Object.entries(FILES)) await copyFile(join(from, source), join(to, name));
}
