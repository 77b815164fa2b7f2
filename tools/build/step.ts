import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';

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
  const stamp = `build/stamps/${name}`;
  const state = JSON.stringify([settings, inputs.map((file) => [file, statSync(file).mtimeMs])]);
  const built = [stamp, ...outputs].every((file) => existsSync(file));
  if (built && readFileSync(stamp, 'utf8') === state) return;
  rmSync(stamp, { force: true });
  await work();
  mkdirSync('build/stamps', { recursive: true });
  writeFileSync(stamp, state);
}
