// The GLSL that scoria, nvk and the C++ program share.
import { FRAME_SHADERS } from './frames/glsl.js';
import { SIDE } from './works.js';

/** A triangle over the one pixel at `place`, which passes on `red`. */
export function pixelVertex(declarations: string, place: string, red: string): string {
  return `#version 460
${declarations}
layout(location = 0) flat out float shade;
void main() {
  vec2 corner = 1.5 * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
  gl_Position = vec4((${place} + corner) * ${2 / SIDE} - 1.0, 0.0, 1.0);
  shade = ${red};
}`;
}

export const SHADERS = {
  ...FRAME_SHADERS,
  'pixel.vert': pixelVertex('layout(push_constant) uniform Push { vec4 dot; };', 'dot.xy', 'dot.z'),
  'pixel.frag': `#version 460
layout(location = 0) flat in float shade;
layout(location = 0) out vec4 color;
void main() { color = vec4(shade, 0.0, 0.0, 1.0); }`,
  'heavy.vert': `#version 460
void main() { gl_Position = vec4(vec2((gl_VertexIndex << 1) & 2, gl_VertexIndex & 2) * 2.0 - 1.0, 0.0, 1.0); }`,
  'heavy.frag': `#version 460
#extension GL_NV_shading_rate_image : require
layout(location = 0) out vec4 color;
void main() {
  vec2 z = gl_FragCoord.xy * 0.001;
  for (int i = 0; i < 128; i++) z = vec2(sin(z.x * 1.3 + z.y), cos(z.y * 1.7 - z.x));
  color = vec4(z.x * z.y, vec2(gl_FragmentSizeNV) / 255.0, 1.0);
}`,
};
