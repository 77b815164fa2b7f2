import assert from 'node:assert/strict';
import { useValidatedDevice } from '../support/device.js';

const SIDE = 128;
// Enough for several segments, which are replayed on as many threads as there are cores.
const DRAWS = SIDE * SIDE;
const format = 'rgba8unorm';

const vertex = `#version 450
  layout(location = 0) in vec2 corner;
  layout(push_constant) uniform Push { uint index; float gain; };
  void main() { gl_Position = vec4((vec2(index % ${SIDE}, index / ${SIDE}) + corner) * 2 / ${SIDE} - 1, 0, gain); }`;
const fragment = `#version 450
  layout(binding = 0) uniform sampler2D tone;
  layout(location = 0) out vec4 color;
  void main() { color = texelFetch(tone, ivec2(0), 0); }`;
const vertexBuffers = [{ arrayStride: 8, attributes: [{ shaderLocation: 0, offset: 0, format: 'float32x2' }] }];

describe('a submit of many segments', () => {
  const t = useValidatedDevice();

  async function prepareScene(samples) {
    const { gpu } = t;
    const scaled = { srcFactor: 'constant', dstFactor: 'one' };
    const targets = [{ format, blend: { color: scaled, alpha: scaled } }];
    const pipeline = await gpu.createGraphicsPipeline({ vertex, fragment, vertexBuffers, targets, samples });
    const sampler = gpu.createSampler();
    const tones = [10, 20, 30].map((red) => ({
      image: t.createImage({ width: 1, height: 1, format, data: Uint8Array.of(red, 255, 0, 0) }),
      sampler,
    }));
    const corners = t.createBuffer({ data: Float32Array.of(0, 0, 1, 0, 0, 1, 1, 1) });
    const indices = t.createBuffer({ data: Uint16Array.of(0, 1, 2, 2, 1, 3) });
    const draw = (pass) => {
      pass.setPipeline(pipeline);
      pass.setVertexBuffer(0, corners);
      pass.setIndexBuffer(indices, 'uint16');
      pass.setScissorRect(1, 0, SIDE, SIDE);
      pass.setBlendConstant([1, 0, 0, 0]);
      pass.push({ gain: 1 });
      for (let index = 0; index < DRAWS; index++) {
        if (index % 1000 === 0) pass.bind({ tone: tones[(index / 1000) % 3] });
        pass.push({ index });
        pass.drawIndexed(6);
      }
    };
    const image = t.createImage({ width: SIDE, height: SIDE, format });
    const target =
      samples > 1
        ? { image: t.createImage({ width: SIDE, height: SIDE, format, samples }), resolve: image }
        : { image };
    const render = (cmd, record = draw) => cmd.render({ color: [{ ...target, clear: [5 / 255, 0, 0, 0] }] }, record);
    return { image, render, draw };
  }

  async function assertDrawn(image) {
    const redAt = (i) => 5 + (i % SIDE === 0 ? 0 : 10 + 10 * (Math.floor(i / 1000) % 3));
    const expected = Uint32Array.from({ length: DRAWS }, (_, i) => redAt(i));
    assert.deepEqual(new Uint32Array((await image.read()).data.buffer), expected);
  }

  for (const samples of [1, 4]) {
    it(`keeps the state of a pass with ${samples} samples, and clears once`, async () => {
      const { image, render } = await prepareScene(samples);
      const { timings } = await t.gpu.submit((cmd) => cmd.time('all', () => render(cmd)));
      assert.ok(timings.all > 0);
      await assertDrawn(image);
    });
  }

  it('runs again from a list', async () => {
    const { image, render } = await prepareScene(1);
    const list = t.gpu.createCommandList(render);
    assert.ok(list.checkedCommands().splits.length > 2);
    void t.gpu.submit(list);
    void t.gpu.submit((cmd) => cmd.clearImage(image, [1, 1, 1, 1]));
    void t.gpu.submit(list);
    await assertDrawn(image);
  });

  it('drops the segments of a pass that throws', async () => {
    const { image, render, draw } = await prepareScene(1);
    const failing = (pass) => {
      draw(pass);
      draw(pass);
      assert.fail('on purpose');
    };
    void t.gpu.submit((cmd) => {
      assert.throws(() => render(cmd, failing), /on purpose/);
      render(cmd);
      assert.throws(() => render(cmd, failing), /on purpose/);
    });
    await assertDrawn(image);
  });

  it('runs dependent dispatches in order', async () => {
    const { gpu } = t;
    const kernel = await gpu.createComputePipeline({
      shader: `#version 450
        layout(binding = 0) buffer Hash { uint hash; };
        layout(push_constant) uniform Push { uint term; };
        void main() { hash = hash * 31 + term; }`,
    });
    const Hash = t.createBuffer({ size: 4 });
    let expected = 0;
    void gpu.submit((cmd) => {
      for (let term = 0; term < 6000; term++) {
        cmd.dispatch(kernel, { groups: 1, bind: { Hash }, push: { term } });
        expected = (Math.imul(expected, 31) + term) >>> 0;
      }
    });
    assert.equal(new Uint32Array((await Hash.read()).buffer)[0], expected);
  });
});
