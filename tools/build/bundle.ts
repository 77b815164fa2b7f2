import { rm } from 'node:fs/promises';
import { listFiles, ROOT } from '../project.js';
import { copyBasisTranscoder } from './basis.js';
import { whenStale } from './step.js';

const PUBLIC_ENTRIES = ['index', 'filters/index', 'textures/index', 'textures/worker', 'testing/index', 'cli/main'];
/** Tests reach these through package.json's `imports`. */
const INNER_ENTRIES = ['binding/index', 'shader/index', 'runtime/index'];

async function bundle(): Promise<void> {
  const { build } = await import('esbuild');
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: [...PUBLIC_ENTRIES, ...INNER_ENTRIES].map((name) => `lib/${name}.ts`),
    outbase: 'lib',
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    packages: 'external',
    loader: { '.glsl': 'text' },
    inject: ['tools/build/share-library.ts'],
    minifySyntax: true,
    sourcemap: true,
    metafile: true,
  });
  await copyBasisTranscoder();
  for (const file of listFiles('dist', /\.js(\.map)?$/)) if (!(file in metafile.outputs)) await rm(file);
}

export function buildBundle(): Promise<void> {
  const inputs = [...listFiles('lib'), ...listFiles('tools/build'), 'tsconfig.json'];
  return whenStale({ name: 'bundle', inputs, outputs: ['dist'] }, bundle);
}
