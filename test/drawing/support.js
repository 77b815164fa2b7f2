import { fragmentOf, glsl } from '../core/support.js';

const PUSH = 'layout(push_constant) uniform Push { float z; uint value; };';

/** Covers the target with the push constant `value`, at the depth `z`. */
export const FILL = {
  vertex: glsl(`${PUSH}
    void main() { gl_Position = vec4(vec2[](vec2(-1), vec2(3, -1), vec2(-1, 3))[gl_VertexIndex % 3], z, 1); }`),
  fragment: fragmentOf('uint', 'value', PUSH),
};

/** Likewise, but it also stores, so that the pass has to restart between two such draws. */
export const STORING = {
  ...FILL,
  fragment: fragmentOf(
    'uint',
    'value + 0u * atomicAdd(total, 1u)',
    `${PUSH} layout(binding = 0) buffer Total { uint total; };`,
  ),
};

/** Draws `FILL` over some columns. */
export function fill(pass, values, [x, width] = [0, 100]) {
  pass.setScissorRect(x, 0, width, 100);
  pass.push({ z: 0, value: 1, ...values });
  pass.draw(3);
}

/** Enough draws that their pass is split among several command buffers. */
export const SPLITTING_DRAWS = 9000;

export function meshShader(declarations, body) {
  return glsl(`#extension GL_EXT_mesh_shader : require\n${declarations}\nvoid main() { ${body} }`);
}

/** Each workgroup covers one pixel of a 4x4 target, chosen by `pixel`, with a triangle whose `id` is that plus one. */
export function pixelMesh(pixel, declarations = '') {
  return meshShader(
    `${declarations}
    layout(local_size_x = 3) in;
    layout(triangles, max_vertices = 3, max_primitives = 1) out;
    layout(location = 0) perprimitiveEXT flat out uint id[];`,
    `uint pixel = ${pixel}, i = gl_LocalInvocationIndex;
    SetMeshOutputsEXT(3, 1);
    vec2 corner = vec2(pixel % 4, pixel / 4) + vec2[](vec2(0), vec2(1.4, 0), vec2(0, 1.4))[i];
    gl_MeshVerticesEXT[i].gl_Position = vec4(corner / 2 - 1, 0, 1);
    if (i > 0) return;
    gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
    id[0] = pixel + 1;`,
  );
}

export const SHOW_ID = fragmentOf(
  'uint',
  'id',
  '#extension GL_EXT_mesh_shader : require\nlayout(location = 0) perprimitiveEXT flat in uint id;',
);
