import { createRequire } from 'node:module';
import { listFiles, mustRun } from '../project.js';
import { whenStale } from './step.js';

/** Writes dist/'s .d.ts files. It checks no types, and emits only for what has changed. */
export function buildDeclarations(): Promise<void> {
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  const inputs = [...listFiles('lib', /\.ts$/), 'tsconfig.types.json'];
  const incremental = ['--incremental', '--tsBuildInfoFile', 'dist/.tsbuildinfo'];
  return whenStale({ name: 'declarations', inputs, outputs: ['dist/index.d.ts'] }, () =>
    mustRun([process.execPath, tsc, '--project', 'tsconfig.types.json', ...incremental]),
  );
}
