import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';

/** Wine starts a process slowly. */
const LIMIT_MILLISECONDS = process.platform === 'win32' ? 100_000 : 25_000;

/** Runs Node as this process was run, and kills it at the time limit. An undefined variable in `env` is removed. */
export function runNode(args, { env, cwd, timeout = LIMIT_MILLISECONDS } = {}) {
  const options = { env: { ...process.env, ...env }, cwd, timeout, killSignal: 'SIGKILL' };
  return new Promise((resolve) => {
    const child = execFile(process.execPath, [...process.execArgv, ...args], options, (_, stdout, stderr) => {
      resolve({ status: child.exitCode, signal: child.signalCode, timedOut: child.killed, stdout, stderr });
    });
  });
}

export function assertExit({ status, signal, timedOut, stdout, stderr }, expected = 0) {
  const ending = timedOut ? 'ran past its time limit' : `ended with ${signal ?? `status ${status}`}`;
  assert.equal(status, expected, `the child ${ending}\n${stdout}${stderr}`);
}
