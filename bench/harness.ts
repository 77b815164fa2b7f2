// Timing, child processes and tables, for every suite.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { performance } from 'node:perf_hooks';
import type { Device } from 'scoria';

/** A row's figures for one contender: the milliseconds of each run, or why there are none. */
export type Outcome = readonly number[] | string;

export interface Row {
  readonly title: string;
  /** By contender; `scoria` is the one that the others are divided by. */
  readonly outcomes: Readonly<Partial<Record<string, Outcome>>>;
  /** By peer: the lowest acceptable ratio of its time to scoria's. Below 1, scoria may be that much slower. */
  readonly goals?: Readonly<Record<string, number>>;
}

/** The default export of a suite's file. It prints its own tables. */
export interface Suite {
  readonly summary: string;
  run(gpu: Device): Promise<void>;
}

const MIN_RUNS = 7;
const MAX_RUNS = 2000;
/** How long each figure is timed for. Warming up takes half as long again. */
export const BUDGET_MILLISECONDS = Number(process.env.SCORIA_BENCH_MILLISECONDS ?? 400);

/** Checks the result of one run, warms up, and then times runs until the budget is spent. */
export async function measure<T>(
  run: () => Promise<T> | T,
  check: (result: T) => Promise<void> | void,
): Promise<number[]> {
  await check(await run());
  const timeFor = async (budget: number, minRuns: number): Promise<number[]> => {
    const times: number[] = [];
    const end = performance.now() + budget;
    // A very slow contender gets three runs, not seven.
    const wanted = (): number => (performance.now() > end + 5 * budget ? Math.min(minRuns, 3) : minRuns);
    while (times.length < wanted() || (performance.now() < end && times.length < MAX_RUNS)) {
      const start = performance.now();
      await run();
      times.push(performance.now() - start);
    }
    return times;
  };
  await timeFor(BUDGET_MILLISECONDS / 2, 1);
  return timeFor(BUDGET_MILLISECONDS, MIN_RUNS);
}

export function quantile(times: readonly number[], fraction: number): number {
  return times.toSorted((a, b) => a - b)[Math.round((times.length - 1) * fraction)];
}

/** Runs a program that prints one JSON value on each line, and gives those and, if it failed, how. */
export function readJsonLines<T>(
  command: readonly string[],
  env: NodeJS.ProcessEnv = {},
): { values: T[]; failure?: string } {
  const [program, ...args] = command;
  const options = { env: { ...process.env, ...env }, encoding: 'utf8', maxBuffer: 1 << 28, timeout: 600_000 } as const;
  const { stdout, stderr, status, signal, error } = spawnSync(program, args, options);
  if (error) return { values: [], failure: error.message };
  const values = stdout.split('\n').flatMap((line) => (line.startsWith('{') ? [JSON.parse(line) as T] : []));
  return {
    values,
    failure: status === 0 ? undefined : (signal ?? /\w*(Error|failed).*/.exec(stderr)?.[0] ?? `status ${status}`),
  };
}

/** Runs `use` on a temporary folder, and removes it. */
export function withFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'scoria-bench-'));
  return use(folder).finally(() => rmSync(folder, { recursive: true }));
}

/** How many times as long the peer took. */
export function ratioTo({ outcomes }: Row, peer: string): number | undefined {
  const [theirs, ours] = [outcomes[peer], outcomes.scoria];
  return typeof theirs === 'object' && typeof ours === 'object'
    ? quantile(theirs, 0.5) / quantile(ours, 0.5)
    : undefined;
}

export function threeDigits(value: number): string {
  return String(Number(value.toPrecision(3)));
}

function cell(row: Row, contender: string): string {
  const outcome = row.outcomes[contender];
  if (typeof outcome !== 'object') return outcome ?? '';
  const median = quantile(outcome, 0.5);
  const spread = (quantile(outcome, 0.75) - quantile(outcome, 0.25)) / 2 / median;
  const time = `${threeDigits(median)} ±${Math.round(spread * 100)}%`;
  const ratio = ratioTo(row, contender);
  if (contender === 'scoria' || ratio === undefined) return time;
  const goal = row.goals?.[contender];
  return `${time}, **${threeDigits(ratio)}x**${goal ? ` (goal ${threeDigits(goal)}x${ratio < goal ? ', missed' : ''})` : ''}`;
}

/** Markdown: median milliseconds, half the interquartile range, and each peer's time over scoria's. */
export function printTable(title: string, rows: readonly Row[]): void {
  const contenders = [...new Set(['scoria', ...rows.flatMap(({ outcomes }) => Object.keys(outcomes))])];
  const cells = rows.map((row) => [row.title, ...contenders.map((name) => cell(row, name))]);
  printCells(title, ['Work', ...contenders.map((name) => `${name}, ms`)], cells);
}

export function printCells(title: string, head: readonly string[], rows: readonly (readonly string[])[]): void {
  const lines = [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  console.log(`\n### ${title}\n\n${lines.join('\n')}`);
}

/** What a job took in a process of its own: milliseconds, and peak memory in MiB. */
export type Cost = Record<'time' | 'memory', number>;

/** A job at one size, and at ten times that size. */
export type Growth = [title: string, small: Cost, large: Cost];

export function printGrowth(jobs: readonly Growth[]): void {
  const growth = (from: number, to: number): string =>
    `${threeDigits(from)} to ${threeDigits(to)}, **${threeDigits(to / from)}x**`;
  const rows = jobs.map(([title, small, large]) => [
    title,
    growth(small.time, large.time),
    growth(small.memory, large.memory),
  ]);
  printCells('Ten times the work', ['Work', 'Time, ms', "The process's peak memory, MiB"], rows);
}
