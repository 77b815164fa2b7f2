import { listFiles, mustRun, npmProgram } from '../project.js';
import { whenStale } from './step.js';

/** Writes dist/'s .d.ts files. It checks no types, and emits only for what has changed. */
export function buildDeclarations(): Promise<void> {
  const inputs = [...listFiles('lib', /\.ts$/), 'tsconfig.types.json'];
  const options = ['--project', 'tsconfig.types.json', '--incremental', '--tsBuildInfoFile', 'dist/.tsbuildinfo'];
  const emit = (): Promise<void> => mustRun([npmProgram('tsc'), ...options]);
  return whenStale({ name: 'declarations', inputs, outputs: ['dist/index.d.ts'] }, emit);
}
