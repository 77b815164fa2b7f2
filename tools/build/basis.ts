// Binomial publishes its Basis Universal transcoder on no registry. loaders.gl carries it unmodified, among 30 MB that
// scoria's users need not install, so the build copies it into dist/.
import { cp } from 'node:fs/promises';

const FILES = {
  'basis_transcoder.js': 'transcoder.cjs',
  'basis_transcoder.wasm': 'basis_transcoder.wasm',
  'BASIS-LICENSE': 'LICENSE',
  'BASIS-NOTICE': 'NOTICE',
};

export async function copyBasisTranscoder(): Promise<void> {
  const [from, to] = ['node_modules/@loaders.gl/textures/dist/libs', 'dist/textures/basis'];
  for (const [source, name] of Object.entries(FILES)) await cp(`${from}/${source}`, `${to}/${name}`);
}
