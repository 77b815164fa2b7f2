// The first operand is the target, and the second the reference.

vec4 errorOf(const vec4 difference) {
  return SQUARED ? difference * difference : abs(difference);
}

#ifdef MATCH

vec4 match(const ivec2 target, const ivec2 reference, const ivec2 size) {
  vec4 total = startTotal();
  FOR_EACH(cell, size, SIXTEEN_TIMES,
           total = addTo(total, errorOf(texelFetch(SECOND_IMAGE, reference + cell, 0) - tap(target + cell)), 1))
  const bvec4 present = lessThan(ivec4(0, 1, 2, 3), ivec4(FIRST_IMAGE_FACTS.channels));
  return mix(vec4(0, 0, 0, 1), finishTotal(total), present);
}

#else

// Version 2 takes only 8-bit texels. Whole numbers make equal errors equal, so that a window's ties break by the rule.
const float UNIT = SQUARED ? 255 * 255 : 255;

uvec4 addErrors(const uvec4 total, const vec4 targets, const ivec2 reference) {
  const int reduction = FIRST_SAMPLER_FACTS.reduction;
  const uvec4 errors = uvec4(errorOf(round((texelFetch(SECOND_IMAGE, reference, 0).x - targets) * 255)));
  return mix(mix(max(total, errors), min(total, errors), bvec4(reduction > 0)), total + errors, bvec4(reduction == 0));
}

// The errors at four targets side by side, which share their texels: each step shifts one more in.
uvec4 matchFour(const ivec2 target, const ivec2 reference, const ivec2 size) {
  const ivec2 span = size + ivec2(3, 0);
  uvec4 total = uvec4(FIRST_SAMPLER_FACTS.reduction > 0 ? ~0u : 0u);
  vec4 targets = vec4(0);
  FOR_EACH(cell, span, SIXTEEN_TIMES,
           targets = vec4(targets.yzw, tap(target + cell).x);
           if (cell.x >= 3) total = addErrors(total, targets, reference + cell - ivec2(3, 0)))
  return total;
}

#endif
#ifdef GATHER

vec4 match(const ivec2 target, const ivec2 reference, const ivec2 size) {
  return vec4(matchFour(target, reference, size)) / UNIT;
}

#endif
#ifdef WINDOW

// The error, then x and y. With its bits flipped, the greatest error is the least.
uvec3 best;

void consider(const uint error, const ivec2 at) {
  const bool better = error < best.x || (error == best.x && at.x < best.y);
  best = mix(best, uvec3(error, at), bvec3(better && at.x < FIRST_SAMPLER_FACTS.window.x));
}

void considerFour(const uvec4 errors, const ivec2 at) {
  consider(errors.x, at);
  consider(errors.y, at + ivec2(1, 0));
  consider(errors.z, at + ivec2(2, 0));
  consider(errors.w, at + ivec2(3, 0));
}

vec4 match(const ivec2 target, const ivec2 reference, const ivec2 size) {
  const ivec2 groups = (FIRST_SAMPLER_FACTS.window + ivec2(3, 0)) / ivec2(4, 1);
  const uint flip = FIRST_SAMPLER_FACTS.windowMax ? ~0u : 0u;
  best = uvec3(~0u);
  FOR_EACH(group, groups, ONCE,
           const ivec2 at = group * ivec2(4, 1);
           considerFour(matchFour(target + at, reference, size) ^ flip, at))
  return vec4(float(best.x ^ flip) / UNIT, best.yz, 0);
}

#endif

vec4 run(const uvec2 target, const uvec2 reference, const uvec2 size) {
  begin();
  const uvec2 room = uvec2(textureSize(SECOND_IMAGE, 0));
  const uvec2 largest = min(uvec2(MAX_SIZE), room - min(reference, room));
  if (any(equal(size, uvec2(0))) || any(greaterThan(size, largest))) return UNDEFINED;
  return unlessCutShort(match(clamp(ivec2(target), -(1 << 20), 1 << 20), ivec2(reference), ivec2(size)));
}
