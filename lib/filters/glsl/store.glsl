// Writes the result.
const float TARGET_LEVELS = TARGET_BITS == 8 ? 255.0 : 65535.0;

#if TARGET_IMAGE
layout(binding = 0, TARGET_QUALIFIER) restrict writeonly uniform image2D targetData;
#elif TARGET_CHANNELS == 4 && TARGET_BITS == 32
layout(binding = 0) restrict writeonly buffer TARGET_BLOCK { vec4 at[]; } targetData;
#elif TARGET_CHANNELS == 4 && TARGET_BITS == 8
layout(binding = 0) restrict writeonly buffer TARGET_BLOCK { uint at[]; } targetData;
#elif defined(TARGET_ELEMENT)
layout(binding = 0) restrict writeonly buffer TARGET_BLOCK { TARGET_ELEMENT at[]; } targetData;
#else
layout(binding = 0) restrict buffer TARGET_BLOCK { uint at[]; } targetData;
#endif

void targetWrite(ivec2 at, vec4 channels) {
  uint pixel = at.y * job.targetPlace.z + at.x;
#if TARGET_IMAGE
  imageStore(targetData, at, TARGET_BITS == 32 ? channels : channels / TARGET_LEVELS);
#elif TARGET_CHANNELS == 4 && TARGET_BITS == 32
  targetData.at[pixel] = channels;
#elif TARGET_CHANNELS == 4 && TARGET_BITS == 8
  uvec4 bytes = uvec4(channels);
  targetData.at[pixel] = bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
#else
  [[unroll]] for (uint channel = 0; channel < TARGET_CHANNELS; channel++) {
    uint index = pixel * TARGET_CHANNELS + channel;
#if TARGET_BITS == 32
    targetData.at[index] = channels[channel];
#elif defined(TARGET_ELEMENT)
    targetData.at[index] = TARGET_ELEMENT(uint(channels[channel]));
#else
    // This adapter stores only whole words, which neighbouring pixels share.
    const uint perWord = 32 / TARGET_BITS;
    uint shift = index % perWord * TARGET_BITS;
    atomicAnd(targetData.at[index / perWord], ~(uint(TARGET_LEVELS) << shift));
    atomicOr(targetData.at[index / perWord], uint(channels[channel]) << shift);
#endif
  }
#endif
}

void store(ivec2 position, vec4 c) {
#if TARGET_STRAIGHT
  // Alpha is clamped only afterwards: where a kernel rings, colour and alpha overshoot together.
  c.rgb = c.a > 1e-30 ? c.rgb / c.a : vec3(0);
#endif
  c.rgb = TARGET_TRANSFER(c.rgb);
#if TARGET_BITS < 32
  c = floor(clamp(c, 0.0, 1.0) * TARGET_LEVELS + 0.5);
#endif
  targetWrite(position + job.targetPlace.xy, TARGET_FROM_RGBA);
}
