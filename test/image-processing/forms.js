// The ways that a shader can reach its textures, for the tests that check pixels and those that only compile.
import { INLINE, loadShader, optimize } from '#shader';
import * as reference from './reference.js';
import { CALLS, evaluate, HEADER, pattern, SEPARATE, shaderOf, texelSampler } from './support.js';

const KERNEL = {
  filterSize: { width: 3, height: 2 },
  filterCenter: { x: 2, y: 0 },
  numPhases: 4,
  weights: Array.from({ length: 24 }, (_, at) => (at - 5) / 32),
};
const SEPARABLE = { ...KERNEL, weights: { horizontal: [1, 2, -1, 0.5, 0.25, 3], vertical: [0.5, 1, 2, -0.25] } };
const AT = [3.25, 2.75];

export function createInputs(gpu) {
  const textures = [0, 1, 2].map((salt) => pattern(gpu, 8, 8, { salt }));
  const samplers = [{}, { addressModeU: 'clamp-to-border', addressModeV: 'clamp-to-border' }];
  return {
    images: textures.map(({ image }) => image),
    states: samplers.map((options) => texelSampler(gpu, options)),
    views: [KERNEL, SEPARABLE].map((kernel) => gpu.createWeightView(kernel)),
    weighted: (texture, kernel, at = AT, sampler = 0) =>
      reference.weighted(textures[texture], samplers[sampler], at, [KERNEL, SEPARABLE][kernel]),
    box: (texture) => reference.box(textures[texture], {}, AT, [2, 3]),
    match: (target, wanted) =>
      reference.blockMatch(
        { target: textures[target], reference: textures[wanted], sampler: {}, power: 1 },
        [3, 2],
        [1, 1],
        [2, 3],
      ),
  };
}

const sum = (...vectors) => vectors.reduce((total, vector) => total.map((value, c) => value + vector[c]));
const run = (gpu, shader, bind, points = [[...AT, 1, 1]]) => evaluate(gpu, shader, bind, points, [2, 3]);

const ALL_THREE = `${CALLS.weighted} + ${CALLS.box} + ${CALLS.SAD}`;
const allThree = ({ images, views, states, weighted, box, match }) => [
  { first: images[0], second: images[1], kernel: views[0], state: states[0] },
  sum(weighted(0, 0), box(0), match(0, 1)),
];

const THROUGH_FUNCTIONS = shaderOf(
  'outer(pictures, kernels[0], state, p) + outer(others, kernels[1], state, p)',
  `layout(binding = 0) uniform texture2D pictures[2];
   layout(binding = 1) uniform texture2D others[2];
   layout(binding = 2) uniform texture2DArray kernels[2];
   layout(binding = 3) uniform sampler state;
   vec4 inner(texture2D picture, texture2DArray kernel, sampler s, vec2 at) {
     for (int i = 0; i < 2; i++) if (at.x < i) return vec4(-1);
     return textureWeightedQCOM(sampler2D(picture, s), at, sampler2DArray(kernel, s));
   }
   vec4 outer(texture2D list[2], texture2DArray kernel, sampler s, vec4 p) { return inner(list[int(p.z)], kernel, s, p.xy); }`,
);

async function throughArrays(gpu, { images, views, states, weighted }, qualifier) {
  const shader = shaderOf(
    `textureWeightedQCOM(${qualifier}(sampler2D(pictures[int(p.z)], states[uint(p.w)])), p.xy,
         ${qualifier}(sampler2DArray(kernels[int(p.z) & 1], states[0])))`,
    `layout(binding = 0) uniform texture2D pictures[3]; layout(binding = 1) uniform sampler states[2];
       layout(binding = 2) uniform texture2DArray kernels[2];`,
  );
  const points = [0, 1, 2].flatMap((picture) => [0, 1].map((state) => [0.25, 7.5, picture, state]));
  const expected = points.map(([u, v, picture, state]) => weighted(picture, picture & 1, [u, v], state));
  return [await run(gpu, shader, { pictures: images, kernels: views, states }, points), expected];
}

/** Each gives what the device computed, and what it should have. */
export const FORMS = {
  async 'separate samplers, with one texture in three instructions'(gpu, inputs) {
    const [bind, expected] = allThree(inputs);
    return [await run(gpu, shaderOf(ALL_THREE), bind), [expected]];
  },

  async 'combined samplers'(gpu, { images, views, states: [sampler], weighted, match }) {
    const shader = shaderOf(
      'textureWeightedQCOM(a, p.xy, k) + textureBlockMatchSADQCOM(b, uvec2(p.xy), c, uvec2(p.zw), uvec2(2, 3))',
      `layout(binding = 0) uniform sampler2D a; layout(binding = 1) uniform sampler1DArray k;
       layout(set = 2, binding = 7) uniform sampler2D b; layout(binding = 3) uniform sampler2D c;`,
    );
    const [a, b, c, k] = [...images, views[1]].map((image) => ({ image, sampler }));
    return [await run(gpu, shader, { a, b, c, k }), [sum(weighted(0, 1), match(1, 2))]];
  },

  async 'a texture and a sampler that share a binding'(gpu, { images, views, states: [sampler], weighted }) {
    const shader = shaderOf(
      'textureWeightedQCOM(sampler2D(a, aState), p.xy, sampler2DArray(k, kState))',
      `layout(binding = 0) uniform texture2D a; layout(binding = 0) uniform sampler aState;
       layout(binding = 1) uniform texture2DArray k; layout(binding = 1) uniform sampler kState;`,
    );
    return [
      await run(gpu, shader, { a: { image: images[2], sampler }, k: { image: views[0], sampler } }),
      [weighted(2, 0)],
    ];
  },

  'arrays, by indices that it computes': (gpu, inputs) => throughArrays(gpu, inputs, ''),

  'arrays, by indices marked nonuniformEXT': (gpu, inputs) => throughArrays(gpu, inputs, 'nonuniformEXT'),

  async 'an array that holds both block-match and ordinary textures'(gpu, { images, states, match }) {
    const shader = shaderOf(
      'textureBlockMatchSADQCOM(all[0], uvec2(p.xy), all[2], uvec2(p.zw), uvec2(size)) + textureLod(all[1], p.xy, 0)',
      'layout(binding = 0) uniform sampler2D all[3];',
    );
    const plain = {
      image: gpu.createImage({ width: 1, height: 1, format: 'r32float', data: Float32Array.of(9) }),
      sampler: gpu.createSampler(),
    };
    const all = [{ image: images[0], sampler: states[0] }, plain, { image: images[1], sampler: states[0] }];
    return [await run(gpu, shader, { all }), [sum(match(0, 1), [9, 0, 0, 1])]];
  },

  async 'textures passed through functions'(gpu, { images, views, states, weighted }) {
    const bind = { pictures: images.slice(0, 2), others: images.slice(1), kernels: views, state: states[0] };
    return [await run(gpu, THROUGH_FUNCTIONS, bind), [sum(weighted(1, 0), weighted(2, 1))]];
  },

  async 'optimised, stripped SPIR-V'(gpu, { images, views, states, weighted }) {
    const { code } = await loadShader(THROUGH_FUNCTIONS, 'compute', 'shader');
    const shader = await optimize(code, [...INLINE, '-O', '--strip-debug']);
    const bind = { '0.0': images.slice(0, 2), 0.1: images.slice(1), 0.2: views, 0.3: states[0] };
    return [await run(gpu, shader, bind), [sum(weighted(1, 0), weighted(2, 1))]];
  },

  async 'weights that the caller laid out'(gpu, { images, states, weighted }) {
    const { weights, ...sampleWeight } = KERNEL;
    const image = gpu.createImage({
      width: 10,
      height: 6,
      layers: 6,
      mipLevels: 2,
      format: 'r16float',
      usage: ['sample-weight'],
    });
    image.write(Float32Array.from(weights), { mipLevel: 1, layer: 1, layers: 4, width: 3, height: 2 });
    const kernel = image.createView({ sampleWeight, mipLevel: 1, layer: 1, layers: 5 });
    return [await run(gpu, shaderOf(CALLS.weighted), { first: images[0], kernel, state: states[0] }), [weighted(0, 0)]];
  },

  async 'separable weights that a shader wrote'(gpu, { images, states, weighted }) {
    const { weights, ...sampleWeight } = SEPARABLE;
    const image = gpu.createImage({
      dimension: '1d',
      width: 16,
      layers: 2,
      format: 'r16float',
      usage: ['sample-weight', 'storage'],
    });
    const writer = await gpu.createComputePipeline({
      shader: `#version 450
        layout(binding = 0, r16f) uniform writeonly image1DArray target;
        const float horizontal[] = { ${weights.horizontal} }, vertical[] = { ${weights.vertical} };
        void main() {
          for (int at = 0; at < 6; at++) imageStore(target, ivec2(at / 3 * 4 + at % 3, 0), vec4(horizontal[at]));
          for (int at = 0; at < 4; at++) imageStore(target, ivec2(at / 2 * 4 + at % 2, 1), vec4(vertical[at]));
        }`,
    });
    const separable = image.createView({ sampleWeight });
    void gpu.submit((cmd) => cmd.dispatch(writer, { groups: [1, 1, 1], bind: { target: image } }));
    return [
      await run(gpu, shaderOf(CALLS.separable), { first: images[0], separable, state: states[0] }),
      [weighted(0, 1)],
    ];
  },

  async 'every graphics stage at once'(gpu, inputs) {
    const [bind, each] = allThree(inputs);
    const stage = (declarations, body) => `${HEADER}${SEPARATE}
      layout(push_constant) uniform Push { vec4 p; vec2 size; };
      ${declarations}
      void main() { vec4 own = ${ALL_THREE}; ${body} }`;
    const [takes, gives] = ['layout(location = 0) in vec4 before', 'layout(location = 0) out vec4 after'];
    const pipeline = await gpu.createGraphicsPipeline({
      vertex: stage(`${gives};`, 'after = own;'),
      tessellationControl: stage(
        `layout(vertices = 1) out; ${takes}[]; ${gives}[];`,
        `after[gl_InvocationID] = before[0] + own;
         gl_TessLevelOuter = float[](1, 1, 1, 1); gl_TessLevelInner = float[](1, 1);`,
      ),
      tessellationEvaluation: stage(
        `layout(triangles) in; ${takes}[]; ${gives};`,
        'after = before[0] + own; gl_Position = vec4(gl_TessCoord.xy * 4 - 1, 0, 1);',
      ),
      geometry: stage(
        `layout(triangles) in; layout(triangle_strip, max_vertices = 3) out; ${takes}[]; ${gives};`,
        'for (int i = 0; i < 3; i++) { after = before[i] + own; gl_Position = gl_in[i].gl_Position; EmitVertex(); }',
      ),
      fragment: stage(`${takes}; ${gives};`, 'after = before + own;'),
      primitive: { topology: 'patch-list', patchControlPoints: 1 },
      targets: [{ format: 'rgba32float' }],
    });
    const image = gpu.createImage({ width: 1, height: 1, format: 'rgba32float' });
    await gpu.submit((cmd) =>
      cmd.render({ color: [{ image }] }, (pass) => {
        pass.setPipeline(pipeline);
        pass.bind(bind);
        pass.push({ p: [...AT, 1, 1], size: [2, 3] });
        pass.draw(1);
      }),
    );
    return [[[...(await image.read()).data]], [each.map((value) => 5 * value)]];
  },
};
