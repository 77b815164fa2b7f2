// A short separable filter with the same weights for every pixel. Compiled for its lengths, it has no loop to run and
// no weight to load.
layout(binding = 3) uniform Across { vec4 at[(TAPS_ACROSS + 3) / 4]; } across;
layout(binding = 4) uniform Down { vec4 at[(TAPS_DOWN + 3) / 4]; } down;

#define FILTER(table, taps, valueOfTap) \
  EACH(i) sums[i] = vec4(0); \
  [[unroll]] for (int tap = 0; tap < taps + 7; tap++) { \
    vec4 value = valueOfTap; \
    EACH(i) { \
      uint k = tap - i; \
      if (k < taps) sums[i] = fma(value, vec4(table.at[k / 4][k % 4]), sums[i]); \
    } \
  }

void main() {
  int lane = int(gl_LocalInvocationIndex), row = lane % 8, left = lane - row;
  ivec2 corner = firstBlockOfGroup() * 8 - ivec2(TAPS_ACROSS, TAPS_DOWN) / 2;
  bool hasBlock = left < BLOCKS_PER_GROUP * 8;
  vec4 sums[8];
  if (lane < BLOCKS_PER_GROUP * 8 + TAPS_ACROSS - 1) {
    FILTER(down, TAPS_DOWN, source(corner + ivec2(lane, tap)))
    EACH(i) TILE(lane, i) = sums[i];
  }
  barrier();
  if (hasBlock) {
    FILTER(across, TAPS_ACROSS, TILE(left + tap, row))
  }
  barrier();
  if (hasBlock) EACH(i) TILE(left + i, row) = sums[i];
  storeTile();
}
