// The folder of failures. Each has its own files, and the page is made from whatever is there, so that any number of
// processes can share the folder with no lock.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import { replaceFile } from '../base/files.js';
import { writePng } from './png.js';
import { PICTURES, renderPage, type Section } from './report-page.js';
import type { Rgba } from './rgba.js';

export interface Failure {
  readonly problem: string;
  readonly actual: Rgba;
  readonly golden?: Rgba;
  readonly difference?: Rgba;
}

/** One test's use of one golden. */
export interface Entry {
  readonly folder: string;
  readonly path: string;
  readonly test?: string;
  readonly adapter?: string;
}

const PAGE = 'report.html';
const RECORD = '.failure.json';

function stemOf({ path, test }: Entry): string {
  const hash = createHash('sha256').update(`${path}\0${test}`).digest('hex').slice(0, 10);
  return `${basename(path, '.png').replace(/\W+/g, '-').slice(0, 60)}-${hash}`;
}

async function readRecords(folder: string): Promise<string> {
  const names = (await readdir(folder)).filter((name) => name.endsWith(RECORD)).sort();
  const records = await Promise.all(names.map((name) => readFile(join(folder, name), 'utf8').catch(() => '')));
  return `[${records.filter(Boolean).join()}]`;
}

/** Another process may change the records meanwhile, so this goes on until the page shows the latest. */
async function writePage(folder: string): Promise<void> {
  for (let shown, records; (records = await readRecords(folder)) !== shown; shown = records) {
    await replaceFile(join(folder, PAGE), renderPage(JSON.parse(records) as Section[]));
  }
}

/** Gives the lines that tell where the files are. */
export async function recordFailure(entry: Entry, failure: Failure): Promise<string> {
  const { folder, path, test, adapter } = entry;
  if (await mkdir(folder, { recursive: true })) await writeFile(join(folder, '.gitignore'), '*\n');
  const stem = stemOf(entry);
  const pictures: Section['pictures'] = {};
  await Promise.all(
    PICTURES.map((kind) => {
      const [picture, name] = [failure[kind], `${stem}.${kind}.png`];
      if (!picture) return rm(join(folder, name), { force: true });
      pictures[kind] = name;
      return writePng(join(folder, name), picture);
    }),
  );
  const time = new Date().toISOString();
  const section: Section = { test, adapter, time, golden: relative('.', path), problem: failure.problem, pictures };
  await replaceFile(join(folder, stem + RECORD), JSON.stringify(section));
  await writePage(folder);
  const files = Object.entries({ actual: pictures.actual, difference: pictures.difference, report: PAGE });
  return files.flatMap(([kind, name]) => (name ? `  ${kind}: ${join(folder, name)}` : [])).join('\n');
}

/** Takes an earlier run's failure out of the report. */
export async function clearFailure(entry: Entry): Promise<void> {
  const stem = join(entry.folder, stemOf(entry));
  if (!existsSync(stem + RECORD)) return;
  for (const ending of [RECORD, ...PICTURES.map((kind) => `.${kind}.png`)]) await rm(stem + ending, { force: true });
  await writePage(entry.folder);
}
