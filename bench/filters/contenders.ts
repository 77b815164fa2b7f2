// Times each contender on a list of work.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Device } from 'scoria';
import { type Filter, filter } from 'scoria/filters';
import type { Sharp } from 'sharp';
import { BUDGET_MILLISECONDS, measure, type Outcome, readJsonLines, type Row, withFolder } from '../harness.js';
import { sharp } from '../sharp.js';
import { checkPixels, checkReds, type Operation, probes, type Work } from './work.js';

type Outcomes = Record<string, Outcome>;

/** One line of peers.py's output. */
interface PythonResult {
  readonly index: number;
  readonly peer: string;
  readonly times?: number[];
  readonly reds?: number[];
  readonly missing?: string;
}

export function inScoria<Result>(start: Filter<Result>, operation: Operation): Filter<Result> {
  if (operation.name === 'blur') return start.blur({ sigma: operation.sigma });
  if (operation.name === 'convolve')
    return start.convolve({ width: operation.side, height: operation.side, weights: operation.weights });
  return start.resize({ width: operation.width, height: operation.height, kernel: operation.kernel });
}

export function inSharp(start: Sharp, operation: Operation): Sharp {
  if (operation.name === 'blur') return start.blur(operation.sigma);
  if (operation.name === 'convolve')
    return start.convolve({ width: operation.side, height: operation.side, kernel: operation.weights, scale: 1 });
  return start.resize(operation.width, operation.height, {
    kernel: operation.kernel === 'lanczos3' ? 'lanczos3' : 'cubic',
  });
}

async function timeOnGpu(gpu: Device, work: Work): Promise<Outcomes> {
  const { width, height, data } = work.picture;
  using image = gpu.createImage({ width, height, data, format: 'rgba8unorm-srgb' });
  const chain = (): Filter => inScoria(filter(gpu, image), work.operation);
  using into = await chain().toImage();
  const check = async (): Promise<void> => checkPixels(work, (await into.read()).data, 'scoria');
  return {
    scoria: await measure(async () => (await chain().toImage()).dispose(), check),
    'scoria, into': await measure(() => chain().toImage({ into }), check),
  };
}

async function timeInMemory(gpu: Device, work: Work): Promise<Outcomes> {
  const { picture, operation } = work;
  const { data, ...raw } = picture;
  const chain = (): Filter => inScoria(filter(gpu, picture), operation);
  const into = await chain().toPixels();
  const check = (result: typeof into): void => checkPixels(work, result.data, 'scoria');
  return {
    scoria: await measure(() => chain().toPixels(), check),
    'scoria, into': await measure(() => chain().toPixels({ into }), check),
    sharp: await measure(
      () => inSharp(sharp(data, { raw }), operation).raw().toBuffer(),
      (result) => checkPixels(work, result, 'sharp'),
    ),
  };
}

/** OpenCV has no Lanczos filter that antialiases; it shrinks by area. */
function asDoneBy(peer: string, work: Work): Work {
  const { operation, picture } = work;
  const byArea = peer === 'OpenCV' && operation.name === 'resize' && operation.width < picture.width;
  return byArea ? { ...work, operation: { ...operation, kernel: 'box' } } : work;
}

async function timeInPython(works: readonly Work[], folder: string): Promise<Outcomes[]> {
  const pictures = [...new Set(works.map(({ picture }) => picture))];
  pictures.forEach(({ data }, i) => writeFileSync(join(folder, String(i)), data));
  const jobs = works.map((work) => {
    const { picture, operation, resident = false } = work;
    const shape = [picture.height, picture.width, picture.channels];
    return { file: join(folder, String(pictures.indexOf(picture))), shape, operation, resident, probes: probes(work) };
  });
  writeFileSync(join(folder, 'jobs.json'), JSON.stringify(jobs));
  const command = [
    'python3',
    join(import.meta.dirname, 'peers.py'),
    join(folder, 'jobs.json'),
    String(BUDGET_MILLISECONDS),
  ];
  const { values, failure } = readJsonLines<PythonResult>(command);
  if (failure) console.log(`OpenCV and PyTorch: ${failure}`);
  const outcomes = works.map((): Outcomes => ({}));
  for (const { index, peer, times, reds, missing = '' } of values) {
    if (reds) checkReds(asDoneBy(peer, works[index]), reds, peer);
    outcomes[index][peer] = times ?? missing;
  }
  return outcomes;
}

export async function timeAll(gpu: Device, works: readonly Work[]): Promise<Row[]> {
  const own: Outcomes[] = [];
  for (const work of works) own.push(await (work.resident ? timeOnGpu : timeInMemory)(gpu, work));
  const python = await withFolder((folder) => timeInPython(works, folder));
  const aheadOfSharp = gpu.adapter.type === 'software' ? undefined : { sharp: 1 };
  return works.map(({ title, goals = aheadOfSharp }, i) => ({ title, goals, outcomes: { ...own[i], ...python[i] } }));
}
