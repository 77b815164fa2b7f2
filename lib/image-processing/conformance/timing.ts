// How long each instruction takes on every pixel of a picture.
import type { Bindings } from '../../core/index.js';
import { glslFor, Harness, type TestDevice } from './harness.js';
import { type Subject, SUBJECTS } from './subjects.js';

/** The side of a kernel, a box and a block. */
const SIDE = 8;
const WINDOW = { width: 4, height: 4 };
const GROUP = 8;
const RUNS = 5;

export const TIMED_WORK = `kernels, boxes and blocks of ${SIDE}x${SIDE}, and windows of ${WINDOW.width}x${WINDOW.height}`;

const AT_EACH_PIXEL = `
  layout(local_size_x = ${GROUP}, local_size_y = ${GROUP}) in;
  layout(binding = 3, rgba16f) uniform writeonly image2D result;
  layout(push_constant) uniform Push { float scale; };
  void main() {
    const vec2 at = gl_GlobalInvocationID.xy;
    const Point point = Point((at + 0.5) * scale, floor(at / ${SIDE}) * ${SIDE}, vec2(${SIDE}));
    imageStore(result, ivec2(at), evaluate(point, point.size));
  }`;

function inputsFor(harness: Harness, subject: Subject, size: number): Bindings {
  const { gpu } = harness;
  const matches = 'operation' in subject && subject.operation.operands.includes('block');
  const [format, channels] = matches ? (['r8unorm', 1] as const) : (['rgba8unorm', 4] as const);
  // Noise, since a GPU may compress a flat picture.
  const data = new Uint8Array(size * size * channels).map((_, at) => Math.imul(at, Math.imul(at, 0x9e3779b1)) >>> 24);
  const usage = [matches ? 'block-match' : 'sampled'] as const;
  const first = harness.keep(gpu.createImage({ width: size, height: size, format, data, usage }));
  if ('mode' in subject) return { first, state: harness.keep(gpu.createSampler({})) };

  const { kind } = subject.operation;
  const blockMatchWindow = kind === 'window' ? { windowExtent: WINDOW } : undefined;
  const sampling = { imageProcessing: true, unnormalizedCoordinates: true, addressMode: 'clamp-to-border' } as const;
  const state = harness.keep(gpu.createSampler({ ...sampling, blockMatchWindow }));
  if (kind !== 'weighted') return { first, second: first, state };
  const even = (count: number): Float32Array => new Float32Array(count).fill(1 / count);
  const second = gpu.createWeightView({
    filterSize: { width: SIDE, height: SIDE },
    filterCenter: { x: SIDE / 2, y: SIDE / 2 },
    numPhases: 1,
    weights: subject.separable ? { horizontal: even(SIDE), vertical: even(SIDE) } : even(SIDE ** 2),
  });
  return { first, second: harness.keep(second), state };
}

async function time(harness: Harness, subject: Subject, size: number): Promise<number> {
  const { gpu } = harness;
  const pipeline = harness.keep(await gpu.createComputePipeline({ shader: glslFor(subject.name) + AT_EACH_PIXEL }));
  const result = harness.keep(gpu.createImage({ width: size, height: size, format: 'rgba16float' }));
  const dispatch = {
    groups: [size / GROUP, size / GROUP],
    bind: { ...inputsFor(harness, subject, size), result },
    push: { scale: 'mode' in subject ? 1 / size : 1 },
  };
  const times: number[] = [];
  // A submit for each run keeps every one far shorter than a driver's watchdog allows.
  while (times.length < RUNS) {
    const { timings } = await gpu.submit((cmd) => cmd.time('run', () => cmd.dispatch(pipeline, dispatch)));
    times.push(timings.run);
  }
  return times.sort((a, b) => a - b)[RUNS >> 1];
}

/** Median milliseconds on a square picture, by each check's name. An instruction that cannot run is left out. */
export async function timeInstructions(gpu: TestDevice, size: number): Promise<Partial<Record<string, number>>> {
  const times: Partial<Record<string, number>> = {};
  for (const subject of SUBJECTS) {
    const harness = new Harness(gpu);
    // The conformance checks report why an instruction fails.
    times[subject.title] = await time(harness, subject, size).catch(() => undefined);
    harness.dispose();
  }
  return times;
}
