import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { ROOT } from '../project.js';

interface Step {
  name: string;
  inputs: string[];
  /** Anything else that the result depends on. */
  settings?: unknown;
  outputs: string[];
}

/** Runs `work` unless it has already succeeded on the same inputs and its outputs are still there. */
export async function whenStale({ name, inputs, settings, outputs }: Step, work: () => Promise<void>): Promise<void> {
  if (process.env.SCORIA_SKIP_BUILD) return;
  const stamp = join(ROOT, 'build/stamps', name);
  const state = JSON.stringify([settings, inputs.map((file) => [file, statSync(resolve(ROOT, file)).mtimeMs])]);
  const built = [stamp, ...outputs].every((file) => existsSync(resolve(ROOT, file)));
  if (built && readFileSync(stamp, 'utf8') === state) return;
  rmSync(stamp, { force: true });
  await work();
  mkdirSync(dirname(stamp), { recursive: true });
  writeFileSync(stamp, state);
}
