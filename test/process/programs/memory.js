import { addon } from '#binding';
import { assertPainted, collectGarbage, createPainter, format, open, render } from './work.js';

const MIB = 2 ** 20;

/** Counts the buffers and images that the addon holds, beneath the library's own bookkeeping. */
function watchAllocations() {
  const { prototype } = addon().Vulkan;
  const live = new Set();
  const { createBuffer, createImage, destroy } = prototype;
  const noting = (create) =>
    function (...args) {
      const handle = create.apply(this, args);
      live.add(handle);
      return handle;
    };
  prototype.createBuffer = noting(createBuffer);
  prototype.createImage = noting(createImage);
  prototype.destroy = function (handle) {
    live.delete(handle);
    destroy.call(this, handle);
  };
  return live;
}

/** The peaks of resident memory and of live allocations in each half of a run. */
async function peaksOf(steps, step, live = new Set()) {
  const halves = [0, 1].map(() => ({ mebibytes: 0, allocations: 0 }));
  for (let i = 0; i < steps; i++) {
    const pending = step(i);
    if (pending) await pending;
    const half = halves[i < steps / 2 ? 0 : 1];
    half.allocations = Math.max(half.allocations, live.size);
    if (i % 100 === 0) half.mebibytes = Math.max(half.mebibytes, process.memoryUsage.rss() / MIB);
  }
  return halves;
}

export async function dropDevice() {
  let collected = false;
  const registry = new FinalizationRegistry(() => (collected = true));
  const image = await open().then((gpu) => {
    registry.register(gpu, 'device');
    return render(gpu, 3);
  });
  await collectGarbage();
  await assertPainted(image, 3);
  // Returning the registry keeps it alive until here.
  return { collected, registry };
}

export async function dropEverything() {
  let collected = 0;
  const registry = new FinalizationRegistry(() => collected++);
  const { prototype } = addon().Vulkan;
  const { start } = prototype;
  prototype.start = function (options) {
    registry.register(this, 'instance');
    start.call(this, options);
  };
  const useOnce = async () => {
    const gpu = await open();
    gpu.createSampler();
    return (await render(gpu, 5)).read();
  };
  const results = [await useOnce(), await useOnce(), await useOnce()];
  // On a busy machine, a background thread of V8's or the addon's may hold the last device for a moment longer.
  const deadline = Date.now() + 5000;
  while (collected < results.length && Date.now() < deadline) await collectGarbage();
  return { collected, reds: results.map(({ data }) => data[0]) };
}

export async function keepResults() {
  const gpu = await open();
  const buffer = gpu.createBuffer({ size: MIB });
  const results = [];
  for (let i = 0; i < 80; i++) {
    buffer.write(new Uint8Array(MIB).fill(i));
    results.push(await buffer.read());
    await buffer.read();
    if (i % 20 === 0) await collectGarbage();
  }
  await gpu.dispose();
  await collectGarbage();
  return results.filter((bytes, i) => Buffer.alloc(MIB, i).equals(bytes)).length;
}

const COUNT = `#version 460
layout(binding = 0) buffer Total { uint total; };
layout(binding = 1) uniform Step { uint amount; };
void main() { total += amount; }`;

export async function submitWithoutAwaiting(submits) {
  const gpu = await open();
  const kernel = await gpu.createComputePipeline({ shader: COUNT });
  const Total = gpu.createBuffer({ size: 4 });
  const submit = () => gpu.submit((cmd) => cmd.dispatch(kernel, { groups: 1, bind: { Total, Step: { amount: 1 } } }));
  await submit();
  const start = process.memoryUsage.rss() / MIB;
  const halves = await peaksOf(submits - 1, () => void submit());
  const [total] = new Uint32Array((await Total.read()).buffer);
  return { total, growth: Math.max(...halves.map(({ mebibytes }) => mebibytes)) - start };
}

export async function cycle({ cycles, dispose }) {
  const live = watchAllocations();
  const gpu = await open();
  const paint = await createPainter(gpu);
  const data = new Uint8Array(64 << 10);
  const step = async (i) => {
    const image = gpu.createImage({ width: 128, height: 128, format });
    const objects = [
      image,
      image.createView(),
      gpu.createBuffer({ data }),
      gpu.createSampler({ lodMaxClamp: i % 500 }),
    ];
    void paint(image, i % 256);
    await assertPainted(image, i % 256);
    if (dispose) for (const object of objects) object.dispose();
  };
  const halves = await peaksOf(cycles, step, live);
  await collectGarbage();
  await gpu.idle();
  return { halves, allocationsLeft: live.size };
}
