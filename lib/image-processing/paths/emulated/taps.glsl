// Reading the first operand as its sampler would, and combining what is read.
//
// Each routine calls its loop with `plain` both true and false, and the driver compiles a copy for each. The plain copy
// serves a sum that meets no border, and costs no more than a loop written by hand.

const float HUGE = 3e38;
// What Vulkan leaves undefined gives NaN, so that a test cannot pass by luck.
#define UNDEFINED vec4(uintBitsToFloat(0x7fc00000u))

// Even at a texel's exact centre, a normalised coordinate is off by a few roundings. Hardware snaps those away.
vec2 slack() {
  return FIRST_SAMPLER_FACTS.unnormalized ? vec2(0) : vec2(FIRST_IMAGE_FACTS.extent) * exp2(-22.0);
}

// Far enough out, every tap is on the edge or the border, and the limit keeps integers from overflowing.
vec2 toTexels(const vec2 at) {
  return clamp(FIRST_SAMPLER_FACTS.unnormalized ? at : at * vec2(FIRST_IMAGE_FACTS.extent), -exp2(20.0), exp2(20.0));
}

ivec2 clampToEdge(const ivec2 at) {
  return clamp(at, ivec2(0), FIRST_IMAGE_FACTS.extent - 1);
}

bool isBorder(const ivec2 at) {
  return mix(clampToEdge(at), at, FIRST_SAMPLER_FACTS.border) != clampToEdge(at);
}

bool isPlain(const ivec2 first, const ivec2 count) {
  return all(bvec3(FIRST_SAMPLER_FACTS.reduction == 0, !isBorder(first), !isBorder(first + count - 1)));
}

vec4 tap(const ivec2 at, const bool plain) {
  const vec4 texel = texelFetch(FIRST_IMAGE, clampToEdge(at), 0);
  // The border has only the image's own channels; a missing alpha is then filled in as 1.
  return plain ? texel : mix(texel, vec4(0, 0, 0, FIRST_IMAGE_FACTS.channels < 4), bvec4(isBorder(at)));
}

vec4 startTotal(const bool plain) {
  return vec4(plain || FIRST_SAMPLER_FACTS.reduction == 0 ? 0.0 : HUGE);
}

vec4 addTo(const vec4 total, const vec4 value, const float weight, const bool plain) {
  const int reduction = plain ? 0 : FIRST_SAMPLER_FACTS.reduction;
  const vec4 least = mix(total, min(total, value * reduction), bvec4(weight != 0));
  return mix(least, total + value * weight, bvec4(reduction == 0));
}

vec4 finishTotal(const vec4 total, const bool plain) {
  const int reduction = plain ? 0 : FIRST_SAMPLER_FACTS.reduction;
  return reduction == 0 ? total : mix(total * reduction, vec4(0), equal(total, vec4(HUGE)));
}
