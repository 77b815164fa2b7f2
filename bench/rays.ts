// The path tracer of examples/paths.ts, beside the same shaders and scene in plain C++.
import assert from 'node:assert/strict';
import { loadShader } from '#shader';
import { openDevice } from 'scoria';
import { createPathTracer, OBJECTS, type PathTracer, SHADERS } from '../examples/support/path-tracer.js';
import { plainCommand, timePlainFrame, writePeerInput } from './contest.js';
import { measure, printTable, type Row, type Suite } from './harness.js';

async function writeInputs({ meshes, materials }: PathTracer): Promise<void> {
  for (const stage of ['rayGeneration', 'miss', 'closestHit'] as const)
    writePeerInput(stage, (await loadShader(SHADERS[stage], stage, stage)).code);
  for (const [i, mesh] of meshes.entries())
    for (const part of ['vertices', 'indices'] as const) writePeerInput(`mesh${i}.${part}`, await mesh[part].read());
  writePeerInput('materials', await materials.read());
  // Each is a VkAccelerationStructureInstanceKHR, with the number of its mesh in place of an address.
  const instances = OBJECTS.flatMap(({ mesh, transform }) => {
    const rows = Float32Array.from({ length: 12 }, (_, i) => transform[(i % 4) * 4 + (i >> 2)]);
    return [...new Uint32Array(rows.buffer), mesh | 0xff00_0000, 0, mesh, 0];
  });
  writePeerInput('instances', Uint32Array.from(instances));
}

/** A path that grazes an edge may go either way. */
function checkAlike(ours: Uint8Array, theirs: Uint8Array): void {
  assert.equal(ours.length, theirs.length);
  const differing = ours.reduce((count, value, i) => count + (Math.abs(value - theirs[i]) > 1 ? 1 : 0), 0);
  assert.ok(new Set(ours).size > 100 && differing < ours.length / 1000, `${differing} values differ`);
}

export default {
  summary: 'a path-traced frame, recorded and run, beside plain C++',
  async run({ adapter }): Promise<void> {
    if (!adapter.features.has('rayTracingPipeline')) return console.log('The adapter has no ray-tracing pipelines.');
    await using gpu = await openDevice({ adapter, features: ['rayTracingPipeline'] });
    const [width, height] = adapter.type === 'software' ? [240, 135] : [1920, 1080];
    const command = await plainCommand('rays', adapter);
    const tracer = await createPathTracer(gpu);
    await writeInputs(tracer);
    const target = gpu.createImage({ width, height, format: 'rgba8unorm' });
    const rows: Row[] = [];
    for (const samples of [1, 8]) {
      const plain = timePlainFrame(command, adapter, [width, height, samples]);
      const scoria = await measure(
        () => gpu.submit((cmd) => tracer.record(cmd, target, samples)),
        async () => checkAlike((await target.read()).data, plain.pixels),
      );
      const title = `${width}x${height}, ${samples} path${samples > 1 ? 's' : ''} of up to 8 rays for each pixel`;
      rows.push({ title, outcomes: { scoria, 'C++': plain.outcome }, goals: { 'C++': 1 / 1.05 } });
    }
    printTable('Path tracing', rows);
  },
} satisfies Suite;
