// Both axes of a separable filter in one dispatch. A workgroup makes eight rows: it filters COLUMNS source columns
// downwards into shared memory, filters across those, and repeats until it has seen all the columns that it needs.
//
// An invocation always makes a block of eight neighbours at once, so that each value it loads is used eight times.
// The weights are data (see bands.ts), so one pipeline serves every size, radius and scale.
layout(local_size_x = COLUMNS) in;
layout(binding = 3) restrict readonly buffer Across { vec4 at[]; } across;
layout(binding = 4) restrict readonly buffer Down { vec4 at[]; } down;
#define BLOCKS_PER_GROUP job.integers.x

// The swizzle keeps both a row and a column free of bank conflicts.
shared vec4 tile[COLUMNS * 8];
#define TILE(column, row) tile[(column) * 8 + ((row) ^ ((column) & 7))]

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

#define EACH(i) [[unroll]] for (int i = 0; i < 8; i++)

#if SLIDING
// The pixels of a block have the same weights, each one tap later than the last, so three loads serve all eight.
#define STRIDE 1
vec4 slid(mat3x4 weights, int first) {
  vec4 four;
  [[unroll]] for (int i = 0; i < 4; i++) four[i] = weights[(first + i) / 4][(first + i) % 4];
  return four;
}
#define ADD_TAPS(table) \
  mat3x4 weights = mat3x4(table.at[at], table.at[at + 1], table.at[at + 2]); \
  EACH(i) add(sums[i], taps, slid(weights, 8 - i))
#else
#define STRIDE 8
#define ADD_TAPS(table) EACH(i) add(sums[i], taps, table.at[at + i])
#endif

void filterDown(int x, int blockY, int column) {
  ivec3 band = ivec3(down.at[blockY]);
  Sum sums[8];
  EACH(i) sums[i] = EMPTY;
  for (int y = band.x, at = band.z; y < band.y; y += 4, at += STRIDE) {
    mat4 taps = mat4(source(ivec2(x, y)), source(ivec2(x, y + 1)), source(ivec2(x, y + 2)), source(ivec2(x, y + 3)));
    ADD_TAPS(down);
  }
  EACH(i) TILE(column, i) = sums[i].value;
}

void main() {
  int lane = int(gl_LocalInvocationIndex), row = lane % 8;
  ivec2 firstBlock = job.region.xy / 8 + ivec2(gl_WorkGroupID.xy) * ivec2(BLOCKS_PER_GROUP, 1);
  int blocks = min(BLOCKS_PER_GROUP, job.region.z / 8 - firstBlock.x + 1);
  int start = int(across.at[firstBlock.x].x), end = int(across.at[firstBlock.x + blocks - 1].y);
  ivec3 band = lane / 8 < blocks ? ivec3(across.at[firstBlock.x + lane / 8]) : ivec3(0);

  Sum sums[8];
  EACH(i) sums[i] = EMPTY;
  for (int left = start; left < end; left += COLUMNS) {
    if (left + lane < end) filterDown(left + lane, firstBlock.y, lane);
    barrier();
    int from = max(band.x, left), to = min(band.y, left + COLUMNS);
    for (int x = from - left, at = band.z + (from - band.x) / 4 * STRIDE; x < to - left; x += 4, at += STRIDE) {
      mat4 taps = mat4(TILE(x, row), TILE(x + 1, row), TILE(x + 2, row), TILE(x + 3, row));
      ADD_TAPS(across);
    }
    barrier();
  }

  // Through shared memory again, so that neighbouring invocations store neighbouring pixels.
  EACH(i) TILE(lane - row + i, row) = sums[i].value;
  barrier();
  if (lane >= blocks * 8) return;
  for (int i = 0; i < 8; i++) {
    ivec2 position = firstBlock * 8 + ivec2(lane, i);
    if (inRegion(position)) store(position, blend(position, TILE(lane, i)));
  }
}
