// The folder of failures, which any number of processes share. Each failure has its own pictures and a section of one
// page. A new section is appended, so that adding one costs the same however many there are.
import { createHash } from 'node:crypto';
import { constants, existsSync } from 'node:fs';
import { type FileHandle, mkdir, open, rm, writeFile } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import pLimit from 'p-limit';
import { withLock } from '../base/files.js';
import { encodePng } from './png.js';
import {
  failuresInHead,
  PICTURES,
  renderHead,
  renderSection,
  type Section,
  SECTION_END,
  sectionStart,
} from './report-page.js';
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
const HEAD_BYTES = renderHead(0).length;

// Within a process, waiting here is quicker than polling the lock.
const oneAtATime = pLimit(1);

/** Names an entry's files and its section. */
function idOf({ path, test }: Entry): string {
  const hash = createHash('sha256').update(`${path}\0${test}`).digest('hex').slice(0, 10);
  return `${basename(path, '.png').replace(/\W+/g, '-').slice(0, 60)}-${hash}`;
}

function picturePath(entry: Entry, kind: (typeof PICTURES)[number]): string {
  return join(entry.folder, `${idOf(entry)}.${kind}.png`);
}

/** Resolves to whether the page had that section. */
async function removeSection(page: FileHandle, id: string): Promise<boolean> {
  const html = await page.readFile();
  const start = html.indexOf(sectionStart(id));
  if (start < 0) return false;
  const rest = html.subarray(html.indexOf(SECTION_END, start) + SECTION_END.length);
  await page.write(rest, 0, rest.length, start);
  await page.truncate(start + rest.length);
  return true;
}

/** Replaces an entry's pictures and its section. Given neither, it takes the entry out of the report. */
async function update(entry: Entry, pictures: readonly (Buffer | undefined)[], section?: Section): Promise<void> {
  const mayBeListed = existsSync(picturePath(entry, 'actual'));
  for (const [i, kind] of PICTURES.entries()) {
    const [path, bytes] = [picturePath(entry, kind), pictures.at(i)];
    await (bytes ? writeFile(path, bytes) : rm(path, { force: true }));
  }
  const page = await open(join(entry.folder, PAGE), constants.O_RDWR | constants.O_CREAT);
  try {
    const { buffer: head } = await page.read(Buffer.alloc(HEAD_BYTES), 0, HEAD_BYTES, 0);
    let failures = failuresInHead(head.toString()) ?? 0;
    if (failures === 0) await page.truncate(HEAD_BYTES);
    else if (mayBeListed && (await removeSection(page, idOf(entry)))) failures--;
    if (section) await page.write(renderSection(section), (await page.stat()).size);
    await page.write(renderHead(failures + (section ? 1 : 0)), 0);
  } finally {
    await page.close();
  }
}

function inTurn({ folder }: Entry, work: () => Promise<void>): Promise<void> {
  return oneAtATime(() => withLock(join(folder, PAGE), work));
}

/** Resolves to the lines that tell where the files are. */
export async function recordFailure(entry: Entry, failure: Failure): Promise<string> {
  const { folder, path, test, adapter } = entry;
  if (await mkdir(folder, { recursive: true })) await writeFile(join(folder, '.gitignore'), '*\n');
  const encoded = await Promise.all(PICTURES.map(async (kind) => failure[kind] && encodePng(failure[kind])));
  const kinds = PICTURES.filter((kind) => failure[kind]);
  const pictures: Section['pictures'] = Object.fromEntries(
    kinds.map((kind) => [kind, basename(picturePath(entry, kind))]),
  );
  const [id, time, golden] = [idOf(entry), new Date().toISOString(), relative('.', path)];
  await inTurn(entry, () =>
    update(entry, encoded, { id, test, adapter, time, golden, problem: failure.problem, pictures }),
  );
  const files = Object.entries({ actual: pictures.actual, difference: pictures.difference, report: PAGE });
  return files.flatMap(([kind, name]) => (name ? `  ${kind}: ${join(folder, name)}` : [])).join('\n');
}

/** Takes an earlier run's failure out of the report. */
export async function clearFailure(entry: Entry): Promise<void> {
  if (existsSync(picturePath(entry, 'actual'))) await inTurn(entry, () => update(entry, []));
}
