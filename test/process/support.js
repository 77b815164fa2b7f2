import { fileURLToPath } from 'node:url';
import { assertExit, runNode } from '../support/child.js';

const MAIN = fileURLToPath(new URL('programs/main.js', import.meta.url));

/** Runs one export of a file in programs/, such as `'exit.disposeNothing'`, in a process of its own. */
export function runProgram(name, { argument = null, ...options } = {}) {
  return runNode([MAIN, name, JSON.stringify(argument)], options);
}

/** What the program returned. It must then exit by itself, with status 0. */
export async function resultOf(name, options) {
  const child = await runProgram(name, options);
  assertExit(child);
  return JSON.parse(child.stdout);
}
