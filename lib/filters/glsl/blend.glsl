// Adds a share of the unfiltered pixel, for sharpening and for kernels that would otherwise lose alpha.
#ifndef UNFILTERED
#define UNFILTERED source
#endif

vec4 blend(ivec2 position, vec4 filtered) {
  filtered *= job.floats.xxxy;
#if BLENDS
  filtered += job.floats.zzzw * UNFILTERED(position);
#endif
  return filtered;
}
