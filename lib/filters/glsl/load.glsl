// Reads one input. A second input gets a copy of this text, under its own name.
#if SOURCE_IMAGE
layout(binding = SOURCE_BINDING) uniform texture2D sourceData;

vec4 sourceStored(ivec2 at) {
  return texelFetch(sourceData, at, 0);
}
#else
#if SOURCE_BITS == 32 && SOURCE_CHANNELS == 4
layout(binding = SOURCE_BINDING) restrict readonly buffer SOURCE_BLOCK { vec4 at[]; } sourceData;
#else
layout(binding = SOURCE_BINDING) restrict readonly buffer SOURCE_BLOCK { uint at[]; } sourceData;
#endif

vec4 sourceChannels(uint pixel) {
#if SOURCE_BITS == 32 && SOURCE_CHANNELS == 4
  return sourceData.at[pixel];
#elif SOURCE_BITS == 8 && SOURCE_CHANNELS == 4
  return unpackUnorm4x8(sourceData.at[pixel]);
#elif SOURCE_BITS == 8
  uint first = pixel * SOURCE_CHANNELS, shift = first % 4 * 8;
  uint word = sourceData.at[first / 4] >> shift;
#if SOURCE_CHANNELS == 3
  word |= sourceData.at[(first + 2) / 4] << 8 << (24 - shift);
#endif
  return unpackUnorm4x8(word);
#else
  vec4 channels = vec4(0);
  [[unroll]] for (uint channel = 0; channel < SOURCE_CHANNELS; channel++) {
    uint index = pixel * SOURCE_CHANNELS + channel;
#if SOURCE_BITS == 32
    channels[channel] = uintBitsToFloat(sourceData.at[index]);
#else
    channels[channel] = unpackUnorm2x16(sourceData.at[index / 2] >> index % 2 * 16).x;
#endif
  }
  return channels;
#endif
}

vec4 sourceStored(ivec2 at) {
  vec4 c = sourceChannels(at.y * job.sourcePlace.z + at.x);
  return SOURCE_TO_RGBA;
}
#endif

vec4 source(ivec2 position) {
  vec4 color = sourceStored(clamp(position, job.sourceBounds.xy, job.sourceBounds.zw) + job.sourcePlace.xy);
  color.rgb = SOURCE_TRANSFER(color.rgb);
#if SOURCE_STRAIGHT
  color.rgb *= color.a;
#endif
  return color;
}
