import assert from 'node:assert/strict';
import { hasLayer, useValidatedDevice } from '../support/device.js';
import { createPipeline, fragmentOf, glsl, range, valuesOf } from './support.js';

// lavapipe maps memory for each descriptor set, and a process may have 65,530 mappings.
for (const [count, validation] of [
  [3000, hasLayer],
  [70_000, false],
]) {
  describe(`${count} changes of bindings in one submit`, () => {
    const t = useValidatedDevice({ validation });

    it('keep the state of their pass', async () => {
      const { gpu } = t;
      const [side, format] = [300, 'r32uint'];
      const pipeline = await gpu.createGraphicsPipeline({
        vertex: `#version 450
          layout(location = 0) in vec2 corner;
          layout(binding = 0) uniform Draw { uint index; };
          layout(push_constant) uniform Push { uint gain; };
          layout(location = 0) flat out uint value;
          void main() {
            value = index * gain;
            gl_Position = vec4((vec2(index % ${side}, index / ${side}) + corner) * 2 / ${side} - 1, 0, 1);
          }`,
        fragment: `#version 450
          layout(location = 0) flat in uint value;
          layout(location = 0) out uint color;
          void main() { color = value; }`,
        vertexBuffers: [{ arrayStride: 8, attributes: [{ shaderLocation: 0, offset: 0, format: 'float32x2' }] }],
        targets: [{ format }],
      });
      const image = t.createImage({ width: side, height: side, format });
      const list = gpu.createCommandList((cmd) => {
        cmd.render({ color: [{ image, clear: [7, 0, 0, 0] }] }, (pass) => {
          pass.setPipeline(pipeline);
          pass.setVertexBuffer(0, t.createBuffer({ data: Float32Array.of(0, 0, 1.5, 0, 0, 1.5) }));
          pass.setIndexBuffer(t.createBuffer({ data: Uint32Array.of(2, 1, 0) }), 'uint32');
          pass.setScissorRect(1, 0, side, side);
          pass.push({ gain: 3 });
          for (let index = 0; index < count; index++) {
            pass.bind({ Draw: { index } });
            pass.drawIndexed(3);
          }
        });
      });
      void gpu.submit(list);
      const expected = new Uint32Array(side * side).map((_, i) => (i < count && i % side > 0 ? i * 3 : 7));
      assert.deepEqual((await image.read()).data, expected);
    });

    it('all reach their dispatches, except those inside a cmd.time that threw', async () => {
      const { gpu } = t;
      const kernel = await gpu.createComputePipeline({
        shader: `#version 450
          layout(binding = 0) buffer Sum { uint sum; };
          layout(binding = 1) readonly buffer Term { uint term; };
          void main() { sum += term; }`,
      });
      const Sum = t.createBuffer({ size: 4 });
      const add = (cmd, times) => {
        for (let term = 1; term <= times; term++) cmd.dispatch(kernel, { groups: 1, bind: { Sum, Term: { term } } });
      };
      const failing = (cmd) => {
        add(cmd, 1500);
        assert.fail('on purpose');
      };
      void gpu.submit((cmd) => {
        add(cmd, 10);
        assert.throws(() => cmd.time('failing', () => failing(cmd)), /on purpose/);
        add(cmd, count);
      });
      assert.equal(new Uint32Array((await Sum.read()).buffer)[0], 55 + (count * (count + 1)) / 2);
    });
  });
}

describe('a pass that reads more buffers than barriers keep track of', () => {
  const t = useValidatedDevice();
  const count = 700;

  /** Point i takes its value from buffer i. */
  async function createScene() {
    const pipeline = await createPipeline(t.gpu, {
      format: 'r32uint',
      primitive: { topology: 'point-list' },
      vertexBuffers: [{ arrayStride: 0, attributes: [{ shaderLocation: 0, offset: 0, format: 'uint32' }] }],
      vertex: glsl(`layout(location = 0) in uint given;
        layout(location = 0) flat out uint value;
        void main() { value = given; gl_PointSize = 1; gl_Position = vec4((gl_VertexIndex * 2 + 1.0) / ${count} - 1, 0, 0, 1); }`),
      fragment: fragmentOf('uint', 'value', 'layout(location = 0) flat in uint value;'),
    });
    const image = t.createImage({ width: count, height: 1, format: 'r32uint' });
    const buffers = range(count).map(() => t.createBuffer({ size: 4 }));
    const render = (cmd) =>
      cmd.render({ color: [{ image, clear: [9, 0, 0, 0] }] }, (pass) => {
        pass.setPipeline(pipeline);
        buffers.forEach((buffer, i) => [pass.setVertexBuffer(0, buffer), pass.draw(1, 1, i)]);
      });
    return { image, last: buffers.at(-1), render };
  }

  it('still comes between the writes to the last of them', async () => {
    const { image, last, render } = await createScene();
    await t.gpu.submit((cmd) => {
      cmd.fillBuffer(last, 5);
      render(cmd);
      assert.throws(() => last.write(Uint32Array.of(7)), /would run before/);
      cmd.fillBuffer(last, 6);
    });
    assert.deepEqual(await valuesOf(image), [...Array(count - 1).fill(0), 5]);
  });

  it('still needs the last of them, as a command list', async () => {
    const { last, render } = await createScene();
    const list = t.gpu.createCommandList(render);
    last.dispose();
    await assert.rejects(t.gpu.submit(list), /has been disposed/);
  });
});
