// Each image-processing instruction beside the plain loop that one would write by hand, on the same picture.
import assert from 'node:assert/strict';
import type { Bindings, CommandEncoder, Device, Image } from 'scoria';
import { BUDGET_MILLISECONDS, printTable, type Row, type Suite } from './harness.js';
import { type Contest, contestsFor } from './instructions/contests.js';

const DECLARATIONS = `#version 460
  #extension GL_QCOM_image_processing : require
  #extension GL_QCOM_image_processing2 : require
  #extension GL_EXT_samplerless_texture_functions : require
  layout(binding = 0) uniform texture2D source;
  layout(binding = 1) uniform texture2D reference;
  layout(binding = 2) uniform texture2DArray kernel;
  layout(binding = 3) uniform sampler state;
  layout(binding = 4) readonly buffer Weights { float weights[]; };
  ivec2 last;
  vec4 fetch(ivec2 at) { return texelFetch(source, clamp(at, ivec2(0), last), 0); }`;
const FULL_SCREEN = `#version 460
  void main() { gl_Position = vec4(vec2((gl_VertexIndex << 1) & 2, gl_VertexIndex & 2) * 2 - 1, 0, 1); }`;
const MIN_ROUNDS = 9;

type Recorder = (cmd: CommandEncoder) => void;

function noise(gpu: Device, format: 'r8unorm' | 'rgba8unorm', seed: number): Image {
  const [width, height] = gpu.adapter.type === 'software' ? [384, 216] : [3840, 2160];
  const data = new Uint8Array(width * height * (format === 'r8unorm' ? 1 : 4));
  for (let at = 0, state = seed; at < data.length; at++)
    data[at] = (state = (Math.imul(state, 1664525) + 1013904223) | 0) >>> 24;
  return gpu.createImage({ width, height, format, data, usage: ['sampled', 'block-match'] });
}

function assertAlike(ours: ArrayLike<number>, theirs: ArrayLike<number>, title: string): void {
  let [difference, variety] = [0, 0];
  for (let at = 4; at < ours.length; at++) {
    difference = Math.max(difference, Math.abs(ours[at] - theirs[at]));
    variety |= theirs[at] ^ theirs[at - 4];
  }
  assert.ok(variety > 0 && difference <= 1, `${title}: the pictures are flat, or differ by ${difference}`);
}

/** `body` returns the colour at the pixel `at`. */
async function prepare(
  gpu: Device,
  body: string,
  inFragment: boolean,
  bind: Bindings,
  image: Image,
): Promise<Recorder> {
  const last = body.includes('fetch(') ? 'last = textureSize(source, 0) - 1;' : '';
  const shared = `${DECLARATIONS}\nvec4 colourAt(ivec2 at) { ${last} ${body} }`;
  if (inFragment) {
    const fragment = `${shared}
      layout(location = 0) out vec4 colour;
      void main() { colour = colourAt(ivec2(gl_FragCoord.xy)); }`;
    const pipeline = await gpu.createGraphicsPipeline({
      vertex: FULL_SCREEN,
      fragment,
      targets: [{ format: image.format }],
    });
    return (cmd) =>
      cmd.render({ color: [{ image }] }, (pass) => {
        pass.setPipeline(pipeline);
        pass.bind(bind);
        pass.draw(3);
      });
  }
  const shader = `${shared}
    layout(local_size_x = 16, local_size_y = 8) in;
    layout(binding = 5, rgba8) uniform writeonly image2D result;
    void main() { imageStore(result, ivec2(gl_GlobalInvocationID.xy), colourAt(ivec2(gl_GlobalInvocationID.xy))); }`;
  const pipeline = await gpu.createComputePipeline({ shader });
  return (cmd) =>
    cmd.dispatch(pipeline, { groups: [image.width / 16, image.height / 8], bind: { ...bind, result: image } });
}

/** A software driver shares its cores with other programs, so its time is the CPU's. */
async function timeOnce(gpu: Device, record: Recorder): Promise<number> {
  const start = process.cpuUsage();
  const { timings } = await gpu.submit((cmd) => cmd.time('work', () => record(cmd)));
  const { user, system } = process.cpuUsage(start);
  return gpu.adapter.type === 'software' ? (user + system) / 1000 : timings.work;
}

async function race(gpu: Device, contest: Contest, [source, reference]: readonly Image[]): Promise<Row> {
  const { title, inFragment = false, kernel } = contest;
  const { width, height } = source;
  const bind = {
    state: gpu.createSampler({ imageProcessing: true, unnormalizedCoordinates: true, ...contest.sampler }),
    ...(kernel && { kernel: gpu.createWeightView(kernel) }),
    ...(contest.weights && { Weights: gpu.createBuffer({ data: contest.weights }) }),
  };
  const targets = [0, 1].map(() => gpu.createImage({ width, height, format: 'rgba8unorm' }));
  const recorders = await Promise.all(
    [contest.instruction, contest.loop].map((body, at) =>
      prepare(gpu, body, inFragment, { ...bind, source, reference }, targets[at]),
    ),
  );
  for (const record of recorders) await gpu.submit(record);
  const [ours, theirs] = await Promise.all(targets.map(async (target) => (await target.read()).data));
  assertAlike(ours, theirs, title);

  const times: number[][] = [[], []];
  const end = performance.now() + BUDGET_MILLISECONDS;
  while (times[0].length < MIN_ROUNDS || performance.now() < end) {
    for (const [at, record] of recorders.entries()) times[at].push(await timeOnce(gpu, record));
  }
  for (const resource of [...Object.values(bind), ...targets]) resource.dispose();
  const goal = gpu.adapter.type === 'software' ? 1 / 1.3 : 0.95;
  return { title, outcomes: { scoria: times[0], 'plain loop': times[1] }, goals: { 'plain loop': goal } };
}

export default {
  summary: "Qualcomm's instructions, against loops written by hand",
  async run(gpu) {
    const pictures = {
      r8unorm: [1, 2].map((seed) => noise(gpu, 'r8unorm', seed)),
      rgba8unorm: [1, 2].map((seed) => noise(gpu, 'rgba8unorm', seed)),
    };
    const rows: Row[] = [];
    for (const contest of contestsFor(gpu))
      rows.push(await race(gpu, contest, pictures[contest.format ?? 'rgba8unorm']));
    const [{ width, height }] = pictures.r8unorm;
    printTable(`${width} x ${height}, on the ${gpu.imageProcessing.path} path`, rows);
  },
} satisfies Suite;
