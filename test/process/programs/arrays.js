// Hands over an array, and at once takes it away or spoils it.
import { loadShader } from '#shader';
import { collectGarbage, format, open } from './work.js';

const SPOILERS = {
  overwrite: (array) => array.fill(0),
  transfer: (array) => structuredClone(array, { transfer: [array.buffer] }).fill(0),
  shrink: (array) => array.buffer.resize(0),
};

const COPY = `#version 460
layout(binding = 0) buffer Out { uvec2 result; };
layout(binding = 1) uniform In { uint first; };
layout(push_constant) uniform Push { uint second; };
void main() { result = uvec2(first, second); }`;

const resizable = (size) => new Uint8Array(new ArrayBuffer(size, { maxByteLength: size }));
const isSevens = (bytes, size) => Buffer.alloc(size, 7).equals(bytes);

export async function spoilInputs(spoiler) {
  const gpu = await open();
  const handOver = (array, use) => {
    const result = use(array);
    SPOILERS[spoiler](array);
    return result;
  };
  const intact = {};
  for (const side of [4, 1536]) {
    const size = side * side * 4;
    const sevens = (use) => handOver(resizable(size).fill(7), use);
    const shape = { width: side, height: side, format };
    const buffers = [sevens((data) => gpu.createBuffer({ data })), gpu.createBuffer({ size })];
    const images = [sevens((data) => gpu.createImage({ ...shape, data })), gpu.createImage(shape)];
    sevens((data) => buffers[1].write(data));
    sevens((data) => images[1].write(data));
    await collectGarbage();
    for (const i of [0, 1]) {
      intact[`buffer ${i} of ${size} bytes`] = isSevens(await buffers[i].read(), size);
      intact[`image ${i} of ${size} bytes`] = isSevens((await images[i].read()).data, size);
    }
  }
  const { code } = await loadShader(COPY, 'compute', 'shader');
  const spirv = resizable(code.byteLength);
  spirv.set(new Uint8Array(code.buffer, code.byteOffset, code.byteLength));
  const kernel = await handOver(spirv, (shader) => gpu.createComputePipeline({ shader }));
  const Out = gpu.createBuffer({ size: 8 });
  await gpu.submit((cmd) => {
    handOver(resizable(16).fill(7), (In) => {
      handOver(resizable(4).fill(7), (push) => cmd.dispatch(kernel, { groups: 1, bind: { Out, In }, push }));
    });
  });
  intact['SPIR-V, block and push constants'] = isSevens(await Out.read(), 8);
  return intact;
}

export async function spoilTargets(spoiler) {
  const gpu = await open();
  const reads = [];
  const start = (into, read) => {
    reads.push(read(into));
    try {
      SPOILERS[spoiler](into);
    } catch {
      // Node refuses to resize, and may refuse to transfer, the memory of an earlier result.
    }
  };
  const size = 6 << 20;
  const buffer = gpu.createBuffer({ data: new Uint8Array(size).fill(7) });
  const halves = gpu.createImage({ width: 16, height: 16, format: 'r16float' });
  start(await buffer.read(), (into) => buffer.read({ into }));
  start(resizable(size), (into) => buffer.read({ into }));
  start(new Float32Array(resizable(1024).buffer), (into) => halves.read({ into }));
  await collectGarbage();
  await Promise.allSettled(reads);
  return isSevens(await buffer.read(), size);
}
