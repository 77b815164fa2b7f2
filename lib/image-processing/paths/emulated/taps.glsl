// Reading the first operand through its sampler, and combining what is read.

const float HUGE = 3e38;
// What Vulkan leaves undefined gives NaN, so that a test cannot pass by luck.
#define UNDEFINED vec4(uintBitsToFloat(0x7fc00000u))

ivec2 extent;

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
