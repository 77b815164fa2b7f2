// A draw and a dispatch whose results are known, from GLSL to read-back.
import type { Device } from '../index.js';

const SIZE = 8;
const ORANGE = [255, 102, 0, 255];
const BLUE = [0, 0, 255, 255];

const VERTEX = `#version 450
// Covers the top half of the target.
const vec2 corners[] = { vec2(-4, 0), vec2(4, 0), vec2(0, -4) };
void main() { gl_Position = vec4(corners[gl_VertexIndex], 0, 1); }`;

const FRAGMENT = `#version 450
layout(location = 0) out vec4 color;
void main() { color = vec4(1, 0.4, 0, 1); }`;

const COMPUTE = `#version 450
layout(local_size_x = ${SIZE}) in;
layout(binding = 0) buffer Squares { uint squares[]; };
void main() { uint i = gl_GlobalInvocationID.x; squares[i] = i * i; }`;

function compare(what: string, actual: ArrayLike<number>, expected: number[]): void {
  const index = expected.findIndex((value, i) => actual[i] !== value);
  if (index >= 0) throw new Error(`${what} gave ${actual[index]} at index ${index}, not ${expected[index]}.`);
}

/** Rejects if the device gives a wrong result. */
export async function selfTest(gpu: Device): Promise<void> {
  const format = 'rgba8unorm';
  const [pipeline, kernel] = await Promise.all([
    gpu.createGraphicsPipeline({ vertex: VERTEX, fragment: FRAGMENT, targets: [{ format }] }),
    gpu.createComputePipeline({ shader: COMPUTE }),
  ]);
  const image = gpu.createImage({ width: SIZE, height: SIZE, format });
  const buffer = gpu.createBuffer({ size: SIZE * Uint32Array.BYTES_PER_ELEMENT });
  await gpu.submit((cmd) => {
    cmd.render({ color: [{ image, clear: [0, 0, 1, 1] }] }, (pass) => {
      pass.setPipeline(pipeline);
      pass.draw(3);
    });
    cmd.dispatch(kernel, { groups: [1, 1, 1], bind: { Squares: buffer } });
  });
  const picture = Array.from({ length: SIZE * SIZE }, (_, i) => (i < (SIZE * SIZE) / 2 ? ORANGE : BLUE));
  compare('A draw', (await image.read()).data, picture.flat());
  const squares = Array.from({ length: SIZE }, (_, i) => i * i);
  compare('A dispatch', new Uint32Array(Uint8Array.from(await buffer.read()).buffer), squares);
}
