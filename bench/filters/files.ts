// From file to file, where the codecs take most of the time.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { performance } from 'node:perf_hooks';
import type { Device } from 'scoria';
import { filter } from 'scoria/filters';
import { measure, printTable, type Row, withFolder } from '../harness.js';
import { sharp } from '../sharp.js';
import { inScoria, inSharp } from './contenders.js';
import { makePicture, type Operation, type Size, SIZES } from './work.js';

/** Each contender, as a function from one file to another. */
type Contenders = Record<string, (input: string, output: string) => Promise<unknown>>;

const BATCH = 1000;

function residentMib(): number {
  return Math.round(process.memoryUsage.rss() / 2 ** 20);
}

/** Gives the mean of its red channel, which no operation here changes by much. */
async function writePhoto(file: string, size: Size): Promise<number> {
  const { data, ...raw } = makePicture(size, 3, 16);
  await sharp(data, { raw }).toFile(file);
  return meanRed(file, size);
}

async function meanRed(file: string, size: Size): Promise<number> {
  const { data, info } = await sharp(file).extractChannel(0).raw().toBuffer({ resolveWithObject: true });
  assert.deepEqual([info.width, info.height], [size.width, size.height]);
  let sum = 0;
  for (let i = 0; i < data.length; i++) sum += data[i];
  return sum / data.length;
}

function contenders(gpu: Device, operation: Operation): Contenders {
  const scoria =
    (shrinkOnLoad: boolean): Contenders[string] =>
    (input, output) =>
      inScoria(filter(gpu, input, { shrinkOnLoad }), operation).toFile(output);
  return {
    scoria: scoria(false),
    ...(operation.name === 'resize' && { 'scoria, shrinkOnLoad': scoria(true) }),
    sharp: (input, output) => inSharp(sharp(input), operation).toFile(output),
  };
}

function shrinkTo(width: number, height: number): Operation {
  return { name: 'resize', width, height, kernel: 'lanczos3' };
}

async function oneFile(
  gpu: Device,
  folder: string,
  title: string,
  extension: string,
  size: Size,
  operation: Operation,
): Promise<Row> {
  const [input, output] = ['in', 'out'].map((name) => join(folder, `${name}.${extension}`));
  const red = await writePhoto(input, size);
  const check = async (): Promise<void> =>
    assert.ok(Math.abs((await meanRed(output, operation.name === 'resize' ? operation : size)) - red) < 6);
  const outcomes: Record<string, number[]> = {};
  for (const [name, run] of Object.entries(contenders(gpu, operation)))
    outcomes[name] = await measure(() => run(input, output), check);
  return { title, outcomes };
}

async function manyFiles(gpu: Device, folder: string): Promise<void> {
  const input = join(folder, 'batch.jpg');
  const red = await writePhoto(input, { width: 1280, height: 720 });
  const output = (i: number): string => join(folder, `${i}.jpg`);
  console.log(`\n${BATCH} 720p JPEGs to 320x180, all started at once; resident memory at its peak in each quarter:`);
  for (const [name, run] of Object.entries(contenders(gpu, shrinkTo(320, 180)))) {
    const peaks = [0, 0, 0, 0];
    const before = residentMib();
    let done = 0;
    const start = performance.now();
    await Promise.all(
      Array.from({ length: BATCH }, async (_, i) => {
        await run(input, output(i));
        const quarter = Math.floor((4 * done++) / BATCH);
        peaks[quarter] = Math.max(peaks[quarter], residentMib());
      }),
    );
    console.log(
      `- ${name}: ${((performance.now() - start) / 1000).toFixed(2)} s; from ${before} to ${peaks.join(', ')} MiB`,
    );
    assert.ok(Math.abs((await meanRed(output(BATCH - 1), { width: 320, height: 180 })) - red) < 6);
  }
}

export function timeFiles(gpu: Device): Promise<void> {
  return withFolder(async (folder) => {
    const blur: Operation = { name: 'blur', sigma: 4 };
    printTable('Filters from file to file', [
      await oneFile(gpu, folder, '24 MP JPEG to 600x400', 'jpg', { width: 6000, height: 4000 }, shrinkTo(600, 400)),
      await oneFile(gpu, folder, '4K JPEG, blur, sigma 4', 'jpg', SIZES['4K'], blur),
      await oneFile(gpu, folder, '1080p PNG to 640x360', 'png', SIZES['1080p'], shrinkTo(640, 360)),
    ]);
    await manyFiles(gpu, folder);
  });
}
