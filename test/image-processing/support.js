import assert from 'node:assert/strict';

export const HEADER = `#version 450
#extension GL_QCOM_image_processing : require
#extension GL_QCOM_image_processing2 : require
#extension GL_EXT_nonuniform_qualifier : require
`;

export const SEPARATE = `
  layout(binding = 0) uniform texture2D first;
  layout(binding = 1) uniform texture2D second;
  layout(binding = 2) uniform texture2DArray kernel;
  layout(binding = 3) uniform texture1DArray separable;
  layout(binding = 4) uniform sampler state;`;

const match = (name) =>
  `textureBlockMatch${name}QCOM(sampler2D(first, state), uvec2(p.xy), sampler2D(second, state), uvec2(p.zw), uvec2(size))`;

/** Each instruction on the bindings of SEPARATE, at the point `p`. */
export const CALLS = {
  weighted: 'textureWeightedQCOM(sampler2D(first, state), p.xy, sampler2DArray(kernel, state))',
  separable: 'textureWeightedQCOM(sampler2D(first, state), p.xy, sampler1DArray(separable, state))',
  box: 'textureBoxFilterQCOM(sampler2D(first, state), p.xy, size)',
  ...Object.fromEntries(
    ['', 'Window', 'Gather'].flatMap((kind) => [`${kind}SAD`, `${kind}SSD`]).map((name) => [name, match(name)]),
  ),
};

/** A compute shader that evaluates `expression` at each point `p`, with the uniform `size`. */
export const shaderOf = (expression, declarations = SEPARATE) => `${HEADER}
  ${declarations}
  layout(set = 1, binding = 0) buffer Points { vec2 size; vec4 points[]; };
  void main() {
    vec4 p = points[gl_WorkGroupID.x];
    points[gl_WorkGroupID.x] = ${expression};
  }`;

const pipelines = new WeakMap();

/** Runs a shader from `shaderOf`, and gives four values for each point. */
export async function evaluate(gpu, shader, bind, points = [[0, 0]], size = [1, 1]) {
  if (!pipelines.has(gpu)) pipelines.set(gpu, new Map());
  const known = pipelines.get(gpu);
  if (!known.has(shader)) known.set(shader, await gpu.createComputePipeline({ shader }));
  const data = Float32Array.from([size, ...points].flatMap(([x, y, z = 0, w = 0]) => [x, y, z, w]));
  const Points = gpu.createBuffer({ data });
  try {
    await gpu.submit((cmd) =>
      cmd.dispatch(known.get(shader), { groups: [points.length, 1, 1], bind: { ...bind, '1.0': Points } }),
    );
    await Points.read({ into: data });
  } finally {
    Points.dispose();
  }
  return points.map((_, index) => [...data.subarray(4 * index + 4, 4 * index + 8)]);
}

/** Within `share` of the larger of 1 and the expected values' scale. */
export function assertClose(actual, expected, share = 1e-3) {
  const limit = share * Math.max(1, ...expected.map(Math.abs));
  assert.ok(
    expected.every((value, c) => Math.abs(actual[c] - value) <= limit),
    `expected ${expected.join(', ')}, received ${actual.join(', ')}`,
  );
}

export const texelSampler = (gpu, options) =>
  gpu.createSampler({ imageProcessing: true, unnormalizedCoordinates: true, ...options });

export const ONE_TAP = { filterSize: { width: 1, height: 1 }, filterCenter: { x: 0, y: 0 }, numPhases: 1 };

/** An rgba8unorm image of distinct values, with what the reference needs of it. */
export function pattern(gpu, width, height, { salt = 0, usage = ['sampled', 'block-match'] } = {}) {
  const data = Uint8Array.from({ length: 4 * width * height }, (_, at) => (at * at * 7 + at * 31 + salt * 57) % 251);
  const texels = Float64Array.from(data, (code) => code / 255);
  return {
    width,
    height,
    channels: 4,
    texels,
    image: gpu.createImage({ width, height, format: 'rgba8unorm', data, usage }),
  };
}

export const GATHER_MODES = ['4x1', 'D', 'H2', 'V2'];

/** `shaderOf`, with version 3. */
export const gatherShaderOf = (expression, declarations = 'layout(binding = 0) uniform sampler2D picture;') =>
  shaderOf(expression, `#extension GL_QCOM_image_processing3 : require\n${declarations}`);
