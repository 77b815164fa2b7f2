// The error of every offset of every block: each block has a square of SIDE x SIDE pixels here.
#define BLOCK job.integers.x
#define RANGE job.integers.y
#define SIZE job.integers.zw
#define SIDE (2 * RANGE + 1)

vec4 apply(ivec2 position) {
  ivec2 first = position / SIDE * BLOCK, end = min(first + BLOCK, SIZE), offset = position % SIDE - RANGE;
  vec4 sum = vec4(0);
  for (int y = first.y; y < end.y; y++) {
    for (int x = first.x; x < end.x; x++) {
      vec4 difference = abs(source(ivec2(x, y)) - other(ivec2(x, y) + offset));
      sum += SQUARED ? difference * difference : difference;
    }
  }
  ivec2 size = end - first;
  return vec4(dot(sum, vec4(1)) / float(size.x * size.y));
}
