// What every tool shares: the project's files and running other programs.
import type { SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { constants } from 'node:os';
import { dirname, join, sep } from 'node:path';
import spawn from 'cross-spawn';

export const ROOT = dirname(import.meta.dirname);

/** Where the user typed the npm command. */
export const USER_DIRECTORY = process.env.INIT_CWD ?? ROOT;

/** Node's arguments for running TypeScript from any folder. */
export const TYPESCRIPT_ARGS = ['--import', import.meta.resolve('tsx')];

/** The matching files under a folder of the project, sorted, as paths from the project's root with forward slashes. */
export function listFiles(folder: string, pattern = /\.\w+$/): string[] {
  if (!existsSync(join(ROOT, folder))) return [];
  const names = readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' });
  const paths = names.map((name) => join(folder, name).replaceAll(sep, '/'));
  return paths.filter((path) => pattern.test(path)).sort();
}

export function npmProgram(name: string): string {
  return join(ROOT, 'node_modules/.bin', name);
}

/** Runs a command on this terminal and returns its status, as a shell would. `env` adds to the environment. */
export async function run([program, ...args]: string[], { env, ...options }: SpawnOptions = {}): Promise<number> {
  const child = spawn(program, args, { cwd: ROOT, stdio: 'inherit', ...options, env: { ...process.env, ...env } });
  const forward = (signal: NodeJS.Signals): boolean => child.kill(signal);
  process.on('SIGTERM', forward);
  const [status, signal] = (await once(child, 'close')) as [number | null, NodeJS.Signals];
  process.off('SIGTERM', forward);
  if (status === null) console.error(`${program} ended with ${signal}`);
  return status ?? 128 + constants.signals[signal];
}

/** Runs a step whose output is progress, and so goes to the standard error. */
export async function mustRun(command: string[], options?: SpawnOptions): Promise<void> {
  const status = await run(command, { stdio: ['ignore', 2, 2], ...options });
  if (status !== 0) throw new Error(`\`${command.join(' ')}\` failed with status ${status}.`);
}
