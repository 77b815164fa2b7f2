import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { listFiles, ROOT } from '../project.js';
import { copyBasisTranscoder } from './basis.js';
import { whenStale } from './step.js';

const PUBLIC_ENTRIES = ['index', 'filters/index', 'textures/index', 'textures/worker', 'testing/index', 'cli/main'];
/** Tests reach these through package.json's `imports`. */
const INNER_ENTRIES = ['binding/index', 'shader/index', 'runtime/index'];

async function bundle(): Promise<void> {
  const { build } = await import('esbuild');
  const { outputFiles } = await build({
    absWorkingDir: ROOT,
    entryPoints: [...PUBLIC_ENTRIES, ...INNER_ENTRIES]
      .map((name) => `lib/${name}.ts`)
      .filter((file) => existsSync(file)),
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
    write: false,
  });
  // Each file is replaced whole, and only after all has compiled, so a failure leaves the last build working.
  for (const { path, contents } of outputFiles) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(`${path}.new`, contents, { mode: contents[0] === '#'.charCodeAt(0) ? 0o755 : 0o644 });
    await rename(`${path}.new`, path);
  }
  await copyBasisTranscoder();
  const current = new Set(outputFiles.map(({ path }) => path));
  for (const file of listFiles('dist', /\.js(\.map)?$/)) {
    if (!current.has(join(ROOT, file))) await rm(join(ROOT, file));
  }
}

export function buildBundle(): Promise<void> {
  const inputs = [...listFiles('lib'), ...listFiles('tools/build'), 'tsconfig.json'];
  return whenStale({ name: 'bundle', inputs, outputs: ['dist'] }, bundle);
}
