// The kernel is walked in strips of four columns, from top to bottom, so that one load gives the weights of four taps.
// Texture fetches are what limits a GPU here, so the weights come from weight-table.ts's buffer where there is one.

// Where a copy of the loop finds its weights. All but IMAGE are plain sums.
const int IMAGE = 0, ONE_PHASE = 1, PHASED = 2, SEPARABLE = 3;

// The texel under the kernel's top left tap, and the kernel's phase.
ivec2 first, phase;

int layer() {
  return (phase.y << SECOND_IMAGE_FACTS.phaseBits) + phase.x;
}

float separableWeight(const int tap, const int axis) {
  const int x = ((tap & ~3) << SECOND_IMAGE_FACTS.phaseBits) + 4 * phase[axis] + (tap & 3);
  return texelFetch(SECOND_IMAGE_1D, ivec2(x, axis), 0).x;
}

// The horizontal weights of a strip, where the kernel is separable.
vec4 stripWeights(const int x, const int from) {
#ifdef SECOND_TABLE
  if (from == SEPARABLE) return SECOND_TABLE.rows[(x >> 2 << SECOND_IMAGE_FACTS.phaseBits) + phase.x];
#endif
  if (from != IMAGE || !SECOND_IMAGE_FACTS.separable) return vec4(0);
  return vec4(separableWeight(x, 0), separableWeight(x + 1, 0), separableWeight(x + 2, 0), separableWeight(x + 3, 0));
}

vec4 rowWeights(const int x, const int y, const int columns, const vec4 across, const int from) {
#ifdef SECOND_TABLE
  const ivec2 size = SECOND_IMAGE_FACTS.filterSize;
  const int bits = SECOND_IMAGE_FACTS.phaseBits;
  const int row = (x >> 2) * size.y + y;
  if (from == ONE_PHASE) return SECOND_TABLE_START.rows[row];
  if (from == PHASED) return SECOND_TABLE.rows[(row << 2 * bits) + layer()];
  if (from == SEPARABLE) return across * SECOND_TABLE.rows[((size.x + 3 >> 2) + y << bits) + phase.y].x;
#endif
  if (SECOND_IMAGE_FACTS.separable) return across * separableWeight(y, 1);
  vec4 weights = vec4(texelFetch(SECOND_IMAGE, ivec3(x, y, layer()), 0).x);
  if (columns > 1) weights.y = texelFetch(SECOND_IMAGE, ivec3(x + 1, y, layer()), 0).x;
  if (columns > 2) weights.z = texelFetch(SECOND_IMAGE, ivec3(x + 2, y, layer()), 0).x;
  if (columns > 3) weights.w = texelFetch(SECOND_IMAGE, ivec3(x + 3, y, layer()), 0).x;
  return weights;
}

vec4 addStrip(vec4 total, const int x, const int columns, const int from) {
  const bool plain = from != IMAGE;
  const vec4 across = stripWeights(x, from);
  int y = 0;
  do {
    const vec4 weights = rowWeights(x, y, columns, across, from);
    const ivec2 at = first + ivec2(x, y);
    total = addTo(total, tap(at, plain), weights.x, plain);
    if (columns > 1) total = addTo(total, tap(at + ivec2(1, 0), plain), weights.y, plain);
    if (columns > 2) total = addTo(total, tap(at + ivec2(2, 0), plain), weights.z, plain);
    if (columns > 3) total = addTo(total, tap(at + ivec2(3, 0), plain), weights.w, plain);
  } while (++y < SECOND_IMAGE_FACTS.filterSize.y);
  return total;
}

// Each call has a constant number of columns, which leaves no branch inside its loop.
vec4 plainSum(const int from) {
  const int width = SECOND_IMAGE_FACTS.filterSize.x;
  const int whole = width & ~3;
  vec4 total = vec4(0);
  if (whole > 0) {
    int x = 0;
    do total = addStrip(total, x, 4, from);
    while ((x += 4) < whole);
  }
  if (width - whole == 3) total = addStrip(total, whole, 3, from);
  if (width - whole == 2) total = addStrip(total, whole, 2, from);
  if (width - whole == 1) total = addStrip(total, whole, 1, from);
  return total;
}

// The arithmetic of the first tap and the phase is phase-rule.ts's.
vec4 run(const vec2 at) {
  const ivec2 size = SECOND_IMAGE_FACTS.filterSize;
  const int phases = 1 << SECOND_IMAGE_FACTS.phaseBits;
  const vec2 u = toTexels(at) + slack();
  // In halves of a phase, every step of the rule is exact.
  const ivec2 halves = ivec2(floor(u * (2 * phases))) + int(2 * ROUNDING);
  const ivec2 centre = (halves - int(2 * TAP_SHIFT) * phases) >> (SECOND_IMAGE_FACTS.phaseBits + 1);
  phase = ((halves - int(2 * PHASE_SHIFT) * phases) >> 1) & (phases - 1);
  first = centre - SECOND_IMAGE_FACTS.filterCenter;

#ifdef SECOND_TABLE
  const int from = isPlain(first, size) ? SECOND_TABLE_START.form : IMAGE;
  if (from == ONE_PHASE) return plainSum(ONE_PHASE);
  if (from == PHASED) return plainSum(PHASED);
  if (from == SEPARABLE) return plainSum(SEPARABLE);
#endif
  vec4 total = startTotal(false);
  for (int x = 0; x < size.x; x += 4) total = addStrip(total, x, size.x - x, IMAGE);
  return finishTotal(total, false);
}
