// The frame of examples/meshlets.ts, beside the same shaders and scene in plain C++.
import assert from 'node:assert/strict';
import { loadShader } from '#shader';
import { openDevice } from 'scoria';
import { cameraFor, createField, SHADERS, TASKS, TRIANGLES } from '../examples/support/meshlets.js';
import { plainCommand, timePlainFrame, writePeerInput } from './contest.js';
import { measure, printTable, type Row, type Suite } from './harness.js';

/** Where two meshlets meet at one depth, either may be drawn first. */
function checkAlike(ours: Uint8Array, theirs: Uint8Array): void {
  const differing = ours.filter((value, i) => value !== theirs[i]).length;
  assert.ok(new Set(ours).size > 100 && differing < ours.length / 10_000, `${differing} values differ`);
}

export default {
  summary: 'a frame of culled meshlets, recorded and run, beside plain C++',
  async run({ adapter }): Promise<void> {
    if (!adapter.features.has('meshShader')) return console.log('The adapter has no mesh shaders.');
    await using gpu = await openDevice({ adapter, features: ['meshShader'] });
    const isSoftware = adapter.type === 'software';
    const [width, height] = isSoftware ? [480, 270] : [1920, 1080];
    const command = await plainCommand('meshlets', adapter);
    const field = await createField(gpu);
    const camera = cameraFor(width / height);
    // The peer gets the shaders as written, and pays for none of scoria's clamping.
    for (const stage of ['task', 'mesh', 'fragment'] as const)
      writePeerInput(stage, (await loadShader({ source: SHADERS[stage], uncheckedIndices: true }, stage, stage)).code);
    for (const [name, buffer] of Object.entries(field.buffers)) writePeerInput(name, await buffer.read());
    writePeerInput('Camera', field.pipeline.pack('Camera', camera));
    const image = gpu.createImage({ width, height, format: 'rgba8unorm' });
    const depth = { image: gpu.createImage({ width, height, format: 'depth32float' }), clear: 1 };
    const rows: Row[] = [];
    for (const rings of isSoftware ? [4] : [8, 32]) {
      const plain = timePlainFrame(command, adapter, [width, height, TASKS, rings]);
      const scoria = await measure(
        () =>
          gpu.submit((cmd) =>
            cmd.render({ color: [{ image, clear: [0, 0, 0, 0] }], depth }, (pass) => field.draw(pass, camera, rings)),
          ),
        async () => checkAlike((await image.read()).data, plain.pixels),
      );
      const title = `${width}x${height}, ${(TRIANGLES * rings ** 2).toLocaleString('en')} triangles before culling`;
      rows.push({ title, outcomes: { scoria, 'C++': plain.outcome }, goals: { 'C++': 1 / 1.05 } });
    }
    printTable('Mesh shading', rows);
  },
} satisfies Suite;
