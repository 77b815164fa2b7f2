// The path tracer of examples/paths.ts, beside the same shaders and scene in plain C++.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadShader } from '#shader';
import { openDevice } from 'scoria';
import { createPathTracer, OBJECTS, type PathTracer, SHADERS } from '../examples/support/path-tracer.js';
import { FOLDER, peerEnvironment, plainCommand } from './contest.js';
import { measure, type Outcome, printTable, readJsonLines, type Row, type Suite } from './harness.js';

async function writeInputs({ meshes, materials }: PathTracer): Promise<void> {
  const write = (name: string, data: Uint8Array | Uint32Array): void => writeFileSync(join(FOLDER, name), data);
  for (const stage of ['rayGeneration', 'miss', 'closestHit'] as const)
    write(stage, (await loadShader(SHADERS[stage], stage, stage)).code);
  for (const [i, mesh] of meshes.entries())
    for (const part of ['vertices', 'indices'] as const) write(`mesh${i}.${part}`, await mesh[part].read());
  write('materials', await materials.read());
  const instances = OBJECTS.flatMap(({ mesh, transform }) => {
    const rows = Float32Array.from({ length: 12 }, (_, i) => transform[(i % 4) * 4 + (i >> 2)]);
    return [...new Uint32Array(rows.buffer), mesh | 0xff00_0000, 0, mesh, 0];
  });
  write('instances', Uint32Array.from(instances));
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
      const job = [width, height, samples].map(String);
      const { values, failure } = readJsonLines<{ outcome: Outcome }>([...command, ...job], peerEnvironment(adapter));
      assert.equal(failure, undefined);
      const scoria = await measure(
        () => gpu.submit((cmd) => tracer.record(cmd, target, samples)),
        async () => checkAlike((await target.read()).data, readFileSync(join(FOLDER, 'frame'))),
      );
      const title = `${width}x${height}, ${samples} paths of up to 8 rays for each pixel`.replace(
        ' 1 paths',
        ' 1 path',
      );
      rows.push({ title, outcomes: { scoria, 'C++': values[0].outcome }, goals: { 'C++': 1 / 1.05 } });
    }
    printTable('Path tracing', rows);
  },
} satisfies Suite;
