// The arithmetic of the first tap and the phase is phase-rule.ts's.
vec4 run(const vec2 at) {
  extent = textureSize(FIRST_IMAGE, 0);
  const ivec2 size = SECOND_IMAGE_FACTS.filterSize;
  const int phases = 1 << SECOND_IMAGE_FACTS.phaseBits;
  const vec2 u = toTexels(at) + slack();
  // In halves of a phase, every step of the rule is exact.
  const ivec2 halves = ivec2(floor(u * (2 * phases))) + int(2 * ROUNDING);
  const ivec2 centre = (halves - int(2 * TAP_SHIFT) * phases) >> (SECOND_IMAGE_FACTS.phaseBits + 1);
  const ivec2 phase = ((halves - int(2 * PHASE_SHIFT) * phases) >> 1) & (phases - 1);
  const ivec2 first = centre - SECOND_IMAGE_FACTS.filterCenter;

  vec4 total = startTotal();
  if (SECOND_IMAGE_FACTS.separable) {
#define WEIGHT(tap, axis) texelFetch(SECOND_IMAGE_1D, ivec2(((tap) & ~3) * phases + 4 * phase[axis] + ((tap) & 3), axis), 0).x
    // Four columns at a time, whose weights stay in registers all the way down.
    for (int k = 0; k < size.x; k += 4) {
      const vec4 across = vec4(WEIGHT(k, 0), WEIGHT(k + 1, 0), WEIGHT(k + 2, 0), WEIGHT(k + 3, 0));
      for (int l = 0; l < size.y; l++) {
        const vec4 weights = across * WEIGHT(l, 1);
        const ivec2 texel = first + ivec2(k, l);
        total = addTo(total, tap(texel), weights.x);
        if (k + 1 < size.x) total = addTo(total, tap(texel + ivec2(1, 0)), weights.y);
        if (k + 2 < size.x) total = addTo(total, tap(texel + ivec2(2, 0)), weights.z);
        if (k + 3 < size.x) total = addTo(total, tap(texel + ivec2(3, 0)), weights.w);
      }
    }
  } else {
    const int layer = phase.y * phases + phase.x;
    for (int l = 0; l < size.y; l++) {
      for (int k = 0; k < size.x; k++) {
        total = addTo(total, tap(first + ivec2(k, l)), texelFetch(SECOND_IMAGE, ivec3(k, l, layer), 0).x);
      }
    }
  }
  return finishTotal(total);
}
