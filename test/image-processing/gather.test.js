import assert from 'node:assert/strict';
import { loadShader, Op, SpirvModule } from '#shader';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { needFeature } from '../support/skip.js';
import { gatheredTexels } from './reference.js';
import { assertClose, evaluate, GATHER_MODES, gatherShaderOf, texelSampler } from './support.js';

const SIZE = { width: 7, height: 5 };
const LAYERS = 2;
// Odd sixteenths of a texel, from well outside one edge to well outside the other, each with a layer and an offset.
const POINTS = Array.from({ length: 60 }, (_, n) => [
  ((n * 74 + 1) % 240) / 16 - 4,
  ((n * 46 + 1) % 208) / 16 - 4,
  n % 2,
  (n % 15) - 7,
]);
const normalised = POINTS.map(([u, v, ...rest]) => [u / SIZE.width, v / SIZE.height, ...rest]);

/** Every channel of every texel of a layer has its own value. */
const valueAt = (i, j, layer, channel) => 1 + 4 * (j * SIZE.width + i) + channel + 50 * layer;

function createPicture(t, format, layers) {
  const { width, height } = SIZE;
  const data = Uint8Array.from({ length: 4 * width * height * layers }, (_, at) => {
    const texel = at >> 2;
    return valueAt(texel % width, Math.floor(texel / width) % height, Math.floor(texel / (width * height)), at % 4);
  });
  return t.own(t.gpu.createImage({ width, height, layers, format, data }));
}

const FORMS = {
  'the first channel': { call: (name) => `255 * ${name}QCOM(picture, p.xy)` },
  'a constant offset': {
    call: (name) => `255 * ${name}OffsetQCOM(picture, p.xy, ivec2(-8, 7), 3)`,
    channel: 3,
    offset: () => [-8, 7],
  },
  'an offset that varies, in an array of integers': {
    type: 'usampler2DArray',
    call: (name) => `vec4(${name}OffsetQCOM(picture, p.xyz, ivec2(p.w, -p.w), 1))`,
    channel: 1,
    offset: ([, , , w]) => [w, -w],
  },
};

describe("version 3's gathers", () => {
  const t = useValidatedDevice();

  for (const mode of GATHER_MODES) {
    for (const [title, { type = 'sampler2D', call, channel = 0, offset = () => [0, 0] }] of Object.entries(FORMS)) {
      it(`give the specification's texels in mode ${mode}, with ${title}`, async () => {
        const { gpu } = t;
        const arrayed = type !== 'sampler2D';
        const image = arrayed ? createPicture(t, 'rgba8uint', LAYERS) : createPicture(t, 'rgba8unorm', 1);
        const shader = gatherShaderOf(call(`textureGather${mode}`), `layout(binding = 0) uniform ${type} picture;`);
        for (const addressMode of ['clamp-to-edge', 'repeat', 'mirror-repeat', 'clamp-to-border']) {
          const sampler = gpu.createSampler({ addressMode, filter: arrayed ? 'nearest' : 'linear' });
          const results = await evaluate(gpu, shader, { picture: { image, sampler } }, normalised);
          for (const [at, point] of POINTS.entries()) {
            const texels = gatheredTexels(mode, SIZE, addressMode, point, offset(point));
            assertClose(
              results[at],
              texels.map((texel) => (texel ? valueAt(...texel, arrayed ? point[2] : 0, channel) : 0)),
            );
          }
        }
      });
    }
  }

  it('work from SPIR-V, through a function, and beside version 1', async () => {
    const { gpu } = t;
    const source = gatherShaderOf(
      '255 * (row(picture, plain, p.xy) + mean(picture, state))',
      `layout(binding = 0) uniform texture2D picture; layout(binding = 1) uniform sampler plain; layout(binding = 2) uniform sampler state;
       vec4 row(texture2D image, sampler s, vec2 at) { return textureGather4x1QCOM(sampler2D(image, s), at); }
       vec4 mean(texture2D image, sampler s) { return textureBoxFilterQCOM(sampler2D(image, s), vec2(0.5), vec2(1)); }`,
    );
    const bind = { picture: createPicture(t, 'rgba8unorm', 1), plain: gpu.createSampler(), state: texelSampler(gpu) };
    const { code } = await loadShader(source, 'compute', 'shader');
    assertClose((await evaluate(gpu, code, bind))[0], [1 + 1, 5 + 2, 9 + 3, 13 + 4]);
  });

  it("measure each invocation's own texture, when the index is not uniform", async function () {
    const { gpu } = t;
    needFeature(this, gpu, 'shaderSampledImageArrayNonUniformIndexing');
    const shader = `#version 450
      #extension GL_QCOM_image_processing3 : require
      #extension GL_EXT_nonuniform_qualifier : require
      layout(local_size_x = 2) in;
      layout(binding = 0) uniform usampler2D ramps[2];
      layout(binding = 1) buffer Rows { uvec4 rows[2]; };
      void main() {
        uint at = gl_LocalInvocationIndex;
        rows[at] = textureGather4x1QCOM(ramps[nonuniformEXT(at)], vec2(0.3, 0.5));
      }`;
    const ramps = [8, 64].map((width) => {
      const data = Uint8Array.from({ length: width }, (_, x) => x);
      return {
        image: t.own(gpu.createImage({ width, height: 1, format: 'r8uint', data })),
        sampler: gpu.createSampler(),
      };
    });
    const Rows = t.own(gpu.createBuffer({ size: 32 }));
    const pipeline = await gpu.createComputePipeline({ shader });
    await gpu.submit((cmd) => cmd.dispatch(pipeline, { groups: 1, bind: { ramps, Rows } }));
    assert.deepEqual([...(await Rows.read({ into: new Uint32Array(8) }))], [2, 3, 4, 5, 19, 20, 21, 22]);
  });

  it("follow the rules of ordinary gathers, and the instruction's own", async () => {
    const { gpu } = t;
    const image = createPicture(t, 'rgba8unorm', 1);
    const shader = gatherShaderOf('textureGatherDQCOM(picture, p.xy)');
    const run = (sampler) => () => evaluate(gpu, shader, { picture: { image, sampler } });
    await assertInvalid(run(gpu.createSampler({ unnormalizedCoordinates: true })), 'bind.picture', { vuid: '08610' });
    await assertInvalid(run(gpu.createSampler({ imageProcessing: true })), 'bind.picture', { vuid: '06978' });

    const module = new SpirvModule((await loadShader(shader, 'compute', 'shader')).code);
    module.functions[0].body.find(({ op }) => op === Op.ImageGatherQCOM).operands[3] = module.constant('int', 4);
    await assert.rejects(gpu.createComputePipeline({ shader: module.write() }), {
      name: 'ShaderError',
      log: /from 0 to 3/,
    });
  });
});
