// The first operand is the target, and the second the reference.

vec4 errorOf(const vec4 difference) {
  return SQUARED ? difference * difference : abs(difference);
}

#ifdef MATCH
// How far past the block the targets reach.
#define REACH 0

vec4 match(const ivec2 target, const ivec2 reference, const ivec2 size, const bool plain) {
  vec4 total = startTotal(plain);
  for (int y = 0; y < size.y; y++) {
    for (int x = 0; x < size.x; x++) {
      const vec4 wanted = texelFetch(SECOND_IMAGE, reference + ivec2(x, y), 0);
      total = addTo(total, errorOf(wanted - tap(target + ivec2(x, y), plain)), 1, plain);
    }
  }
  const bvec4 present = lessThan(ivec4(0, 1, 2, 3), ivec4(FIRST_IMAGE_FACTS.channels));
  return mix(vec4(0, 0, 0, 1), finishTotal(total, plain), present);
}

#else

// Version 2 takes only 8-bit texels. Whole numbers make equal errors equal, so that a window's ties break by the rule.
const float UNIT = SQUARED ? 255 * 255 : 255;

float level(const vec4 texel) {
  return floor(texel.x * 255 + 0.5);
}

#ifdef WINDOW
const int ROWS = 4;
#else
const int ROWS = 1;
#endif

// The errors at four targets side by side, in each of ROWS rows. These share their texels: each step shifts one more in.
uvec4[ROWS] matchTile(const ivec2 target, const ivec2 reference, const ivec2 size, const bool plain) {
  const int reduction = plain ? 0 : FIRST_SAMPLER_FACTS.reduction;
  uvec4 totals[ROWS];
  [[unroll]] for (int r = 0; r < ROWS; r++) totals[r] = uvec4(reduction > 0 ? ~0u : 0u);
  for (int y = 0; y < size.y; y++) {
    // A float holds the sum over one row exactly, but not that over a block.
    vec4 targets[ROWS], rowTotals[ROWS];
    [[unroll]] for (int r = 0; r < ROWS; r++) {
      rowTotals[r] = startTotal(plain);
      [[unroll]] for (int x = 0; x < 3; x++) targets[r][x + 1] = level(tap(target + ivec2(x, y + r), plain));
    }
    for (int x = 0; x < size.x; x++) {
      const float wanted = level(texelFetch(SECOND_IMAGE, reference + ivec2(x, y), 0));
      [[unroll]] for (int r = 0; r < ROWS; r++) {
        targets[r] = vec4(targets[r].yzw, level(tap(target + ivec2(x + 3, y + r), plain)));
        rowTotals[r] = addTo(rowTotals[r], errorOf(wanted - targets[r]), 1, plain);
      }
    }
    [[unroll]] for (int r = 0; r < ROWS; r++) {
      const uvec4 row = uvec4(ivec4(finishTotal(rowTotals[r], plain)));
      const uvec4 extreme = mix(max(totals[r], row), min(totals[r], row), bvec4(reduction > 0));
      totals[r] = mix(extreme, totals[r] + row, bvec4(reduction == 0));
    }
  }
  return totals;
}

#endif
#ifdef GATHER
#define REACH ivec2(3, 0)

vec4 match(const ivec2 target, const ivec2 reference, const ivec2 size, const bool plain) {
  return vec4(matchTile(target, reference, size, plain)[0]) / UNIT;
}

#endif
#ifdef WINDOW
#define REACH (FIRST_SAMPLER_FACTS.window - 1)

// The error, then x and y. With its bits flipped, the greatest error is the least.
uvec3 best;

void consider(const uint error, const ivec2 at) {
  const bvec2 better = bvec2(error < best.x, all(bvec2(error == best.x, at.x < best.y)));
  best = mix(best, uvec3(error, at), bvec3(all(bvec3(any(better), lessThan(at, FIRST_SAMPLER_FACTS.window)))));
}

vec4 match(const ivec2 target, const ivec2 reference, const ivec2 size, const bool plain) {
  const uint flip = FIRST_SAMPLER_FACTS.windowMax ? ~0u : 0u;
  best = uvec3(~0u);
  for (int y = 0; y < FIRST_SAMPLER_FACTS.window.y; y += ROWS) {
    for (int x = 0; x < FIRST_SAMPLER_FACTS.window.x; x += 4) {
      const uvec4 errors[ROWS] = matchTile(target + ivec2(x, y), reference, size, plain);
      [[unroll]] for (int at = 0; at < 4 * ROWS; at++) {
        consider(errors[at / 4][at % 4] ^ flip, ivec2(x + at % 4, y + at / 4));
      }
    }
  }
  return vec4(float(best.x ^ flip) / UNIT, best.yz, 0);
}

#endif

vec4 run(const uvec2 targetAt, const uvec2 reference, const uvec2 size) {
  const uvec2 room = uvec2(SECOND_IMAGE_FACTS.extent);
  const uvec2 largest = min(uvec2(MAX_SIZE), room - min(reference, room));
  if (any(equal(size, uvec2(0))) || any(greaterThan(size, largest))) return UNDEFINED;
  const ivec2 target = clamp(ivec2(targetAt), -(1 << 20), 1 << 20);
  if (isPlain(target, ivec2(size) + REACH)) return match(target, ivec2(reference), ivec2(size), true);
  return match(target, ivec2(reference), ivec2(size), false);
}
