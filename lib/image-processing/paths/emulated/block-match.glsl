// The first operand is the target, and the second the reference.

#ifdef MATCH
const float SCALE = 1;
#else
// Version 2 takes only 8-bit texels. Whole numbers make equal errors equal, so that a window's ties break by the rule.
const float SCALE = 255;
#endif

vec4 errorOf(const vec4 target, const vec4 reference) {
#ifdef MATCH
  const vec4 difference = abs(reference - target);
#else
  const vec4 difference = round(abs(reference - target) * SCALE);
#endif
  return SQUARED ? difference * difference : difference;
}

#ifdef MATCH
vec4 match(const ivec2 target, const ivec2 reference, const ivec2 size) {
  vec4 total = startTotal();
  for (int j = 0; j < size.y; j++) {
    for (int i = 0; i < size.x; i++) {
      const ivec2 offset = ivec2(i, j);
      total = addTo(total, errorOf(tap(target + offset), texelFetch(SECOND_IMAGE, reference + offset, 0)), 1);
    }
  }
  const bvec4 present = lessThan(ivec4(0, 1, 2, 3), ivec4(FIRST_IMAGE_FACTS.channels));
  return mix(vec4(0, 0, 0, 1), finishTotal(total), present);
}
#else
// The errors at four targets side by side, which share all but one of their texels from each step to the next.
uvec4 matchFour(const ivec2 target, const ivec2 reference, const ivec2 size) {
  const int reduction = FIRST_SAMPLER_FACTS.reduction;
  uvec4 total = uvec4(reduction > 0 ? ~0u : 0u);
  for (int j = 0; j < size.y; j++) {
    vec4 texels = vec4(0, tap(target + ivec2(0, j)).x, tap(target + ivec2(1, j)).x, tap(target + ivec2(2, j)).x);
    for (int i = 0; i < size.x; i++) {
      texels = vec4(texels.yzw, tap(target + ivec2(i + 3, j)).x);
      const uvec4 error = uvec4(errorOf(texels, texelFetch(SECOND_IMAGE, reference + ivec2(i, j), 0).xxxx));
      total = mix(mix(max(total, error), min(total, error), bvec4(reduction > 0)), total + error, bvec4(reduction == 0));
    }
  }
  return total;
}

const float UNIT = SQUARED ? SCALE * SCALE : SCALE;
#endif

#ifdef GATHER
vec4 match(const ivec2 target, const ivec2 reference, const ivec2 size) {
  return vec4(matchFour(target, reference, size)) / UNIT;
}
#endif

#ifdef WINDOW
vec4 match(const ivec2 target, const ivec2 reference, const ivec2 size) {
  const ivec2 window = FIRST_SAMPLER_FACTS.window;
  // With its bits flipped, the greatest error is the least.
  const uint flip = FIRST_SAMPLER_FACTS.windowMax ? ~0u : 0u;
  uint best = ~0u;
  ivec2 bestAt = window;
  for (int x = 0; x < window.x; x += 4) {
    for (int y = 0; y < window.y; y++) {
      const uvec4 errors = matchFour(target + ivec2(x, y), reference, size) ^ flip;
#define CONSIDER(n) \
  if (x + n < window.x && (errors[n] < best || (errors[n] == best && x + n < bestAt.x))) { \
    best = errors[n]; \
    bestAt = ivec2(x + n, y); \
  }
      CONSIDER(0) CONSIDER(1) CONSIDER(2) CONSIDER(3)
    }
  }
  return vec4(float(best ^ flip) / UNIT, bestAt, 0);
}
#endif

vec4 run(const uvec2 target, const uvec2 reference, const uvec2 size) {
  extent = textureSize(FIRST_IMAGE, 0);
  const uvec2 room = uvec2(textureSize(SECOND_IMAGE, 0));
  const uvec2 largest = min(uvec2(MAX_SIZE), room - min(reference, room));
  if (any(equal(size, uvec2(0))) || any(greaterThan(size, largest))) return UNDEFINED;
  return match(clamp(ivec2(target), -(1 << 20), 1 << 20), ivec2(reference), ivec2(size));
}
