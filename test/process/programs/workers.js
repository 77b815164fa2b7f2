import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { parentPort, Worker } from 'node:worker_threads';
import { createLoad, format, open, render } from './work.js';

export function startWorker(name, argument) {
  // V8's flags belong to the process, and a worker refuses them.
  return new Worker(new URL('main.js', import.meta.url), { workerData: [name, argument], execArgv: [] });
}

async function inWorker(name, argument) {
  const worker = startWorker(name, argument);
  const [[{ result }]] = await Promise.all([once(worker, 'message'), once(worker, 'exit')]);
  return result;
}

export async function renderFrames(frames) {
  await render(await open(), frames);
  return frames;
}

export async function stayBusy(milliseconds) {
  const gpu = await open();
  const load = await createLoad(gpu);
  const image = gpu.createImage({ width: 1024, height: 1024, format });
  for (;;) {
    const work = [load(milliseconds), image.read(), render(gpu)];
    await setTimeout(5);
    parentPort.postMessage('busy');
    await Promise.all(work);
  }
}

export async function terminateOne() {
  const doomed = startWorker('workers.stayBusy', 300);
  const others = [renderFrames(200), ...[1, 2, 3].map(() => inWorker('workers.renderFrames', 200))];
  await once(doomed, 'message');
  await doomed.terminate();
  return [...(await Promise.all(others)), await renderFrames(1)];
}

export async function announceAndRender() {
  parentPort.postMessage('starting');
  for (;;) {
    const gpu = await open();
    await render(gpu);
    await gpu.dispose();
  }
}

export async function terminateAtAnyMoment(delays) {
  for (const delay of delays) {
    const worker = startWorker('workers.announceAndRender');
    await once(worker, 'message');
    await setTimeout(delay);
    await worker.terminate();
  }
  return renderFrames(1);
}

export async function openAndClose(times) {
  for (let i = 0; i < times; i++) {
    const gpu = await open();
    await gpu.createBuffer({ size: 16 }).read();
    await gpu.dispose();
  }
  return times;
}

export function openAndCloseInFive(times) {
  return Promise.all([1, 2, 3, 4, 5].map(() => inWorker('workers.openAndClose', times)));
}

export async function sendResult() {
  const gpu = await open();
  const bytes = await gpu.createBuffer({ data: new Uint8Array(2 << 20).fill(9) }).read();
  parentPort.postMessage(bytes);
}

export async function outliveWorker() {
  const worker = startWorker('workers.sendResult');
  const [[bytes]] = await Promise.all([once(worker, 'message'), once(worker, 'exit')]);
  return [bytes.length, bytes.every((byte) => byte === 9)];
}
