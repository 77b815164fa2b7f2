import { join } from 'node:path';
import { fetchSoftwareDriver } from '../lib/runtime/fetch/vulkan.js';
import { build } from './build/index.js';
import { ROOT, run, TYPESCRIPT_ARGS, TYPESCRIPT_ENV, USER_DIRECTORY } from './project.js';

/** Builds, makes sure of a driver, and runs one of the project's programs as if the user had typed it. */
export async function launch(program: string, nodeArgs: string[] = []): Promise<number> {
  await build();
  await fetchSoftwareDriver();
  const command = [process.execPath, ...nodeArgs, ...TYPESCRIPT_ARGS, join(ROOT, program), ...process.argv.slice(2)];
  return run(command, { cwd: USER_DIRECTORY, env: TYPESCRIPT_ENV });
}
