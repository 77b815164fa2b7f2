// What package.json's scripts do; docs/setup.md describes each. A command may return its exit status.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { locateRuntime } from '../lib/runtime/index.js';
import { build, generateBindings } from './build/index.js';
import { printRecipe } from './build/recipe.js';
import { whenStale } from './build/step.js';
import { lint } from './lint.js';
import { prebuild, prepare } from './package/prepare.js';
import { mustRun, ROOT, run, TYPESCRIPT_ARGS, USER_DIRECTORY } from './project.js';
import { script, test } from './test.js';

/** Throws if there is any other argument. */
function hasFlag(args: string[], name: string): boolean {
  return name in parseArgs({ args, options: { [name]: { type: 'boolean' } } }).values;
}

/** Builds, makes sure of a driver, and runs one of the project's programs as if the user had typed it. */
async function launch(program: string, args: string[], nodeArgs: string[] = []): Promise<number> {
  await build();
  // A failed set-up has said why, and the program may need no device.
  const setUp = [process.execPath, 'dist/cli/main.js', 'setup'];
  if (!locateRuntime().softwareManifest) await run(setUp, { stdio: ['ignore', 'ignore', 'inherit'] });
  const node = [process.execPath, ...nodeArgs, ...TYPESCRIPT_ARGS];
  return run([...node, join(ROOT, program), ...args], { cwd: USER_DIRECTORY });
}

export const COMMANDS: Record<string, (args: string[]) => Promise<number | void>> = {
  ...{ test, script, prebuild, prepare },
  start: (args) => launch('examples/start.ts', args),
  build: (args) => build(hasFlag(args, 'sanitize')),
  lint: (args) => lint(hasFlag(args, 'fix')),
  recipe: async ([part]) => printRecipe(await generateBindings(), part),
  async bench(args) {
    // The peers are installed apart, so that they are no dependencies of the package.
    const peers = { name: 'peers', inputs: ['bench/packages/package.json'], outputs: ['bench/packages/node_modules'] };
    const options = ['--prefix', 'bench/packages', '--no-package-lock', '--ignore-scripts'];
    await whenStale(peers, () => mustRun(['npm', 'install', ...options]));
    return launch('bench/run.ts', args, ['--expose-gc']);
  },
};
