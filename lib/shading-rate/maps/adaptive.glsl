#version 450
#extension GL_EXT_samplerless_texture_functions : require
// A workgroup for each tile of each layer. It measures the mean step between neighbouring pixels: unlike the mean
// square, that is the same whether or not the frame was itself shaded coarsely, so a still scene keeps its rates.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform texture2DArray frame;
layout(binding = 1, r8ui) uniform writeonly uimage2DArray rates;
layout(push_constant) uniform Push {
  float threshold;
  bool isLinear;
};

const float FIXED_POINT = 65536.0;
// Indices into ADAPTIVE_PALETTE, by the logarithms of the width and the height. There is no 4x1 or 1x4.
const uint INDICES[3][3] = {{0, 2, 2}, {1, 3, 5}, {1, 4, 6}};

shared uint across;
shared uint down;

ivec2 frameSize() { return textureSize(frame, 0).xy; }

// A pixel's colour, as it is encoded for a screen.
vec3 seen(const ivec2 pixel) {
  vec3 color = clamp(texelFetch(frame, ivec3(min(pixel, frameSize() - 1), gl_WorkGroupID.z), 0).rgb, 0.0, 1.0);
  return isLinear ? pow(color, vec3(1.0 / 2.2)) : color;
}

uint difference(const vec3 a, const vec3 b) { return uint(dot(abs(a - b), vec3(0.3, 0.55, 0.15)) * FIXED_POINT); }

void main() {
  if (gl_LocalInvocationIndex == 0) across = down = 0;
  barrier();
  uvec2 sum = uvec2(0);
  for (int i = 0; i < 4; i++) {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy) * 2 + ivec2(i & 1, i >> 1);
    if (any(greaterThanEqual(pixel, frameSize()))) continue;
    vec3 here = seen(pixel);
    sum += uvec2(difference(here, seen(pixel + ivec2(1, 0))), difference(here, seen(pixel + ivec2(0, 1))));
  }
  atomicAdd(across, sum.x);
  atomicAdd(down, sum.y);
  barrier();
  if (gl_LocalInvocationIndex != 0) return;
  ivec2 size = min(frameSize() - ivec2(gl_WorkGroupID.xy) * 16, 16);
  vec2 meanStep = vec2(across, down) / (FIXED_POINT * size.x * size.y);
  // On a ramp, pixels are half a step from their fragment's centre at a size of two, and a whole one at four.
  ivec2 shift = ivec2(lessThanEqual(meanStep / 2.0, vec2(threshold))) + ivec2(lessThanEqual(meanStep, vec2(threshold)));
  imageStore(rates, ivec3(gl_WorkGroupID), uvec4(INDICES[shift.x][shift.y]));
}
