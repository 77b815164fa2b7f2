#version 450
#extension GL_EXT_samplerless_texture_functions : require
#ifdef VERTEX
void main() { gl_Position = vec4((gl_VertexIndex & 1) * 4 - 1, (gl_VertexIndex & 2) * 2 - 1, 0.0, 1.0); }
#else
layout(binding = 0) uniform utexture2DArray rates;
layout(push_constant) uniform Push {
  // For each palette entry, as 0xRRGGBB.
  uint colors[16];
  float opacity;
  bool isLinear;
  int layer;
};
layout(location = 0) out vec4 color;

uint colorAt(const ivec2 pixel) {
  ivec2 texel = max(pixel, 0) / 16;
  bool inside = all(lessThan(texel, textureSize(rates, 0).xy));
  return colors[inside ? texelFetch(rates, ivec3(texel, layer), 0).r & 15u : 0u];
}

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  uint own = colorAt(pixel);
  bool isBorder = own != colorAt(pixel - ivec2(1, 0)) || own != colorAt(pixel - ivec2(0, 1));
  bool isGrid = pixel.x % 16 == 0 || pixel.y % 16 == 0;
  vec3 tint = isBorder ? vec3(1.0) : unpackUnorm4x8(own).bgr * (isGrid ? 0.6 : 1.0);
  color = vec4(isLinear ? pow(tint, vec3(2.2)) : tint, isBorder ? sqrt(opacity) : opacity);
}
#endif
