// An edge that misses a texel's boundary only by rounding must not bring one more texel into a minimum or a maximum.
vec2 snap(const vec2 edge) {
  return mix(edge, round(edge), lessThanEqual(abs(edge - round(edge)), slack()));
}

float cover(const ivec2 texel, const vec2 start, const vec2 end) {
  const vec2 covered = min(end, vec2(texel + 1)) - max(start, vec2(texel));
  return covered.x * covered.y;
}

vec4 run(const vec2 at, const vec2 size) {
  if (!(all(greaterThanEqual(size, vec2(1))) && all(lessThanEqual(size, vec2(MAX_SIZE))))) return UNDEFINED;
  begin();
  const vec2 u = toTexels(at);
  // Measured from a texel close by, the edges keep their precision in a large image.
  const vec2 origin = floor(u);
  const vec2 start = snap(u - origin - size / 2);
  const vec2 end = snap(u - origin + size / 2);
  const ivec2 first = ivec2(floor(start));
  const ivec2 count = clamp(ivec2(ceil(end)) - first, ivec2(1), MAX_SIZE + 1);

  vec4 total = startTotal();
  FOR_EACH(cell, count, ONCE, total = addTo(total, tap(ivec2(origin) + first + cell), cover(first + cell, start, end)))
  const vec2 sides = end - start;
  return unlessCutShort(FIRST_SAMPLER_FACTS.reduction == 0 ? total / (sides.x * sides.y) : finishTotal(total));
}
