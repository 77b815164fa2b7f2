import { join } from 'node:path';
import { locateRuntime } from '../lib/runtime/index.js';
import { build } from './build/index.js';
import { ROOT, run, TYPESCRIPT_ARGS, USER_DIRECTORY } from './project.js';

/** Builds, makes sure of a driver, and runs one of the project's programs as if the user had typed it. */
export async function launch(program: string, nodeArgs: string[] = []): Promise<number> {
  await build();
  // A failed set-up has said why, and the program may need no device.
  const setUp = [process.execPath, 'dist/cli/main.js', 'setup'];
  if (!locateRuntime().softwareManifest) await run(setUp, { stdio: ['ignore', 'ignore', 'inherit'] });
  const command = [process.execPath, ...nodeArgs, ...TYPESCRIPT_ARGS, join(ROOT, program), ...process.argv.slice(2)];
  return run(command, { cwd: USER_DIRECTORY });
}
