// Runs mocha, or one script, on each tier that `--tier=<names>` chooses.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { extname, join, relative, resolve } from 'node:path';
import { build } from './build/index.js';
import { listFiles, ROOT, run, TYPESCRIPT_ARGS, USER_DIRECTORY } from './project.js';
import type { Launch } from './tiers/drm-shim.js';
import { prepareTier, TIERS, tiersNamed } from './tiers/tiers.js';

type Options = { tiers: string[]; sanitize: boolean; rest: string[] };
type Counts = Record<'passes' | 'failures' | 'pending', number>;

/** Takes `--tier=<names>` and `--sanitize` out of the arguments, and builds. */
async function setUp(args: string[], defaults: string[]): Promise<Options> {
  const names = args.flatMap((arg) => /^--tier=(.*)/.exec(arg)?.[1].split(',') ?? []);
  const tiers = names.length > 0 ? names.flatMap(tiersNamed) : defaults;
  const sanitize = args.includes('--sanitize');
  await build(sanitize);
  return { tiers, sanitize, rest: args.filter((arg) => !/^--(tier=|sanitize$)/.test(arg)) };
}

export async function script(args: string[]): Promise<number> {
  const { tiers, sanitize, rest } = await setUp(args, ['software']);
  const launch = await prepareTier(tiers[0], sanitize);
  if (typeof launch === 'string') throw new Error(`This tier cannot run: ${launch}.`);
  const loader = rest.some((arg) => /\.m?ts$/.test(arg)) ? TYPESCRIPT_ARGS : [];
  return run([...launch.node, ...loader, ...rest], { cwd: USER_DIRECTORY, env: launch.env });
}

async function runMocha({ node, env }: Launch, args: string[]): Promise<Counts> {
  const file = join(tmpdir(), `scoria-counts-${crypto.randomUUID()}.json`);
  const mocha = ['node_modules/mocha/bin/mocha.js', '--require', './test/support/counts.js'];
  const status = await run([...node, ...mocha, ...args], { env: { ...env, SCORIA_TEST_COUNTS: file } });
  // A crash writes no counts, and is a failure all the same.
  const counts = JSON.parse(existsSync(file) ? readFileSync(file, 'utf8') : '{"passes":0,"pending":0}') as Counts;
  rmSync(file, { force: true });
  return { ...counts, failures: counts.failures || Math.sign(status) };
}

function describeCounts(...all: Counts[]): string {
  const sum = (key: keyof Counts): number => all.reduce((total, counts) => total + counts[key], 0);
  return `${sum('passes')} passed, ${sum('failures')} failed${sum('pending') > 0 ? `, ${sum('pending')} skipped` : ''}`;
}

/** Mocha's arguments for one tier, with each folder as the tier's files in it; none if that leaves no file. */
function argumentsFor(given: string[], files: RegExp): string[] {
  const namesTests = (arg: string): boolean => /(^|[/\\])test([/\\]|$)|\.[cm]?js$/.test(arg);
  const isFolder = (arg: string): boolean => namesTests(arg) && extname(arg) === '' && existsSync(arg);
  const args = (given.some(namesTests) ? given : [...given, 'test'])
    .flatMap((arg) => (isFolder(arg) ? listFiles(relative(ROOT, resolve(arg)), files) : arg))
    .filter((arg) => files.test(arg) || !Object.values(TIERS).some((other) => other.files.test(arg)));
  return args.some(namesTests) ? args : [];
}

export async function test(given: string[]): Promise<number> {
  const { tiers, sanitize, rest } = await setUp(given, ['software', 'hardware']);
  const results: Counts[] = [];
  const summary: string[] = [];
  for (const [name, { title, files, jobs }] of Object.entries(TIERS)) {
    const args = argumentsFor(rest, files);
    const unchosen = args.length === 0 ? 'none of the files is for it' : `run it with --tier=${name}`;
    const launch = args.length > 0 && tiers.includes(name) ? await prepareTier(name, sanitize) : unchosen;
    if (typeof launch === 'string') {
      summary.push(`${name.padEnd(12)}skipped: ${launch}`);
      continue;
    }
    console.log(`\nTier ${name}: ${title}`);
    const counts = await runMocha(launch, [...(jobs ? ['--parallel', `--jobs=${jobs}`] : []), ...args]);
    results.push(counts);
    summary.push(`${name.padEnd(12)}(${describeCounts(counts)})`);
  }
  console.log(`${summary.join('\n')}\n\n${describeCounts(...results)}`);
  return results.some(({ failures }) => failures > 0) || results.every(({ passes }) => passes === 0) ? 1 : 0;
}
