import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { addon } from '#binding';
import { VulkanError } from 'scoria';
import { createLoad, createPainter, format, open, render } from './work.js';

async function outcomeOf(action) {
  try {
    await action();
    return 'resolved';
  } catch (error) {
    return `${error.name} ${error.result ?? error.message}`;
  }
}

export async function askTooMuch() {
  const gpu = await open();
  const { memoryBytes, limits } = gpu.adapter;
  const side = limits.maxImageDimension2D;
  const outcomes = [
    await outcomeOf(() => gpu.createBuffer({ size: memoryBytes * 2 })),
    await outcomeOf(() => gpu.createImage({ width: side, height: side, layers: 256, format: 'rgba32float' })),
  ];
  await render(gpu);
  return outcomes;
}

/** Makes the addon's methods fail as a driver would, until the result is called. */
function failFromNowOn(methods, result) {
  const { prototype } = addon().Vulkan;
  const originals = Object.fromEntries(methods.map((name) => [name, prototype[name]]));
  for (const name of methods) {
    prototype[name] = () => {
      const error = new VulkanError(name, result);
      if (name === 'wait') return Promise.reject(error);
      throw error;
    };
  }
  return () => Object.assign(prototype, originals);
}

export async function runOutOfMemory() {
  const gpu = await open();
  const size = { width: 256, height: 256, format };
  const data = new Uint8Array(256 * 256 * 4).fill(7);
  const [buffer, image] = [gpu.createBuffer({ size: data.length }), gpu.createImage(size)];
  const restore = failFromNowOn(['createBuffer', 'createImage'], 'VK_ERROR_OUT_OF_DEVICE_MEMORY');
  const outcomes = [
    await outcomeOf(() => gpu.createBuffer({ data })),
    await outcomeOf(() => gpu.createImage(size)),
    await outcomeOf(() => buffer.write(data)),
    await outcomeOf(() => image.write(data)),
  ];
  await gpu.idle();
  const into = new Uint8Array(data.length);
  outcomes.push(await outcomeOf(() => buffer.read({ into })), await outcomeOf(() => image.read({ into })));
  await gpu.idle();
  restore();
  const contents = [...new Set([...(await buffer.read()), ...(await image.read()).data])];
  const live = gpu.liveObjects().length;
  await render(gpu);
  return { outcomes, contents, live };
}

export async function loseDevice(methods) {
  const gpu = await open();
  const [load, paint] = [await createLoad(gpu), await createPainter(gpu)];
  const image = gpu.createImage({ width: 1024, height: 512, format });
  const buffer = gpu.createBuffer({ size: 16 });
  const start = () => [paint(image, 1), image.read(), buffer.read(), gpu.idle()].map((each) => outcomeOf(() => each));
  const first = outcomeOf(() => load(300));
  const pending = [first, ...start()];
  await Promise.resolve();
  failFromNowOn(methods, 'VK_ERROR_DEVICE_LOST');
  pending.push(...start());
  const outcomes = await Promise.all(pending);
  const later = [
    ...(await Promise.all(start())),
    await outcomeOf(() => gpu.createBuffer({ size: 4 })),
    await outcomeOf(() => buffer.write(Uint8Array.of(1))),
    await outcomeOf(() => createPainter(gpu)),
  ];
  image.dispose();
  return { outcomes, later, disposal: await outcomeOf(() => gpu.dispose()) };
}

export function openAndRender({ absentLibrary, nvidia } = {}) {
  const exports = addon();
  const { loadLibrary } = exports;
  exports.loadLibrary = (path, ...rest) => {
    if (absentLibrary && path.includes(absentLibrary)) throw new Error(`${path}: cannot open shared object file`);
    return loadLibrary(path, ...rest);
  };
  const { existsSync } = fs;
  fs.existsSync = (path) => (path === '/dev/nvidiactl' ? Boolean(nvidia) : existsSync(path));
  syncBuiltinESMExports();
  return outcomeOf(async () => render(await open()));
}
