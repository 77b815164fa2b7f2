#version 450
// A bush of cards, each cut to the outline of a leaf by an alpha test.
#ifdef VERTEX
layout(location = 0) out vec2 uv;
layout(location = 1) flat out vec3 tint;
invariant gl_Position;

float random(int salt) { return float((uint(gl_InstanceIndex * 8 + salt) * 0x9e3779b1u >> 9) * 0x85ebca6bu >> 8) / 16777216.0; }

void main() {
  float nearness = (gl_InstanceIndex + 1.0) / LEAVES;
  float turn = gl_InstanceIndex * 2.39996;
  float heading = turn + random(0) - 0.5;
  uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0 - 1.0;
  vec2 stalk = 0.62 * sqrt(1.0 - nearness) * vec2(cos(turn), sin(turn));
  vec2 onCard = (uv + vec2(1.0, 0.0)) * vec2(0.15, 0.09) * (0.8 + 0.5 * random(1));
  gl_Position = vec4(stalk + mat2(cos(heading), sin(heading), -sin(heading), cos(heading)) * onCard, 1.0 - nearness, 1.0);
  vec3 hue = mix(vec3(0.05, 0.38, 0.04), vec3(0.85, 0.5, 0.03), pow(random(2), 3.0));
  tint = hue * (0.2 + 0.9 * nearness) * (0.7 + 0.5 * random(3));
}
#else
#extension GL_NV_shading_rate_image : require
layout(location = 0) in vec2 uv;
layout(location = 1) flat in vec3 tint;
layout(location = 0) out vec4 color;

bool isLeaf(vec2 at) {
  float teeth = 0.16 * fract(at.x * 5.0);
  return abs(at.y) < (1.0 - at.x * at.x) * (0.85 - 0.2 * at.x - teeth);
}

void main() {
#ifdef PER_PIXEL
  // The order puts each column's pixels together. Derivatives span a fragment, so a pixel is a share of one.
  ivec2 size = gl_FragmentSizeNV;
  mat2 slope = mat2(dFdx(uv), dFdy(uv));
  int mask = 0;
  for (int bit = 0; bit < size.x * size.y; bit++) {
    vec2 offset = (vec2(bit / size.y, bit % size.y) + 0.5) / size - 0.5;
    if (isLeaf(uv + slope * offset)) mask |= 1 << bit;
  }
  gl_SampleMask[0] = mask;
#elif !defined(UNCUT)
  if (!isLeaf(uv)) discard;
#endif
  float veins = 0.9 + 0.1 * cos(14.0 * (uv.x - 0.7 * abs(uv.y)));
  color = vec4(tint * veins * (0.75 + 0.35 * uv.x + 0.25 * tanh(6.0 * uv.y)), 1.0);
}
#endif
