// The box's edges, measured from the first texel that it covers.
vec2 start, end;

// An edge that misses a texel's boundary only by rounding must not bring one more texel into a minimum or a maximum.
vec2 snap(const vec2 edge) {
  return mix(edge, round(edge), lessThanEqual(abs(edge - round(edge)), slack()));
}

// Adds the texels from `from` up to `to`, each by the share of it that the box covers.
vec4 addCells(vec4 total, const ivec2 first, const ivec2 from, const ivec2 to, const bool plain) {
  for (int y = from.y; y < to.y; y++) {
    for (int x = from.x; x < to.x; x++) {
      const vec2 covered = max(min(end, vec2(x, y) + 1) - max(start, vec2(x, y)), 0);
      total = addTo(total, tap(first + ivec2(x, y), plain), covered.x * covered.y, plain);
    }
  }
  return total;
}

vec4 run(const vec2 at, const vec2 size) {
  if (!(all(greaterThanEqual(size, vec2(1))) && all(lessThanEqual(size, vec2(MAX_SIZE))))) return UNDEFINED;
  const vec2 u = toTexels(at);
  // Measured from a texel close by, the edges keep their precision in a large image.
  const vec2 origin = floor(u);
  start = snap(u - origin - size / 2);
  end = snap(u - origin + size / 2) - floor(start);
  const ivec2 first = ivec2(origin + floor(start));
  start -= floor(start);
  const ivec2 count = clamp(ivec2(ceil(end)), ivec2(1), MAX_SIZE + 1);
  const float area = (end.x - start.x) * (end.y - start.y);

  if (isPlain(first, count)) {
    // The box covers this many texels, or one more. Where its size is a constant, the first loop's is too.
    const ivec2 least = ivec2(ceil(size));
    vec4 total = addCells(vec4(0), first, ivec2(0), least, true);
    if (count.x > least.x) total = addCells(total, first, ivec2(least.x, 0), least + ivec2(1, 0), true);
    if (count.y > least.y) total = addCells(total, first, ivec2(0, least.y), count, true);
    return total / area;
  }
  const vec4 total = addCells(startTotal(false), first, ivec2(0), count, false);
  return FIRST_SAMPLER_FACTS.reduction == 0 ? total / area : finishTotal(total, false);
}
