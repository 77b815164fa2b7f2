// Goldens that were made on lavapipe, and that every driver must match at the default tolerance.
import { expectGolden, useDevice } from 'scoria/testing';
import { FULL_SCREEN } from '../support/shaders.js';
import { hasLayer } from '../support/device.js';

const SIZE = { width: 96, height: 64 };
const golden = (name) => new URL(`../golden/${name}.png`, import.meta.url);

// The corners fall on whole sub-pixels, so that no driver's snapping can move an edge.
const TRIANGLE = `#version 460
layout(location = 0) out vec3 tint;
void main() {
  gl_Position = vec4(vec2[](vec2(-0.75, -0.875), vec2(0.875, -0.25), vec2(-0.25, 0.8125))[gl_VertexIndex], 0, 1);
  tint = mat3(1)[gl_VertexIndex];
}`;

const SHADED = `#version 460
layout(location = 0) in vec3 tint;
layout(location = 0) out vec4 color;
void main() { color = vec4(tint, 1); }`;

const TEXTURED = `#version 460
layout(location = 0) in vec2 uv;
layout(binding = 0) uniform sampler2D tile;
layout(location = 0) out vec4 color;
void main() { color = texture(tile, uv * vec2(3, 2)); }`;

const RINGS = `#version 460
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba16f) uniform writeonly image2D target;
void main() {
  float radius = distance(vec2(gl_GlobalInvocationID.xy), vec2(30, 20));
  imageStore(target, ivec2(gl_GlobalInvocationID.xy), vec4(0.5 + 0.4 * cos(radius * 0.3 + vec3(0, 2, 4)), 1));
}`;

describe('goldens made on lavapipe', () => {
  const t = useDevice({ validation: hasLayer });

  async function draw({ format = 'rgba8unorm', samples = 1, bind = {}, ...shaders }) {
    const pipeline = await t.gpu.createGraphicsPipeline({ ...shaders, targets: [{ format }], samples });
    const image = t.own(t.gpu.createImage({ ...SIZE, format, samples }));
    const resolve = samples > 1 ? t.gpu.createImage({ ...SIZE, format }) : undefined;
    await t.gpu.submit((cmd) => {
      cmd.render({ color: [{ image, resolve, clear: [0.1, 0.1, 0.1, 1] }] }, (pass) => {
        pass.setPipeline(pipeline);
        pass.bind(bind);
        pass.draw(3);
      });
    });
    return resolve ?? image;
  }

  it('match a shaded triangle', async () => {
    await expectGolden(
      await draw({ vertex: TRIANGLE, fragment: SHADED, format: 'rgba8unorm-srgb' }),
      golden('triangle'),
    );
  });

  it('match a multisampled triangle', async () => {
    await expectGolden(await draw({ vertex: TRIANGLE, fragment: SHADED, samples: 4 }), golden('multisampled'));
  });

  it('match a filtered texture', async () => {
    const data = Uint8Array.of(255, 102, 0, 255, 0, 60, 120, 255, 250, 250, 240, 255, 20, 160, 90, 255);
    const image = t.own(t.gpu.createImage({ width: 2, height: 2, format: 'rgba8unorm', data }));
    const tile = { image, sampler: t.gpu.createSampler({ filter: 'linear', addressMode: 'repeat' }) };
    await expectGolden(await draw({ vertex: FULL_SCREEN, fragment: TEXTURED, bind: { tile } }), golden('textured'));
  });

  it('match a computed picture in half floats', async () => {
    const kernel = await t.gpu.createComputePipeline({ shader: RINGS });
    const target = t.gpu.createImage({ ...SIZE, format: 'rgba16float' });
    await t.gpu.submit((cmd) => cmd.dispatch(kernel, { groups: [SIZE.width / 8, SIZE.height / 8], bind: { target } }));
    await expectGolden(target, golden('rings'));
  });
});
