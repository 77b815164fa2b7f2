import { once } from 'node:events';
import { writeSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { createLoad, format, open, render } from './work.js';
import { startWorker } from './workers.js';

export async function disposeNothing(options) {
  const gpu = await open(options);
  globalThis.kept = [gpu, await render(gpu), await gpu.createImage({ width: 1024, height: 1024, format }).read()];
  return 'rendered';
}

export async function awaitNothing() {
  const gpu = await open();
  const load = await createLoad(gpu);
  let finished = false;
  process.on('exit', () => (process.exitCode = finished ? 0 : 1));
  void load(200).then(() => (finished = true));
  return 'submitted';
}

export async function idle() {
  const gpu = await open();
  await render(gpu);
  await gpu.createBuffer({ data: new Uint8Array(8 << 20) }).read();
  await setTimeout(300);
  const before = process.cpuUsage();
  await setTimeout(2000);
  const { user, system } = process.cpuUsage(before);
  await render(gpu);
  return (user + system) / 1000;
}

const ENDINGS = {
  exit: () => process.exit(7),
  'exit, and a later listener': () => process.on('exit', () => (process.exitCode = 9)).exit(7),
  throw: () =>
    setImmediate(() => {
      throw new Error('on purpose');
    }),
  reject: () => void Promise.reject(new Error('on purpose')),
};

function end(ending) {
  writeSync(1, `${Date.now()}\n`);
  ENDINGS[ending]();
  return new Promise(() => undefined);
}

export async function withGpuBusy({ ending, milliseconds }) {
  const gpu = await open();
  const load = await createLoad(gpu);
  void load(milliseconds);
  void gpu.createBuffer({ size: 4 << 20 }).read();
  await setTimeout(20);
  await end(ending);
}

export async function withWorkerBusy({ ending, milliseconds }) {
  await once(startWorker('workers.stayBusy', milliseconds), 'message');
  await end(ending);
}

export async function withCompilersBusy({ ending }) {
  const gpu = await open();
  const shader = (i) => `#version 460
    layout(binding = 0) buffer Out { float value; };
    void main() { ${`value = sin(value + ${i}.0);`.repeat(200)} }`;
  await Promise.race(Array.from({ length: 100 }, (_, i) => gpu.createComputePipeline({ shader: shader(i) })));
  await end(ending);
}

export async function whileOpening({ ending }) {
  void open();
  await setTimeout(5);
  await end(ending);
}

export async function whileDisposing({ ending, milliseconds }) {
  const gpu = await open();
  void (await createLoad(gpu))(milliseconds);
  void gpu.dispose();
  await setTimeout(20);
  await end(ending);
}
