#version 450
// Rearranges the bytes of texels, as a `Swizzle` says. Each invocation writes one word.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Stored { uint stored[]; };
layout(binding = 1) writeonly buffer Rgba { uint rgba[]; };
layout(push_constant) uniform Push {
  ivec4 bytes[4];
  uint texelBytes;
  uint texelWordsLog2;
  uint words;
};

void main() {
  uint word = gl_GlobalInvocationID.x;
  if (word >= words) return;
  uint texel = word >> texelWordsLog2;
  ivec4 from = bytes[word - (texel << texelWordsLog2)];
  uint result = 0;
  for (int i = 0; i < 4; i++) {
    uint at = texel * texelBytes + max(from[i], 0);
    result |= (from[i] < 0 ? uint(~from[i]) : (stored[at / 4] >> at % 4 * 8) & 0xff) << 8 * i;
  }
  rgba[word] = result;
}
