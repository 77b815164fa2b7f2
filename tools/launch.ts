import { join } from 'node:path';
import { fetchByAnyRoute } from '../lib/runtime/fetch/routes.js';
import { SOFTWARE_DRIVER } from '../lib/runtime/fetch/vulkan.js';
import { build } from './build/index.js';
import { ROOT, run, TYPESCRIPT_ARGS, USER_DIRECTORY } from './project.js';

/** Builds, makes sure of a driver, and runs one of the project's programs as if the user had typed it. */
export async function launch(program: string, nodeArgs: string[] = []): Promise<number> {
  await build();
  await fetchByAnyRoute(SOFTWARE_DRIVER);
  const command = [process.execPath, ...nodeArgs, ...TYPESCRIPT_ARGS, join(ROOT, program), ...process.argv.slice(2)];
  return run(command, { cwd: USER_DIRECTORY });
}
