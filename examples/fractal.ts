// Four compute passes in one submit, each reading what the last wrote, with no barrier in sight: escape times and
// their histogram; a prefix sum that spreads the palette evenly; colours, and a queue of the pixels on an edge; and
// more samples for just those, in an indirect dispatch whose size the GPU has worked out.
import type { ComputePipeline } from 'scoria';
import type { Example } from './support/example.js';

const [WIDTH, HEIGHT] = [1280, 720];
const STEPS = 512;

const COMMON = `
layout(binding = 0, r32f) uniform image2D times;
layout(binding = 1, rgba8) uniform writeonly image2D picture;
layout(binding = 2) buffer Histogram { uint counts[STEPS]; };
layout(binding = 3) buffer Groups { uint groupCount; };
layout(binding = 4) buffer Queue { uint queued; uint edges[]; };

// How many steps the point takes to escape, with a fraction that hides the bands; 0 if it never does.
float escapeTime(vec2 pixel) {
  vec2 c = vec2(-0.7453, 0.1127) + (pixel - vec2(WIDTH, HEIGHT) / 2) * (0.0065 / HEIGHT), z = c;
  for (int i = 1; i < STEPS; i++) {
    z = vec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    if (dot(z, z) > 256) return max(i + 1 - log2(log2(dot(z, z)) / 8), 1);
  }
  return 0;
}

// The share of the picture that escapes sooner.
float rankOf(float time) {
  int bin = clamp(int(time), 1, STEPS - 1);
  return time == 0 ? 1 : mix(counts[bin - 1], counts[bin], fract(time)) / counts[STEPS - 1];
}

vec3 lightOf(float time) {
  const vec3 STOPS[] = { {0.001, 0.002, 0.012}, {0.005, 0.04, 0.15}, {0.05, 0.35, 0.55}, {0.95, 0.9, 0.7}, {0.9, 0.25, 0.01}, {0.08, 0, 0.02} };
  float place = pow(rankOf(time), 1.4) * 4.999;
  return mix(STOPS[int(place)], STOPS[int(place) + 1], fract(place));
}

void paint(ivec2 pixel, vec3 light) { imageStore(picture, pixel, vec4(pow(light, vec3(1 / 2.2)), 1)); }`;

const ESCAPE = `
layout(local_size_x = 8, local_size_y = 8) in;
void main() {
  float time = escapeTime(gl_GlobalInvocationID.xy + 0.5);
  imageStore(times, ivec2(gl_GlobalInvocationID), vec4(time));
  if (time > 0) atomicAdd(counts[min(int(time), STEPS - 1)], 1);
}`;

const SCAN = `
layout(local_size_x = STEPS) in;
shared uint sums[STEPS];
void main() {
  uint i = gl_LocalInvocationIndex, sum = counts[i];
  for (uint reach = 1; reach < STEPS; reach *= 2) {
    sums[i] = sum;
    barrier();
    if (i >= reach) sum += sums[i - reach];
    barrier();
  }
  counts[i] = sum;
}`;

const COLOUR = `
layout(local_size_x = 8, local_size_y = 8) in;
float timeAt(ivec2 pixel) { return imageLoad(times, clamp(pixel, ivec2(0), ivec2(WIDTH, HEIGHT) - 1)).r; }
void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID);
  paint(pixel, lightOf(timeAt(pixel)));
  float rank = rankOf(timeAt(pixel)), contrast = 0;
  for (int i = 0; i < 9; i++) contrast = max(contrast, abs(rankOf(timeAt(pixel + ivec2(i % 3, i / 3) - 1)) - rank));
  if (contrast < 0.04) return;
  uint place = atomicAdd(queued, 1);
  edges[place] = pixel.y * WIDTH + pixel.x;
  if (place % 64 == 0) atomicAdd(groupCount, 1);
}`;

const REFINE = `
layout(local_size_x = 64) in;
void main() {
  if (gl_GlobalInvocationID.x >= queued) return;
  uint edge = edges[gl_GlobalInvocationID.x];
  ivec2 pixel = ivec2(edge % WIDTH, edge / WIDTH);
  vec3 light = vec3(0);
  for (int i = 0; i < 9; i++) light += lightOf(escapeTime(pixel + (vec2(i % 3, i / 3) + 0.5) / 3));
  paint(pixel, light / 9);
}`;

export default {
  summary: 'the Mandelbrot set in four compute passes: atomics, a prefix sum and an indirect dispatch',
  async run(context): Promise<void> {
    const { gpu } = context;
    const compile = (body: string): Promise<ComputePipeline> =>
      gpu.createComputePipeline({
        shader: { source: `#version 460${COMMON}${body}`, defines: { WIDTH, HEIGHT, STEPS } },
      });
    const [escape, scan, colour, refine] = await Promise.all([ESCAPE, SCAN, COLOUR, REFINE].map(compile));

    using times = gpu.createImage({ width: WIDTH, height: HEIGHT, format: 'r32float' });
    using picture = gpu.createImage({ width: WIDTH, height: HEIGHT, format: 'rgba8unorm' });
    using Histogram = gpu.createBuffer({ size: STEPS * 4 });
    using Groups = gpu.createBuffer({ data: Uint32Array.of(0, 1, 1) });
    using Queue = gpu.createBuffer({ size: (1 + WIDTH * HEIGHT) * 4 });
    const bind = { times, picture, Histogram, Groups, Queue };
    const groups = [WIDTH / 8, HEIGHT / 8];

    const { timings } = await gpu.submit((cmd) => {
      cmd.time('escape', () => cmd.dispatch(escape, { groups, bind }));
      cmd.time('scan', () => cmd.dispatch(scan, { groups: 1, bind }));
      cmd.time('colour', () => cmd.dispatch(colour, { groups, bind }));
      cmd.time('refine', () => cmd.dispatch(refine, { indirect: Groups, bind }));
    });

    const [queued] = new Uint32Array((await Queue.read({ size: 4 })).buffer);
    for (const [pass, time] of Object.entries(timings)) console.log(`  ${pass.padEnd(8)}${time.toFixed(2)} ms`);
    console.log(`  ${Math.round((100 * queued) / (WIDTH * HEIGHT))}% of the pixels took nine more samples`);
    await context.save('fractal', picture);
  },
} satisfies Example;
