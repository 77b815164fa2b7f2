// What the programs have their devices do.
import assert from 'node:assert/strict';
import { setImmediate } from 'node:timers/promises';
import { openDevice } from 'scoria';
import { FULL_SCREEN, TINT } from '../../support/shaders.js';

export const format = 'rgba8unorm';

export function open(options) {
  return openDevice({ pipelineCache: false, ...options });
}

/** Gives a function that records a fill of an image with a red level. */
export async function createPainter(gpu) {
  const pipeline = await gpu.createGraphicsPipeline({ vertex: FULL_SCREEN, fragment: TINT, targets: [{ format }] });
  return (image, red) =>
    gpu.submit((cmd) => {
      cmd.render({ color: [{ image }] }, (pass) => {
        pass.setPipeline(pipeline);
        pass.push({ tint: [red / 255, 0, 0, 1] });
        pass.draw(3);
      });
    });
}

export async function assertPainted(image, red) {
  const { data } = await image.read({ x: image.width - 1, y: image.height - 1 });
  assert.deepEqual([...data], [red, 0, 0, 255]);
}

/** Draws and checks some frames, and gives the last. */
export async function render(gpu, frames = 1) {
  const paint = await createPainter(gpu);
  const image = gpu.createImage({ width: 16, height: 16, format });
  for (let frame = 1; frame <= frames; frame++) {
    await paint(image, frame % 256);
    await assertPainted(image, frame % 256);
  }
  return image;
}

const CHURN = `#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer State { uint state[64]; };
void main() {
  uint x = state[gl_LocalInvocationIndex] + gl_WorkGroupID.x;
  for (int i = 0; i < 8192; i++) x = (x ^ (x >> 7)) * 747796405u + 1u;
  if (x == 0u) state[gl_LocalInvocationIndex] = 1u;
}`;

/** Gives a function that submits about that many milliseconds of work, in dispatches too short to trouble a driver. */
export async function createLoad(gpu) {
  const kernel = await gpu.createComputePipeline({ shader: CHURN });
  const bind = { State: gpu.createBuffer({ size: 256 }) };
  const submit = (groups, count) =>
    gpu.submit((cmd) => {
      cmd.time('load', () => {
        for (let i = 0; i < count; i++) cmd.dispatch(kernel, { groups, bind });
      });
    });
  const time = async (groups) => (await submit(groups, 1)).timings.load;
  let groups = 1;
  while (groups < 16384 && Math.min(await time(groups), await time(groups)) < 3) groups *= 4;
  const each = Math.min(await time(groups), await time(groups));
  return (milliseconds) => submit(groups, Math.ceil(milliseconds / each));
}

/** Collects garbage, and lets the finalizers run. */
export async function collectGarbage() {
  for (let round = 0; round < 3; round++) {
    globalThis.gc();
    await setImmediate();
  }
}
