// Reading the first operand through its sampler, and combining what is read.

const float HUGE = 3e38;
// What Vulkan leaves undefined gives NaN, so that a test cannot pass by luck.
#define UNDEFINED vec4(uintBitsToFloat(0x7fc00000u))

ivec2 extent;

// lavapipe silently ends all of an invocation's loops after 65,535 turns in total. So the routines that callers put
// in loops of their own take many steps in each turn, and all of them notice when they were cut short.
bool cutShort;

#define ONCE(step) step
#define FOUR_TIMES(step) step step step step
#define SIXTEEN_TIMES(step) FOUR_TIMES(step) FOUR_TIMES(step) FOUR_TIMES(step) FOUR_TIMES(step)
#define FOR_EACH(cell, size, TIMES, visit) { \
  ivec2 cell = ivec2(0); \
  int left = size.x * size.y; \
  while (left > 0) { \
    TIMES(if (left > 0) { visit; left--; cell = advance(cell, size.x); }) \
  } \
  cutShort = cutShort || cell.y < size.y; \
}

ivec2 advance(const ivec2 cell, const int width) {
  return mix(cell + ivec2(1, 0), ivec2(0, cell.y + 1), bvec2(cell.x + 1 == width));
}

void begin() {
  extent = textureSize(FIRST_IMAGE, 0);
  cutShort = false;
}

vec4 unlessCutShort(const vec4 result) {
  return mix(result, UNDEFINED, bvec4(cutShort));
}

// Even at a texel's exact centre, a normalised coordinate is off by a few roundings. Hardware snaps those away.
vec2 slack() {
  return FIRST_SAMPLER_FACTS.unnormalized ? vec2(0) : vec2(extent) * exp2(-22.0);
}

// Far enough out, every tap is on the edge or the border, and the limit keeps integers from overflowing.
vec2 toTexels(const vec2 at) {
  return clamp(FIRST_SAMPLER_FACTS.unnormalized ? at : at * vec2(extent), -exp2(20.0), exp2(20.0));
}

vec4 tap(const ivec2 at) {
  const ivec2 inside = clamp(at, ivec2(0), extent - 1);
  const bvec2 border = FIRST_SAMPLER_FACTS.border;
  const bool outside = any(notEqual(mix(inside, at, border), inside));
  // The border has only the image's own channels; a missing alpha is then filled in as 1.
  return mix(texelFetch(FIRST_IMAGE, inside, 0), vec4(0, 0, 0, FIRST_IMAGE_FACTS.channels < 4), bvec4(outside));
}

vec4 startTotal() {
  return vec4(FIRST_SAMPLER_FACTS.reduction == 0 ? 0.0 : HUGE);
}

vec4 addTo(const vec4 total, const vec4 value, const float weight) {
  const int reduction = FIRST_SAMPLER_FACTS.reduction;
  const vec4 least = mix(total, min(total, value * reduction), bvec4(weight != 0));
  return mix(least, total + value * weight, bvec4(reduction == 0));
}

vec4 finishTotal(const vec4 total) {
  const int reduction = FIRST_SAMPLER_FACTS.reduction;
  return reduction == 0 ? total : mix(total * reduction, vec4(0), equal(total, vec4(HUGE)));
}
