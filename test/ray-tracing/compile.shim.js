// These drivers check and compile everything, but run nothing, so the layer's silence is the result.
import assert from 'node:assert/strict';
import { useDeviceWith } from '../support/device.js';
import { needFeature } from '../support/skip.js';
import { EVERY_STAGE } from './shaders.js';
import { createTracers, down, shoot, triangleAt } from './support.js';

describe('ray tracing and addresses on a driver with no GPU', () => {
  const t = useDeviceWith('rayQuery', 'rayTracingPipeline');
  const buffer = (data) => t.own(t.gpu.createBuffer({ data }));

  it('builds, refits, compacts and traces in each way that the adapter has', async function () {
    needFeature(this, t.gpu, 'accelerationStructure');
    const { gpu } = t;
    const vertices = buffer(Float32Array.from(triangleAt(1)));
    const structures = [
      { triangles: [{ vertices, indices: buffer(Uint32Array.of(0, 1, 2)) }] },
      { boxes: [{ bounds: vertices }] },
    ].map((options) => t.own(gpu.createAccelerationStructure({ ...options, updatable: true })));
    const scene = t.own(gpu.createAccelerationStructure({ instances: structures.map((structure) => ({ structure })) }));
    for (const structure of structures) structure.update();
    await structures[0].compact();
    const tracers = Object.values(await createTracers(gpu));
    assert.ok(tracers.length > 0);
    for (const tracer of tracers) await shoot(gpu, tracer, scene, [down(0, 0)]);
  });

  it('compiles every stage, or refuses', async () => {
    const creation = t.gpu.createRayTracingPipeline(EVERY_STAGE);
    if (t.gpu.adapter.features.has('rayTracingPipeline')) assert.equal((await creation).disposed, false);
    else await assert.rejects(creation, { name: 'UnsupportedError', remedy: /lacks it/ });
  });

  it('takes a buffer for a pointer', async () => {
    const kernel = await t.gpu.createComputePipeline({
      shader: `#version 460
        #extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Cell { uint value; };
        layout(push_constant) uniform Push { Cell cell; };
        void main() { cell.value++; }`,
    });
    const cell = buffer(Uint32Array.of(1));
    await t.gpu.submit((cmd) => cmd.dispatch(kernel, { groups: 1, push: { cell } }));
    assert.equal(typeof cell.address, 'bigint');
  });
});
