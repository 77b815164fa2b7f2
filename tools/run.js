// Runs one of commands.ts, first installing the npm packages that a fresh or updated clone lacks. It is JavaScript
// because the TypeScript loader is one of those packages.
import { execSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';

// The tools' relative paths start at the project's root.
process.chdir(dirname(import.meta.dirname));
const [lock, installed] = ['package-lock.json', 'node_modules/.installed-lock'];
const isCurrent = () => existsSync(installed) && readFileSync(installed).equals(readFileSync(lock));
try {
  if (!process.env.SCORIA_SKIP_BUILD && !isCurrent()) {
    // Two commands that start at once take turns.
    const npm = existsSync('/usr/bin/flock') ? 'flock tools/run.js npm' : 'npm';
    const options = '--no-save --ignore-scripts --include=dev --no-global --no-dry-run --no-audit --no-fund';
    execSync(`${npm} install ${options} --loglevel=error`, { stdio: ['ignore', 2, 2] });
    cpSync(lock, installed);
  }
  // Without the type checker's `paths`, so that `scoria` means dist/.
  process.env.TSX_TSCONFIG_PATH = resolve('tsconfig.base.json');
  await import('tsx');
  const { COMMANDS } = await import('./commands.ts');
  const [name, ...args] = process.argv.slice(2);
  if (!Object.hasOwn(COMMANDS, name)) throw new Error(`The commands are ${Object.keys(COMMANDS).join(', ')}.`);
  process.exitCode = await COMMANDS[name](args);
} catch (error) {
  console.error(error instanceof TypeError ? error : error.message);
  process.exitCode = 1;
}
