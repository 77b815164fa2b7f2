import { FULL_SCREEN } from '../../support/shaders.js';

/** Writes a fragment's centre and size. */
export const CENTRES = `#version 450
#extension GL_NV_shading_rate_image : require
layout(location = 0) out vec4 color;
void main() { color = vec4(gl_FragCoord.xy, gl_FragmentSizeNV); }`;

/** Instance n is one triangle over row n of ROWS, with n as its rate. Only its first corner's rate counts. */
export const RATED_ROWS = `#version 450
#extension GL_EXT_fragment_shading_rate : require
layout(constant_id = 0) const int ROWS = 1;
void main() {
  vec2 corner = vec2((gl_VertexIndex & 1) * 4 - 1, (gl_VertexIndex & 2) * 2 - 1);
  gl_Position = vec4(corner.x, corner.y + 2.0 * gl_InstanceIndex / ROWS, 0, 1);
  gl_PrimitiveShadingRateEXT = gl_VertexIndex == 0 ? gl_InstanceIndex : 5;
}`;

/** A triangle over each half of the frame. With RATED, the left one has the rate 4x2 and the right one 1x2. */
const RATED_MESH = `#version 450
#extension GL_EXT_mesh_shader : require
#extension GL_EXT_fragment_shading_rate : require
layout(triangles, max_vertices = 4, max_primitives = 2) out;
void main() {
  SetMeshOutputsEXT(4, 2);
  for (int i = 0; i < 4; i++) gl_MeshVerticesEXT[i].gl_Position = vec4(vec2[](vec2(0, -3), vec2(0, 3), vec2(-9, 0), vec2(9, 0))[i], 0, 1);
  for (int i = 0; i < 2; i++) {
    gl_PrimitiveTriangleIndicesEXT[i] = uvec3(0, 1, 2 + i);
#ifdef RATED
    gl_MeshPrimitivesEXT[i].gl_PrimitiveShadingRateEXT = i == 0 ? 9 : 1;
#endif
  }
}`;

/** The rates of each view's four tiles, after `RATED_MESH`. */
export async function drawMeshRates(gpu, shadingRate, rows, defines = {}) {
  const views = rows.length > 1 ? rows.length : undefined;
  const pipeline = await createPipeline(gpu, shadingRate, {
    vertex: undefined,
    mesh: { source: RATED_MESH, defines },
    views,
  });
  const [image, shadingRateImage] = [createFrame(gpu, 64, 16, { layers: views }), createRates(gpu, rows)];
  await gpu.submit((cmd) =>
    cmd.render({ views, color: [{ image }], shadingRateImage }, (pass) => {
      pass.setPipeline(pipeline);
      pass.drawMeshTasks(1);
    }),
  );
  const rates = await Promise.all(rows.map((_, layer) => ratesIn(image, { layer })));
  for (const each of [image, shadingRateImage]) each.dispose();
  return rates.map((row) => row.join(' '));
}

export function createPipeline(gpu, shadingRate, options = {}) {
  const targets = [{ format: 'rgba32float' }];
  return gpu.createGraphicsPipeline({ vertex: FULL_SCREEN, fragment: CENTRES, targets, shadingRate, ...options });
}

/** One row of tiles, or a list of such rows with one for each layer. */
export function createRates(gpu, indices, usage = ['shading-rate']) {
  const rows = Array.isArray(indices[0]) ? indices : [indices];
  const data = Uint8Array.from(rows.flat());
  return gpu.createImage({ width: rows[0].length, height: 1, layers: rows.length, format: 'r8uint', usage, data });
}

export function createFrame(gpu, width = 64, height = 16, options = {}) {
  return gpu.createImage({ width, height, format: 'rgba32float', ...options });
}

/** `createFrame` and `createRates`, for images that the fixture `t` disposes when the test ends. */
export function ownedBy(t) {
  return {
    createFrame: (...args) => t.own(createFrame(...args)),
    createRates: (...args) => t.own(createRates(...args)),
  };
}

/** The rate of each tile in a row that `CENTRES` drew; 'mixed' where its pixels do not show just those fragments. */
export async function ratesIn(frame, region) {
  const { width, data } = await frame.read(region);
  return Array.from({ length: width / 16 }, (_, tile) => {
    const [, , w, h] = data.subarray(tile * 64);
    for (let i = 0; i < 256; i++) {
      const [x, y] = [tile * 16 + (i % 16), i >> 4];
      const wanted = w === 0 ? [0, 0, 0, 0] : [x - (x % w) + w / 2, y - (y % h) + h / 2, w, h];
      if (wanted.some((value, channel) => data[(y * width + x) * 4 + channel] !== value)) return 'mixed';
    }
    return w === 0 ? 'none' : `${w}x${h}`;
  });
}

/** Draws into a cleared frame of four tiles, and gives the rate of each. */
export async function drawRates(gpu, shadingRateImage, record) {
  const image = createFrame(gpu);
  try {
    await gpu.submit((cmd) => cmd.render({ color: [{ image, clear: [0, 0, 0, 0] }], shadingRateImage }, record));
    return await ratesIn(image);
  } finally {
    image.dispose();
  }
}

export function drawWith(pipeline) {
  return (pass) => {
    pass.setPipeline(pipeline);
    pass.draw(3);
  };
}
