// Loading a scene's textures, beside the decoding that any loader must do.
import assert from 'node:assert/strict';
import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { performance } from 'node:perf_hooks';
import type { Device } from 'scoria';
import { loadTexture } from 'scoria/textures';
import { makePicture } from './filters/work.js';
import { printCells, printTable, type Row, type Suite, withFolder } from './harness.js';
import { sharp } from './sharp.js';

const COUNT = Number(process.env.SCORIA_BENCH_TEXTURES ?? 200);
const ROUNDS = 3;
const SIDE = 1024;

/** Gives the milliseconds, and how far resident memory rose, in MiB. */
async function watch(run: () => Promise<unknown>): Promise<[number, number]> {
  globalThis.gc?.();
  const before = process.memoryUsage.rss();
  let peak = before;
  const timer = setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 10);
  const start = performance.now();
  await run();
  const time = performance.now() - start;
  clearInterval(timer);
  return [time, Math.round((peak - before) / 2 ** 20)];
}

async function compare(gpu: Device, files: readonly string[], title: string): Promise<[Row, string[]]> {
  const decoded = await sharp(files[0]).ensureAlpha().raw().toBuffer();
  (await loadTexture(gpu, files[0])).dispose();
  const outcomes = { scoria: [] as number[], sharp: [] as number[] };
  let growth = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const loading: ReturnType<typeof loadTexture>[] = [];
    const [time, mebibytes] = await watch(() => {
      for (const file of files) loading.push(loadTexture(gpu, file));
      return Promise.all(loading);
    });
    const images = await Promise.all(loading);
    assert.ok(decoded.equals((await images[COUNT - 1].read()).data as Uint8Array));
    for (const image of images) image.dispose();
    outcomes.scoria.push(time);
    growth = Math.max(growth, mebibytes);
    const decode = async (file: string): Promise<number> => (await sharp(file).raw().toBuffer()).length;
    outcomes.sharp.push((await watch(() => Promise.all(files.map(decode))))[0]);
  }
  const all = Math.round((COUNT * decoded.length) / 2 ** 20);
  return [{ title, outcomes, goals: { sharp: 1 / 1.2 } }, [title, String(growth), String(all)]];
}

export default {
  summary: `${COUNT} textures with mip levels, all started at once; sharp only decodes them`,
  run: (gpu) =>
    withFolder(async (folder) => {
      const results: [Row, string[]][] = [];
      for (const extension of ['jpg', 'png']) {
        const files = Array.from({ length: COUNT }, (_, i) => join(folder, `${i}.${extension}`));
        const { data, ...raw } = makePicture({ width: SIDE, height: SIDE }, 3, 16);
        await sharp(data, { raw }).toFile(files[0]);
        await Promise.all(files.slice(1).map((file) => copyFile(files[0], file)));
        results.push(await compare(gpu, files, `${SIDE}x${SIDE} ${extension}`));
      }
      printTable(
        'Loading textures',
        results.map(([row]) => row),
      );
      const head = ['Work', 'Rise of resident memory, MiB', 'All the pictures, MiB'];
      printCells(
        'Memory, which on a software driver holds the images too',
        head,
        results.map(([, cells]) => cells),
      );
    }),
} satisfies Suite;
