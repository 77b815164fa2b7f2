float weightAt(const int x, const int layer) {
  return texelFetch(SECOND_IMAGE_1D, ivec2(x, layer), 0).x;
}

// The arithmetic of the first tap and the phase is phase-rule.ts's.
vec4 run(const vec2 at) {
  begin();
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
    // Four columns at a time, whose weights stay in registers all the way down.
    int taps = 0;
    for (int k = 0; k < size.x; k += 4) {
      const int group = k * phases + 4 * phase.x;
      const vec4 across = vec4(weightAt(group, 0), weightAt(group + 1, 0), weightAt(group + 2, 0), weightAt(group + 3, 0));
      for (int l = 0; l < size.y; l++) {
        const vec4 weights = across * weightAt((l & ~3) * phases + 4 * phase.y + (l & 3), 1);
        const ivec2 texel = first + ivec2(k, l);
        total = addTo(total, tap(texel), weights.x);
        if (k + 1 < size.x) total = addTo(total, tap(texel + ivec2(1, 0)), weights.y);
        if (k + 2 < size.x) total = addTo(total, tap(texel + ivec2(2, 0)), weights.z);
        if (k + 3 < size.x) total = addTo(total, tap(texel + ivec2(3, 0)), weights.w);
        taps += min(size.x - k, 4);
      }
    }
    cutShort = taps != size.x * size.y;
  } else {
    const int layer = phase.y * phases + phase.x;
    FOR_EACH(cell, size, ONCE, total = addTo(total, tap(first + cell), texelFetch(SECOND_IMAGE, ivec3(cell, layer), 0).x))
  }
  return unlessCutShort(finishTotal(total));
}
