// One worker of the soak: mixed work on a device of its own, with every result checked.
import assert from 'node:assert/strict';
import { parentPort, workerData } from 'node:worker_threads';
import { type Device, openDevice } from 'scoria';
import { filter } from 'scoria/filters';
import { SHADERS } from './shaders.js';
import { pattern, SIDE } from './works.js';

const ROUNDS_PER_DEVICE = 400;
const { adapter, end, seed } = workerData as { adapter: string; end: number; seed: number };
const format = 'rgba8unorm';
const source = pattern(1 << 23);

let state = seed;
function random(limit: number): number {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * limit);
}

async function draw(gpu: Device): Promise<void> {
  using pipeline = await gpu.createGraphicsPipeline({
    vertex: SHADERS['pixel.vert'],
    fragment: SHADERS['pixel.frag'],
    targets: [{ format }],
  });
  using image = gpu.createImage({ width: SIDE, height: SIDE, format });
  const expected = new Uint32Array(SIDE * SIDE);
  void gpu.submit((cmd) => {
    cmd.render({ color: [{ image }] }, (pass) => {
      pass.setPipeline(pipeline);
      for (let left = random(2000); left > 0; left--) {
        const [x, y, red] = [random(SIDE), random(SIDE), random(256)];
        expected[y * SIDE + x] = 0xff00_0000 | red;
        pass.push({ dot: [x, y, red / 255, 0] });
        pass.draw(3);
      }
    });
  });
  assert.ok(Buffer.from(expected.buffer).equals((await image.read()).data), 'wrong draws');
}

// Left to the garbage collector on purpose.
async function transfer(gpu: Device): Promise<void> {
  const [width, height, start] = [1 + random(1400), 1 + random(1400), random(1000)];
  const data = source.subarray(start, start + width * height * 4);
  const read = await gpu.createImage({ width, height, format, data }).read();
  assert.ok(Buffer.compare(read.data, data) === 0, 'wrong transfer');
}

async function compute(gpu: Device): Promise<void> {
  const [step, times] = [1 + random(8), 1 + random(50)];
  using kernel = await gpu.createComputePipeline({
    shader: `#version 460
      layout(local_size_x = 64) in;
      layout(binding = 0) buffer Counts { uint counts[]; };
      layout(binding = 1) uniform Extra { uint extra; };
      void main() { counts[gl_GlobalInvocationID.x] += ${step}u + extra; }`,
  });
  using Counts = gpu.createBuffer({ size: 4096 });
  await gpu.submit((cmd) => {
    for (let extra = 0; extra < times; extra++)
      cmd.dispatch(kernel, { groups: 16, bind: { Counts, Extra: { extra } } });
  });
  const sum = step * times + (times * (times - 1)) / 2;
  assert.ok(
    new Uint32Array((await Counts.read()).buffer).every((count) => count === sum),
    'wrong sums',
  );
}

async function blurAndShrink(gpu: Device): Promise<void> {
  const [width, height, level] = [8 + random(200), 8 + random(200), 1 + random(255)];
  const flat = { width, height, data: new Uint8Array(width * height * 4).fill(level) };
  const { data } = await filter(gpu, flat)
    .blur({ sigma: 1 + random(3) })
    .resize({ width: 1 + random(100) })
    .toPixels();
  assert.ok(
    data.every((value) => value === level),
    'wrong filter',
  );
}

while (Date.now() < end) {
  await using gpu = await openDevice({ adapter, pipelineCache: false });
  for (let round = 0; round < ROUNDS_PER_DEVICE && Date.now() < end; round++) {
    await Promise.all([draw, transfer, compute, blurAndShrink].map((work) => work(gpu)));
    parentPort?.postMessage(gpu.liveObjects().length);
  }
}
