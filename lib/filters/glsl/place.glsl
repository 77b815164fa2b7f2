// Puts the source on a background.
#define CORNER job.integers.xy
#define SIZE job.integers.zw
#define BACKGROUND job.floats

vec4 apply(ivec2 position) {
  ivec2 inside = position - CORNER;
  return all(lessThan(uvec2(inside), uvec2(SIZE))) ? source(inside) : BACKGROUND;
}
