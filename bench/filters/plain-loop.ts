// A 3x3 convolution on the GPU beside the kernel that anyone would write for it: a loop of texelFetch.
import assert from 'node:assert/strict';
import type { Device, Image } from 'scoria';
import { filter } from 'scoria/filters';
import { measure, type Row } from '../harness.js';
import { convolution, type Picture } from './work.js';

const SIDE = 3;
const GROUP = 16;
const { weights } = convolution(SIDE);

const shader = `#version 450
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = ${GROUP}, local_size_y = ${GROUP}) in;
layout(binding = 0) uniform texture2D source;
layout(binding = 1, rgba8) writeonly uniform image2D target;
const float weights[] = { ${weights.join(', ')} };
void main() {
  ivec2 position = ivec2(gl_GlobalInvocationID.xy), last = textureSize(source, 0) - 1;
  vec4 sum = vec4(0);
  for (int y = 0; y < ${SIDE}; y++) {
    for (int x = 0; x < ${SIDE}; x++) {
      sum += weights[y * ${SIDE} + x] * texelFetch(source, clamp(position + ivec2(x, y) - 1, ivec2(0), last), 0);
    }
  }
  if (all(lessThanEqual(position, last))) imageStore(target, position, sum);
}`;

/** Every 997th value, against sums made here. */
async function check({ width, height, data }: Picture, result: Image): Promise<void> {
  const actual = (await result.read()).data;
  const clamp = (value: number, size: number): number => Math.min(Math.max(value, 0), size - 1);
  for (let at = 0; at < data.length; at += 997) {
    const [x, y] = [(at >> 2) % width, Math.floor(at / 4 / width)];
    const tap = (i: number): number =>
      data[(clamp(y + Math.floor(i / SIDE) - 1, height) * width + clamp(x + (i % SIDE) - 1, width)) * 4 + (at & 3)];
    const wanted = weights.reduce((sum, weight, i) => sum + weight * tap(i), 0);
    assert.ok(Math.abs(actual[at] - wanted) <= 1, `(${x}, ${y}) is ${actual[at]}, not ${wanted}`);
  }
}

/** Both read and write rgba8unorm images, and are timed from the call until the GPU is done. */
export async function plainLoopRow(gpu: Device, picture: Picture): Promise<Row> {
  const { width, height, data } = picture;
  const shape = { width, height, format: 'rgba8unorm' } as const;
  using source = gpu.createImage({ ...shape, data });
  using into = gpu.createImage(shape);
  using target = gpu.createImage(shape);
  using kernel = await gpu.createComputePipeline({ shader });
  const groups = [Math.ceil(width / GROUP), Math.ceil(height / GROUP)];
  const outcomes = {
    scoria: await measure(
      () => filter(gpu, source).convolve({ width: SIDE, height: SIDE, weights }).toImage({ into }),
      () => check(picture, into),
    ),
    'plain loop': await measure(
      () => gpu.submit((cmd) => cmd.dispatch(kernel, { groups, bind: { source, target } })),
      () => check(picture, target),
    ),
  };
  return { title: '3x3 convolution, on the GPU', outcomes, goals: { 'plain loop': 1 / 1.3 } };
}
