/** One triangle that covers the target, with `uv` from 0 to 1 across it. */
export const FULL_SCREEN = `#version 460
layout(location = 0) out vec2 uv;
void main() {
  uv = vec2((gl_VertexIndex << 1) & 2, gl_VertexIndex & 2);
  gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
}`;

/** Fills with the push constant `tint`. */
export const TINT = `#version 460
layout(push_constant) uniform Push { vec4 tint; };
layout(location = 0) out vec4 color;
void main() { color = tint; }`;
