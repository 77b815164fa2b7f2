// Builds dist/: the bundle, by esbuild, and the declarations, by tsc.
import { cp, rm } from 'node:fs/promises';
import { listFiles, mustRun, npmProgram, ROOT } from '../project.js';
import { whenStale } from './step.js';

const PUBLIC_ENTRIES = ['index', 'filters/index', 'textures/index', 'textures/worker', 'testing/index', 'cli/main'];
/** Tests reach these through package.json's `imports`. */
const INNER_ENTRIES = ['binding/index', 'shader/index', 'runtime/index'];

/** No registry has Binomial's transcoder alone. loaders.gl carries it unmodified, among 30 MB that users do not need. */
const BASIS_FOLDER = 'node_modules/@loaders.gl/textures/dist/libs';
const BASIS_FILES = {
  'basis_transcoder.js': 'transcoder.cjs',
  'basis_transcoder.wasm': 'basis_transcoder.wasm',
  'BASIS-LICENSE': 'LICENSE',
  'BASIS-NOTICE': 'NOTICE',
};

async function bundle(): Promise<void> {
  const { build } = await import('esbuild');
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: [...PUBLIC_ENTRIES, ...INNER_ENTRIES].map((name) => `lib/${name}.ts`),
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
  for (const file of listFiles('dist', /\.js(\.map)?$/)) if (!(file in metafile.outputs)) await rm(file);
  for (const [from, to] of Object.entries(BASIS_FILES))
    await cp(`${BASIS_FOLDER}/${from}`, `dist/textures/basis/${to}`);
}

export async function buildDist(): Promise<void> {
  const inputs = [...listFiles('lib'), ...listFiles('tools/build'), 'tsconfig.json', 'tsconfig.types.json'];
  await whenStale({ name: 'dist', inputs, outputs: ['dist/index.js', 'dist/index.d.ts'] }, async () => {
    await Promise.all([bundle(), mustRun([npmProgram('tsc'), '--project', 'tsconfig.types.json'])]);
  });
}
