#version 450
#extension GL_EXT_samplerless_texture_functions : require
// Turns palette indices into the fragment sizes of an attachment, whose texels may be smaller.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform utexture2DArray rates;
layout(binding = 1, r8ui) uniform writeonly uimage2DArray attachment;
layout(push_constant) uniform Push {
  uint sizeCodes[16];
  // How many layers of the rates each layer of the attachment stands for. It gets the largest size that fits in them all.
  int sharedBy;
};

// The bits of a size's code that hold the width, and the height.
const uvec2 AXIS_BITS = uvec2(12, 3);

void main() {
  ivec3 texel = ivec3(gl_GlobalInvocationID);
  ivec3 size = textureSize(rates, 0);
  uvec2 least = AXIS_BITS;
  for (int layer = texel.z; layer < texel.z + sharedBy; layer++) {
    ivec3 source = ivec3(texel.xy / TEXELS_PER_RATE, layer < size.z ? layer : 0);
    uint index = all(lessThan(source, size)) ? texelFetch(rates, source, 0).r : 0u;
    least = min(least, sizeCodes[index & 15u] & AXIS_BITS);
  }
  imageStore(attachment, texel, uvec4(least.x | least.y));
}
