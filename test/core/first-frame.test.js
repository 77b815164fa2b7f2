import assert from 'node:assert/strict';
import { useValidatedDevice } from '../support/device.js';
import { FULL_SCREEN } from '../support/shaders.js';

describe('a first program', () => {
  const t = useValidatedDevice();

  it('draws with a texture, a block and push constants into a multisampled target', async () => {
    const { gpu } = t;
    const fragment = `#version 460
      layout(location = 0) in vec2 uv;
      layout(binding = 0) uniform texture2D albedo;
      layout(binding = 1) uniform sampler nearest;
      layout(set = 1, binding = 0) uniform Light { vec3 tone; float gain; } light;
      layout(push_constant) uniform Push { float alpha; };
      layout(location = 0) out vec4 color;
      void main() { color = vec4(texture(sampler2D(albedo, nearest), uv).rgb * light.tone * light.gain, alpha); }`;
    const format = 'rgba8unorm';
    const pipeline = await gpu.createGraphicsPipeline({
      vertex: FULL_SCREEN,
      fragment,
      targets: [{ format }],
      samples: 4,
    });
    const albedo = t.createImage({ width: 2, height: 1, format, data: Uint8Array.of(200, 0, 0, 0, 0, 100, 40, 0) });
    const image = t.createImage({ width: 2, height: 1, format, samples: 4 });
    const resolve = t.createImage({ width: 2, height: 1, format });
    await gpu.submit((cmd) => {
      cmd.render({ color: [{ image, resolve, clear: [0, 0, 0, 1] }] }, (pass) => {
        pass.setPipeline(pipeline);
        pass.bind({ albedo, nearest: gpu.createSampler(), light: { tone: [1, 2, 1], gain: 0.5 } });
        pass.push({ alpha: 0.2 });
        pass.draw(3);
      });
    });
    assert.deepEqual([...(await resolve.read()).data], [100, 0, 0, 51, 0, 100, 20, 51]);
  });

  it('orders writes, dependent dispatches and reads that span several strips', async () => {
    const { gpu } = t;
    const shader = `#version 460
      layout(local_size_x = 256) in;
      layout(binding = 0) buffer Values { uint values[]; };
      layout(push_constant) uniform Push { uint gain; };
      void main() { values[gl_GlobalInvocationID.x] *= gain; }`;
    const kernel = await gpu.createComputePipeline({ shader });
    const data = new Uint32Array(3 << 20).map((_, i) => i);
    const Values = t.createBuffer({ data });
    const submitted = gpu.submit((cmd) => {
      cmd.time('both', () => {
        for (const gain of [2, 3])
          cmd.dispatch(kernel, { groups: data.length / 256, bind: { Values }, push: { gain } });
      });
    });
    const result = new Uint32Array((await Values.read()).buffer);
    assert.equal(
      result.findIndex((value, i) => value !== i * 6),
      -1,
    );
    assert.ok((await submitted).timings.both > 0);
  });
});
