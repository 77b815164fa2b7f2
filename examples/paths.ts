// A ray-tracing pipeline. support/path-tracer.ts builds the scene and records the trace.
import type { Example } from './support/example.js';
import { createPathTracer } from './support/path-tracer.js';

export default {
  summary: 'a path tracer, with glass, metal and 400 instances',
  features: ['rayTracingPipeline'],
  async run(context): Promise<void> {
    const { gpu } = context;
    const [width, height, samples] = gpu.adapter.type === 'software' ? [480, 270, 16] : [1920, 1080, 256];
    const tracer = await createPathTracer(gpu);
    const target = gpu.createImage({ width, height, format: 'rgba8unorm' });
    const { timings } = await gpu.submit((cmd) => cmd.time('paths', () => tracer.record(cmd, target, samples)));
    console.log(`  ${samples} paths for each pixel in ${timings.paths.toFixed(0)} ms`);
    await context.save('paths', target);
  },
} satisfies Example;
