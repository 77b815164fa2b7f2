// npm run lint [-- --fix]: ESLint, Prettier, clang-format and clang-tidy.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { findConda, installConda } from '../lib/runtime/fetch/conda.js';
import { ensureEntry } from '../lib/runtime/fetch/entry.js';
import { findProgram } from '../lib/runtime/fetch/programs.js';
import { describeAddon, generateBindings } from './build/recipe.js';
import { ensureToolchain } from './build/toolchain.js';
import { listFiles, main, npmProgram, run } from './project.js';

/** Pinned where possible, since each release formats and warns a little differently. */
async function findClangTool(name: string): Promise<string> {
  if (findConda()) {
    const packages = ['clang-tools=22.1.0', 'clang-22=22.1.0'];
    const folder = await ensureEntry('clang-22.1.0', (target) => installConda(target, packages));
    return join(folder, 'bin', name);
  }
  const installed = findProgram(name);
  if (!installed) throw new Error(`Put micromamba on PATH, or run \`sudo apt install ${name}\`.`);
  return installed;
}

async function runAll(commands: string[][]): Promise<number> {
  let worst = 0;
  for (const command of commands) worst = Math.max(worst, await run(command));
  return worst;
}

main(async () => {
  const { fix } = parseArgs({ options: { fix: { type: 'boolean' } } }).values;
  const toolchain = await ensureToolchain();
  await generateBindings(toolchain);
  const { includes, compile } = describeAddon(toolchain);
  const flags = ['-Inative', ...includes.flatMap((folder) => ['-isystem', folder]), ...compile];
  const cpp = [...listFiles('native', /^native\/[^/]+\.(cpp|h)$/), ...listFiles('bench', /^bench\/peers\/.*\.cpp$/)];
  const tidied = cpp.filter((file) => /^native.*\.cpp$/.test(file));
  const statuses = await Promise.all([
    runAll([
      [npmProgram('eslint'), '--max-warnings=0', ...(fix ? ['--fix'] : [])],
      [npmProgram('prettier'), '--log-level=warn', fix ? '--write' : '--check', '.'],
    ]),
    runAll([
      [await findClangTool('clang-format'), ...(fix ? ['-i'] : ['--dry-run', '--Werror']), ...cpp],
      [await findClangTool('clang-tidy'), '--quiet', ...tidied, '--', ...flags],
    ]),
  ]);
  return Math.max(...statuses);
});
