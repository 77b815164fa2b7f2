// npm test [-- --tier=<names> --sanitize <files, folders or mocha's arguments>]
import { statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { listFiles, main, npmProgram, ROOT, run } from './project.js';
import { setUpForTiers } from './tiers/set-up.js';
import { prepareTier, TIERS, type Launch } from './tiers/tiers.js';

const DEFAULT_TIERS = ['software', 'hardware'];

interface Counts {
  passed: number;
  failed: number;
  skipped: number;
}

async function runMocha({ node, env }: Launch, args: string[]): Promise<Counts> {
  let output = '';
  const colour = process.stdout.isTTY ? ['--color'] : [];
  const onOutput = (text: string): string => (output += text);
  const status = await run([...node, npmProgram('mocha'), ...colour, ...args], { env, onOutput });
  const count = (word: string): number =>
    Number([...stripVTControlCharacters(output).matchAll(new RegExp(`^ {2}(\\d+) ${word}`, 'gm'))].at(-1)?.[1] ?? 0);
  // A crash reports no counts, and is a failure all the same.
  return { passed: count('passing'), failed: count('failing') || Math.sign(status), skipped: count('pending') };
}

function describeCounts({ passed, failed, skipped }: Counts): string {
  return `${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`;
}

function namesTests(arg: string): boolean {
  return /(^|\/)test(\/|$)|\.[cm]?js$/.test(arg);
}

function isFolder(arg: string): boolean {
  return namesTests(arg) && statSync(resolve(ROOT, arg), { throwIfNoEntry: false })?.isDirectory() === true;
}

/** Whether an argument names a file that only other tiers can run. */
function isForOtherTiers(arg: string, files: RegExp): boolean {
  return !files.test(arg) && Object.values(TIERS).some((tier) => tier.files.test(arg));
}

/** Mocha's arguments for one tier, with each folder as the tier's files in it; undefined if that leaves no file. */
function argumentsFor(given: readonly string[], files: RegExp): string[] | undefined {
  const args = (given.some(namesTests) ? given : [...given, 'test'])
    .flatMap((arg) => (isFolder(arg) ? listFiles(relative(ROOT, resolve(ROOT, arg)), files) : arg))
    .filter((arg) => !isForOtherTiers(arg, files));
  return args.some(namesTests) ? args : undefined;
}

main(async () => {
  const { tiers, sanitize, rest } = await setUpForTiers();
  const chosen = tiers.length > 0 ? tiers : DEFAULT_TIERS;
  const total: Counts = { passed: 0, failed: 0, skipped: 0 };
  const summary: string[] = [];
  for (const [name, { title, files }] of Object.entries(TIERS)) {
    const skip = (reason: string): number => summary.push(`${name.padEnd(12)}skipped: ${reason}`);
    const args = argumentsFor(rest, files);
    if (!args) {
      skip('none of the files is for it');
      continue;
    }
    const launch = chosen.includes(name) ? await prepareTier(name, sanitize) : `run it with --tier=${name}`;
    if (typeof launch === 'string') {
      skip(launch);
      continue;
    }
    console.log(`\nTier ${name}: ${title}`);
    const counts = await runMocha(launch, args);
    for (const key of ['passed', 'failed', 'skipped'] as const) total[key] += counts[key];
    summary.push(`${name.padEnd(12)}(${describeCounts(counts)})`);
  }
  console.log(`${summary.join('\n')}\n\n${describeCounts(total)}`);
  return total.failed > 0 || total.passed === 0 ? 1 : 0;
});
