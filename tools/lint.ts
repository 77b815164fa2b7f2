// ESLint, Prettier, clang-format and clang-tidy.
import { join } from 'node:path';
import { condaEntry, findConda } from '../lib/runtime/fetch/conda.js';
import { describeAddon, generateBindings } from './build/recipe.js';
import { listFiles, npmProgram, run } from './project.js';

export async function lint(fix: boolean): Promise<number> {
  const { includes, compile } = describeAddon(await generateBindings());
  const flags = ['-Inative', ...includes.flatMap((folder) => ['-isystem', folder]), ...compile];
  // Pinned where possible, since each release formats and warns a little differently.
  const clang = findConda() && (await condaEntry('clang-22.1.0', ['clang-tools=22.1.0', 'clang-22=22.1.0']));
  const [format, tidy] = ['clang-format', 'clang-tidy'].map((name) => (clang ? join(clang, 'bin', name) : name));
  const cpp = ['native', 'bench/peers'].flatMap((folder) => listFiles(folder, /(?<!generated\/.*)\.(cpp|h)$/));
  const inTurn = async (first: string[], second: string[]): Promise<number> => (await run(first)) | (await run(second));
  const statuses = await Promise.all([
    inTurn(
      [npmProgram('eslint'), '--max-warnings=0', ...(fix ? ['--fix'] : [])],
      [npmProgram('prettier'), '--log-level=warn', fix ? '--write' : '--check', '.'],
    ),
    inTurn(
      [format, ...(fix ? ['-i'] : ['--dry-run', '--Werror']), ...cpp],
      [tidy, '--quiet', ...listFiles('native', /^native\/[^/]+\.cpp$/), '--', ...flags],
    ),
  ]);
  return Math.max(...statuses);
}
