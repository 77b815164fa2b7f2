#version 450
#extension GL_EXT_samplerless_texture_functions : require
// Turns palette indices into the fragment sizes of an attachment, whose texels may be smaller.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform utexture2DArray rates;
layout(binding = 1, r8ui) uniform writeonly uimage2D attachment;
layout(push_constant) uniform Push { uint sizeCodes[16]; };

void main() {
  ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
  ivec2 source = texel / TEXELS_PER_RATE;
  bool inside = all(lessThan(source, textureSize(rates, 0).xy));
  uint index = inside ? texelFetch(rates, ivec3(source, 0), 0).r : 0u;
  imageStore(attachment, texel, uvec4(sizeCodes[index & 15u]));
}
