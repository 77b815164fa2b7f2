// Runs the contenders, each in its own process and on the same adapter, and gathers their figures.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { locateRuntime } from '#runtime';
import { loadShader } from '#shader';
import type { Adapter } from 'scoria';
import { CUBE } from './frames/scenes.js';
import { BUDGET_MILLISECONDS, type Outcome, quantile, readJsonLines } from './harness.js';
import { SHADERS } from './shaders.js';
import { CHECKS, type Job, type WorkName } from './works.js';

export type ContenderName = 'scoria' | 'Dawn' | 'nvk' | 'C++';
export type Results = (job: Job) => Outcome | undefined;

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
/** Where the C++ peers are built, read their inputs, and leave their outputs. */
const FOLDER = here('../build/bench');

export function writePeerInput(name: string, data: NodeJS.ArrayBufferView): void {
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, name), data);
}

/** The variables that point a peer at the same Vulkan loader and driver as scoria. */
export function peerEnvironment({ type }: Adapter): NodeJS.ProcessEnv {
  const { loaders, softwareManifest } = locateRuntime();
  const folders = [process.env.LD_LIBRARY_PATH ?? [], ...loaders.slice(1).map(dirname)].flat();
  const driver = type === 'software' ? (process.env.VK_DRIVER_FILES ?? softwareManifest) : process.env.VK_DRIVER_FILES;
  return { LD_LIBRARY_PATH: folders.join(':'), VK_DRIVER_FILES: driver, SCORIA_BENCH_FOLDER: FOLDER };
}

async function writeSharedInputs(): Promise<void> {
  for (const [name, source] of Object.entries(SHADERS)) {
    const { code } = await loadShader(source, name.endsWith('vert') ? 'vertex' : 'fragment', name);
    writePeerInput(name, code);
  }
  for (const part of ['vertices', 'indices'] as const) writePeerInput(`cube.${part}`, CUBE[part]);
}

/** Builds `peers/<name>.cpp`, and gives the command that its jobs are added to. */
export async function plainCommand(name: string, adapter: Adapter): Promise<string[]> {
  const [source, program] = [here(`peers/${name}.cpp`), join(FOLDER, name)];
  const command = [program, adapter.name, FOLDER, String(BUDGET_MILLISECONDS)];
  const timeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (timeOf(program) >= Math.max(timeOf(source), timeOf(here('peers/plain.h')))) return command;
  mkdirSync(FOLDER, { recursive: true });
  const { ensureToolchain } = await import('../tools/build/toolchain.js');
  const headers = join((await ensureToolchain()).vulkan, 'include');
  execFileSync('c++', ['-std=c++20', '-O2', '-DVK_NO_PROTOTYPES', `-I${headers}`, source, '-o', program, '-ldl'], {
    stdio: 'inherit',
  });
  return command;
}

/** Runs a C++ peer that draws one frame, and gives its times and its pixels. */
export function timePlainFrame(
  command: readonly string[],
  adapter: Adapter,
  parameters: readonly number[],
): { outcome: Outcome; pixels: Uint8Array } {
  const { values, failure } = readJsonLines<{ outcome: Outcome }>(
    [...command, ...parameters.map(String)],
    peerEnvironment(adapter),
  );
  assert.equal(failure, undefined);
  return { outcome: values[0].outcome, pixels: readFileSync(join(FOLDER, 'frame')) };
}

export async function commandOf(name: ContenderName, adapter: Adapter): Promise<string[]> {
  await writeSharedInputs();
  if (name === 'C++') return plainCommand('plain', adapter);
  return [process.execPath, ...process.execArgv, here('peers/main.ts'), name.toLowerCase(), adapter.name];
}

/** A contender that crashes loses that job, and starts again on the next. */
export async function compete(name: ContenderName, adapter: Adapter, jobs: readonly Job[]): Promise<Results> {
  const command = await commandOf(name, adapter);
  const outcomes = new Map<string, Outcome | undefined>();
  for (let left = [...new Set(jobs.map((job) => job.join(':')))]; left.length > 0;) {
    const { values, failure } = readJsonLines<{ job: string; outcome?: Outcome }>(
      [...command, ...left],
      peerEnvironment(adapter),
    );
    for (const { job, outcome } of values) {
      const [work, size] = job.split(':');
      if (name === 'C++') CHECKS[work as WorkName](readFileSync(join(FOLDER, job)), Number(size));
      outcomes.set(job, outcome);
    }
    left = failure === undefined ? [] : left.filter((job) => !outcomes.has(job));
    if (left.length > 0) outcomes.set(left.shift() as string, `failed: ${failure}`);
  }
  return (job) => outcomes.get(job.join(':'));
}

const CONSTANT_ROUTES: WorkName[] = ['constants', 'rawConstants'];

/** A peer's outcome, by the fastest of its ways to do the work. */
export function bestOf(results: Results, [work, size]: Job): Outcome | undefined {
  const outcomes = (CONSTANT_ROUTES.includes(work) ? CONSTANT_ROUTES : [work]).map((route) => results([route, size]));
  const timed = outcomes.filter((outcome) => typeof outcome === 'object');
  return timed.sort((a, b) => quantile(a, 0.5) - quantile(b, 0.5)).at(0) ?? outcomes[0];
}
