import assert from 'node:assert/strict';
import { reflectShader } from 'scoria';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { createPipeline, drawInto, fragmentOf, valuesOf, vertexAt } from './support.js';

const CAMERA = 'layout(set = 1, binding = 2) uniform Camera { vec3 fog; mat4 view; } camera;';
const vertex = `${CAMERA}
  layout(location = 3) in vec4 position;
  layout(location = 0) out float depth;
  void main() { gl_Position = camera.view * position; depth = position.z; }`;
const fragment = `${CAMERA}
  layout(binding = 0, r32f) uniform image2D unused;
  layout(push_constant) uniform Push { float gain; };
  layout(location = 0) in float depth;
  layout(location = 0) out vec4 color;
  void main() { color = vec4(camera.fog * gain, depth); }`;

describe('public reflection', () => {
  const t = useValidatedDevice();

  it("joins a pipeline's stages, as plain data, without what extensions add", async () => {
    const shadingRate = { palette: ['2x2'] };
    const vertexBuffers = [{ arrayStride: 16, attributes: [{ shaderLocation: 3, offset: 0, format: 'float32x4' }] }];
    const targets = [{ format: 'rgba8unorm' }];
    const pipeline = await t.gpu.createGraphicsPipeline({ vertex, fragment, vertexBuffers, targets, shadingRate });
    const { reflection } = pipeline;
    const summary = (slots) => slots.map(({ name, location, components }) => [name, location, components]);
    assert.deepEqual(
      [summary(reflection.inputs), summary(reflection.outputs)],
      [[['position', 3, 4]], [['color', 0, 4]]],
    );
    const image = { dimension: '2d', multisampled: false, sampledKind: 'float', format: 'r32float' };
    assert.deepEqual(reflection.bindings, [
      {
        name: 'unused',
        aliases: ['0.0'],
        set: 0,
        binding: 0,
        kind: 'storage-image',
        stages: [],
        written: false,
        image,
      },
      {
        name: 'camera',
        aliases: ['Camera', '1.2'],
        set: 1,
        binding: 2,
        kind: 'uniform-buffer',
        stages: ['vertex', 'fragment'],
        written: false,
      },
    ]);
    const { size, members } = reflection.blocks.camera;
    assert.deepEqual(
      [size, ...members.map(({ name, offset, used }) => [name, offset, used])],
      [80, ['fog', 0, true], ['view', 16, true]],
    );
    assert.equal(reflection.pushConstants.members[0].name, 'gain');
    assert.deepEqual(JSON.parse(JSON.stringify(reflection)), reflection);
    members[0].offset = 99;
    assert.equal(pipeline.reflection.blocks.camera.members[0].offset, 0);
  });

  it('gives a name that two stages use for different blocks to the last, as binding does', async () => {
    const block = (binding) => `layout(binding = ${binding}) uniform UBO { uint a; } ubo;`;
    const corners = [
      [-1, -1],
      [3, -1],
      [-1, 3],
    ];
    const vertex = vertexAt(corners, 'tens = ubo.a;').replace(
      'void',
      `${block(0)} layout(location = 0) flat out uint tens; void`,
    );
    const fragment = fragmentOf('uint', 'tens * 10 + ubo.a', `${block(1)} layout(location = 0) flat in uint tens;`);
    const [pipeline, other] = [await createPipeline(t.gpu, { vertex, fragment }), await createPipeline(t.gpu)];
    assert.deepEqual(Object.keys(pipeline.reflection.blocks), ['0.0', 'ubo']);
    const image = t.createImage({ width: 1, height: 1, format: 'r8uint' });
    const drawWith = (bindings) =>
      drawInto(t.gpu, { color: [{ image }] }, other, (pass) => {
        pass.bind(bindings);
        pass.setPipeline(pipeline);
        pass.draw(3);
      });
    await drawWith({ '0.0': { a: 1 }, ubo: { a: 2 } });
    assert.deepEqual(await valuesOf(image), [12]);
    await assertInvalid(() => drawWith({ ubo: { a: 2 } }), 'bind.0.0');
  });

  it('needs no device for one shader', async () => {
    const source =
      'layout(local_size_x_id = 1, local_size_y = 2) in; layout(constant_id = 7) const bool FAST = true; void main() {}';
    const shader = { source, constants: { 1: 8 } };
    const reflection = await reflectShader(shader, 'compute');
    assert.deepEqual(reflection.workgroupSize, [8, 2, 1]);
    assert.deepEqual(
      reflection.constants.find(({ id }) => id === 7),
      { name: 'FAST', id: 7, kind: 'bool' },
    );
    assert.deepEqual((await t.gpu.createComputePipeline({ shader })).reflection, reflection);
    await assertInvalid(() => reflectShader(shader, 'comp'), 'stage');
  });
});
