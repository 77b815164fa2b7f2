// Any separable filter. It filters COLUMNS source columns down, filters across those, and repeats until it has seen
// all that it needs. The weights are data (see bands.ts), so one pipeline serves every size, radius and scale.
layout(binding = 3) restrict readonly buffer Across { vec4 at[]; } across;
layout(binding = 4) restrict readonly buffer Down { vec4 at[]; } down;

struct Sum {
  vec4 value;
  vec4 lost;
};

#ifdef EXTREME
#define EMPTY Sum(vec4(EXTREME_START), vec4(0))
void add(inout Sum sum, mat4 taps, vec4 weights) {
  [[unroll]] for (int i = 0; i < 4; i++) sum.value = weights[i] == 0.0 ? sum.value : EXTREME(sum.value, taps[i]);
}
#else
#define EMPTY Sum(vec4(0), vec4(0))
void add(inout Sum sum, mat4 taps, vec4 weights) {
  [[unroll]] for (int i = 0; i < 4; i++) taps[i] = UNLESS_ZERO(weights[i], taps[i]);
#if COMPENSATED
  // Kahan's sum: over thousands of taps, plain rounding would change a flat colour.
  precise vec4 term = taps * weights - sum.lost;
  precise vec4 total = sum.value + term;
  precise vec4 lost = (total - sum.value) - term;
  sum = Sum(total, lost);
#else
  [[unroll]] for (int i = 0; i < 4; i++) sum.value = fma(taps[i], vec4(weights[i]), sum.value);
#endif
}
#endif

void filterDown(int x, int blockY, int column) {
  ivec3 band = ivec3(down.at[blockY]);
  Sum sums[8];
  EACH(i) sums[i] = EMPTY;
  for (int y = band.x, at = band.z; y < band.y; y += 4, at += 8) {
    mat4 taps = mat4(source(ivec2(x, y)), source(ivec2(x, y + 1)), source(ivec2(x, y + 2)), source(ivec2(x, y + 3)));
    EACH(i) add(sums[i], taps, down.at[at + i]);
  }
  EACH(i) TILE(column, i) = sums[i].value;
}

void main() {
  int lane = int(gl_LocalInvocationIndex), row = lane % 8;
  ivec2 firstBlock = firstBlockOfGroup();
  int blocks = min(BLOCKS_PER_GROUP, job.region.z / 8 - firstBlock.x + 1);
  int start = int(across.at[firstBlock.x].x), end = int(across.at[firstBlock.x + blocks - 1].y);
  ivec3 band = lane / 8 < blocks ? ivec3(across.at[firstBlock.x + lane / 8]) : ivec3(0);

  Sum sums[8];
  EACH(i) sums[i] = EMPTY;
  for (int left = start; left < end; left += COLUMNS) {
    if (left + lane < end) filterDown(left + lane, firstBlock.y, lane);
    barrier();
    int from = max(band.x, left), to = min(band.y, left + COLUMNS);
    for (int x = from - left, at = band.z + (from - band.x) * 2; x < to - left; x += 4, at += 8) {
      mat4 taps = mat4(TILE(x, row), TILE(x + 1, row), TILE(x + 2, row), TILE(x + 3, row));
      EACH(i) add(sums[i], taps, across.at[at + i]);
    }
    barrier();
  }

  EACH(i) TILE(lane - row + i, row) = sums[i].value;
  storeTile();
}
