// Lays the source, which is premultiplied, over an opaque colour.
#define BACKGROUND job.floats

vec4 apply(ivec2 position) {
  vec4 color = source(position);
  return color + BACKGROUND * (1.0 - clamp(color.a, 0.0, 1.0));
}
