// The frames' shaders, for scoria and for the C++ program.
import { BONES, CELL, FRAME_SIDE } from './scenes.js';

const VERSION = '#version 460\n';
const OBJECT = 'layout(binding = 0) uniform Object { mat4 model; mat3 normal; vec4 tint; } object;';
const CORNER = 'vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1)';

export function fragmentOf(declarations: string, color: string): string {
  return `${VERSION}${declarations}
layout(location = 0) out vec4 color;
void main() { color = ${color}; }`;
}

/** `outputs` may declare further targets, for `statements` to write. */
export function objectFragment(outputs = '', statements = ''): string {
  return `${VERSION}${OBJECT}
layout(set = 1, binding = 0) uniform sampler2D albedo;
layout(set = 1, binding = 1) uniform sampler2D detail;
layout(location = 0) in vec3 facing;
layout(location = 1) in vec2 at;
layout(location = 0) out vec4 color;
${outputs}
void main() {
  color = vec4(texture(albedo, at).r, texture(detail, at).g, abs(facing.z), 1) * object.tint;
  ${statements}
}`;
}

export const FRAME_SHADERS = {
  'object.vert': `${VERSION}${OBJECT}
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 direction;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec3 facing;
layout(location = 1) out vec2 at;
void main() { gl_Position = object.model * vec4(position, 1); facing = object.normal * direction; at = uv; }`,
  'object.frag': objectFragment(),
};

/** The objects' vertex shader, for two views. */
export const STEREO_OBJECT = FRAME_SHADERS['object.vert']
  .replace(VERSION, `${VERSION}#extension GL_EXT_multiview : require\n`)
  .replace('at = uv;', `at = uv; gl_Position.y += gl_ViewIndex * ${(2 * CELL) / FRAME_SIDE};`);

export const SKINNED = `${VERSION}layout(binding = 0) uniform Skeleton { mat4 bones[${BONES}]; } skeleton;
layout(location = 0) in vec3 vertex;
layout(location = 0) flat out float shade;
void main() { gl_Position = skeleton.bones[int(vertex.z)] * vec4(vertex.xy, 0, 1); shade = gl_Position.z; }`;

export const NODE = `${VERSION}layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) readonly buffer B { uint b[]; };
layout(binding = 2) writeonly buffer Sum { uint sum[]; };
void main() { uint i = gl_GlobalInvocationID.x; sum[i] = a[i] * 3u + b[i]; }`;

/** A strip of four vertices. `tile.w` is passed on as an index. */
export const TILE = `${VERSION}layout(binding = 0) uniform Tile { vec4 tile; };
layout(location = 0) flat out int index;
void main() { gl_Position = vec4(tile.xy + ${CORNER} * tile.z, 0, 1); index = int(tile.w); }`;

export const CASTER = `${VERSION}layout(binding = 0) uniform Caster { mat4 model; } caster;
layout(binding = 1) uniform Cascade { mat4 view; } cascade;
layout(location = 0) in vec3 position;
void main() { gl_Position = cascade.view * caster.model * vec4(position, 1); }`;

export const LIGHT_BLOCK = 'layout(binding = 0) uniform Light { mat4 model; vec4 color; } light;';

export const LIGHT = `${VERSION}${LIGHT_BLOCK}
void main() { gl_Position = light.model * vec4(${CORNER}, 0, 1); }`;

export const SCREEN = `${VERSION}void main() { gl_Position = vec4(${CORNER} * 2.0 - 1.0, 0, 1); }`;

export const SPRITE = `${VERSION}layout(location = 0) in vec3 vertex;
layout(location = 0) flat out float shade;
void main() { gl_Position = vec4(vertex.xy, 0, 1); shade = vertex.z; }`;
