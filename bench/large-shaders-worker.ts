// One shader of large-shaders.ts, in a process of its own:
// node large-shaders-worker.ts <shape> <size> <memory cap in MiB>
import assert from 'node:assert/strict';
import { openDevice, ShaderError, UnsupportedError } from 'scoria';

export interface Measurement {
  readonly milliseconds: number;
  readonly peakMib: number;
  readonly refused: boolean;
}

const size = Number(process.argv[3]);
const each = (text: (at: number) => string, separator = '\n'): string =>
  Array.from({ length: size }, (_, at) => text(at)).join(separator);
const choosing = (body: string): string => `uint f(uint x) { uint y = 0; ${body} return y; }`;
const calling = (step: (callee: string) => string): string =>
  `uint f0(uint x) { return x; } ${each((at) => `uint f${at + 1}(uint x) { return ${step(`f${at}(x)`)}; }`)}
   uint f(uint x) { return f${size}(x) - x; }`;

/** Each defines an `f` that takes `size - 1` to `size`. */
const SHAPES = {
  'else-ifs': () => choosing(each((at) => `if (x == ${at}u) y = ${at + 1}u;`, ' else ')),
  'ifs in a row': () => choosing(each((at) => `if (x == ${at}u) y = ${at + 1}u;`)),
  cases: () => choosing(`switch (x) { ${each((at) => `case ${at}u: y = ${at + 1}u; break;`)} }`),
  'nested conditionals': () => choosing(`y = ${each((at) => `x == ${at}u ? x + 1 :`)} 0u;`),
  'early returns': () => choosing(each((at) => `if (x == ${at}u) return ${at + 1}u;`)),
  'calls in a chain': () => calling((callee) => `${callee} + 1`),
  'levels of doubled calls': () => calling((callee) => `max(${callee}, ${callee}) + 1`),
};
export type Shape = keyof typeof SHAPES;

const peakMib = (): number => process.resourceUsage().maxRSS / 1024;
const checkCap = (): void => assert.ok(peakMib() < Number(process.argv[4]), 'past the cap on memory');
setInterval(checkCap, 20).unref();

await using gpu = await openDevice({ pipelineCache: false });

async function evaluate(functions: string): Promise<void> {
  const shader = `#version 450
    layout(binding = 0) buffer Data { uint value; };
    ${functions}
    void main() { value = f(value); }`;
  using pipeline = await gpu.createComputePipeline({ shader });
  const data = Uint32Array.of(size - 1);
  using Data = gpu.createBuffer({ data });
  await gpu.submit((cmd) => cmd.dispatch(pipeline, { groups: 1, bind: { Data } }));
  await Data.read({ into: data });
  assert.equal(data[0], size);
}

// The first shader of a process also pays for starting the compilers.
await evaluate('uint f(uint x) { return x + 1; }');
const start = process.cpuUsage();
const refused = await evaluate(SHAPES[process.argv[2] as Shape]()).then(
  () => false,
  (error: unknown) => {
    const isRefusal = error instanceof ShaderError || error instanceof UnsupportedError;
    if (isRefusal && error.message.includes('limit')) return true;
    throw error;
  },
);
const { user, system } = process.cpuUsage(start);
checkCap();
console.log(
  JSON.stringify({ milliseconds: (user + system) / 1000, peakMib: peakMib(), refused } satisfies Measurement),
);
