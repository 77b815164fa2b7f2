// One job of capped.ts, in a process of its own: node capped-worker.ts <job> <size> <folder> <adapter>
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { performance } from 'node:perf_hooks';
import { type Device, openDevice } from 'scoria';
import { filter } from 'scoria/filters';
import { expectGolden } from 'scoria/testing';

const [job, size, folder, adapter] = process.argv.slice(2);
const indices = Array.from({ length: Number(size) }, (_, i) => i);

type Schedule = (each: (index: number) => Promise<void>) => Promise<unknown>;

const inTurn: Schedule = async (each) => {
  for (const index of indices) await each(index);
};
const atOnce: Schedule = (each) => Promise.all(indices.map(each));

async function failGoldens(schedule: Schedule): Promise<void> {
  const picture = { width: 16, height: 16, data: new Uint8Array(1024) };
  await schedule((i) =>
    assert.rejects(expectGolden(picture, join(folder, `${i}.png`), { reportDirectory: folder }), /report\.html/),
  );
  assert.equal(readFileSync(join(folder, 'report.html'), 'utf8').match(/<section/g)?.length, indices.length);
}

async function runSteps(gpu: Device, schedule: Schedule): Promise<void> {
  const pixel = { width: 1, height: 1, channels: 1, data: new Float32Array(1) };
  await schedule(async (i) => {
    const code = `vec4 apply(ivec2 position) { return source(position) + ${i}.0; }`;
    assert.equal((await filter(gpu, pixel).glsl({ code }).toPixels()).data[0], i);
  });
}

/** A picture of that many rows, 512 pixels wide. */
async function convolveRows(gpu: Device): Promise<void> {
  const grey = { width: 512, height: indices.length, channels: 1, data: new Uint8Array(512 * indices.length).fill(90) };
  const kernel = { width: 255, height: 255, weights: new Float32Array(255 * 255).fill(255 ** -2) };
  assert.deepEqual(new Set((await filter(gpu, grey).convolve(kernel).toPixels()).data), new Set([90]));
}

const STORE = `#version 450
  layout(binding = 0) uniform Given { uint value; };
  layout(binding = 1) buffer Out { uint result; };
  void main() { result = value; }`;

async function dispatchDirectly(gpu: Device): Promise<void> {
  const kernel = await gpu.createComputePipeline({ shader: STORE });
  const stride = gpu.adapter.limits.minStorageBufferOffsetAlignment / 4;
  const words = new Uint32Array(gpu.allocateResult(Math.max(indices.length * stride * 4, 1 << 16)));
  await gpu.submit((cmd) => {
    for (const value of indices) {
      const Out = words.subarray(value * stride, value * stride + 1);
      cmd.dispatch(kernel, { groups: 1, bind: { Given: Uint32Array.of(value), Out } });
    }
  });
  assert.ok(indices.every((i) => words[i * stride] === i));
}

async function keepLists(gpu: Device): Promise<void> {
  const [kernel, Out] = [await gpu.createComputePipeline({ shader: STORE }), gpu.createBuffer({ size: 4 })];
  const lists = indices.map((value) =>
    gpu.createCommandList((cmd) => cmd.dispatch(kernel, { groups: 1, bind: { Given: { value }, Out } })),
  );
  await Promise.all(lists.map((list) => gpu.submit(list)));
  assert.equal((await Out.read({ into: new Uint32Array(1) }))[0], lists.length - 1);
}

async function dropViews(gpu: Device): Promise<void> {
  const image = gpu.createImage({ width: 1, height: 1, layers: 64, format: 'r8uint' });
  for (const i of indices) assert.equal(image.createView({ layer: i % 64 }).image, image);
}

async function changeTable(gpu: Device): Promise<void> {
  const shader = `#version 450
    #extension GL_EXT_nonuniform_qualifier : require
    layout(push_constant) uniform Push { uint index; };
    layout(binding = 0) readonly buffer Words { uint word; } words[];
    layout(binding = 1) buffer Out { uint sum; };
    void main() { sum += words[index].word; }`;
  const [kernel, Out] = [await gpu.createComputePipeline({ shader }), gpu.createBuffer({ size: 4 })];
  const [words, one] = [gpu.createTable({ length: 100_000 }), gpu.createBuffer({ data: Uint32Array.of(1) })];
  await inTurn(async (index) => {
    words.set(index, one);
    await gpu.submit((cmd) => cmd.dispatch(kernel, { groups: 1, bind: { words, Out }, push: { index } }));
  });
  assert.equal((await Out.read({ into: new Uint32Array(1) }))[0], indices.length);
}

const JOBS = {
  directDispatches: dispatchDirectly,
  lists: keepLists,
  views: dropViews,
  tableChanges: changeTable,
  goldens: () => failGoldens(inTurn),
  goldensAtOnce: () => failGoldens(atOnce),
  steps: (gpu: Device) => runSteps(gpu, inTurn),
  stepsAtOnce: (gpu: Device) => runSteps(gpu, atOnce),
  convolve: convolveRows,
};
export type JobName = keyof typeof JOBS;

await using gpu = await openDevice({ adapter, pipelineCache: false });
const start = performance.now();
await JOBS[job as JobName](gpu);
console.log(JSON.stringify({ time: performance.now() - start, memory: process.resourceUsage().maxRSS / 1024 }));
