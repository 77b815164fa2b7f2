#version 450
#extension GL_EXT_samplerless_texture_functions : require
// One mip level from the level above it: the mean of the area that each texel covers, which along an odd side is parts
// of three texels. An sRGB format is decoded by the fetch and encoded by the attachment, so the mean is of linear light.
layout(binding = 0) uniform texture2D above;
layout(push_constant) uniform Push { uint weighByAlpha; };
layout(location = 0) out vec4 color;

void main() {
  ivec2 from = textureSize(above, 0), to = max(from / 2, 1), position = ivec2(gl_FragCoord.xy);
  ivec2 taps = min(2 + from % 2, from);
  vec4 mean = vec4(0);
  vec3 premultiplied = vec3(0);
  for (int y = 0; y < taps.y; y++) {
    for (int x = 0; x < taps.x; x++) {
      ivec2 tap = 2 * position + ivec2(x, y);
      vec2 share = vec2(min((position + 1) * from, (tap + 1) * to) - max(position * from, tap * to)) / from;
      vec4 texel = texelFetch(above, tap, 0);
      mean += share.x * share.y * texel;
      premultiplied += share.x * share.y * texel.a * texel.rgb;
    }
  }
  color = weighByAlpha != 0 && mean.a > 0 ? vec4(premultiplied / mean.a, mean.a) : mean;
}
