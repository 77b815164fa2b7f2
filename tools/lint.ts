// ESLint, Prettier, clang-format and clang-tidy.
import { join } from 'node:path';
import { condaEntry, findConda } from '../lib/runtime/fetch/conda.js';
import { generateBindings } from './build/index.js';
import { describeAddon } from './build/recipe.js';
import { listFiles, npmProgram, run } from './project.js';

async function lintScripts(fix: boolean): Promise<number> {
  const status = await run([npmProgram('eslint'), '--max-warnings=0', ...(fix ? ['--fix'] : [])]);
  return (await run([npmProgram('prettier'), '--log-level=warn', fix ? '--write' : '--check', '.'])) || status;
}

async function lintCpp(fix: boolean): Promise<number> {
  // Pinned where possible, since each release formats and warns a little differently.
  const clang = findConda() && (await condaEntry('clang-22.1.0', ['clang-tools=22.1.0', 'clang-22=22.1.0']));
  const [format, tidy] = ['clang-format', 'clang-tidy'].map((name) => (clang ? join(clang, 'bin', name) : name));
  const files = ['native', 'bench/peers'].flatMap((folder) => listFiles(folder, /(?<!generated\/.*)\.(cpp|h)$/));
  const status = await run([format, ...(fix ? ['-i'] : ['--dry-run', '--Werror']), ...files]);
  const { includes, compile } = describeAddon(await generateBindings());
  const flags = ['-Inative', ...includes.flatMap((folder) => ['-isystem', folder]), ...compile];
  return (await run([tidy, '--quiet', ...listFiles('native', /^native\/[^/]+\.cpp$/), '--', ...flags])) || status;
}

export async function lint(fix: boolean): Promise<number> {
  return Math.max(...(await Promise.all([lintScripts(fix), lintCpp(fix)])));
}
