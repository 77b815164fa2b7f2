import assert from 'node:assert/strict';
import { hasLayer, useValidatedDevice } from '../support/device.js';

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
