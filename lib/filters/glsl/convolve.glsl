// A 2D kernel. A workgroup makes 32x32 pixels, and an invocation a column of eight, which share what it loads.
// The weights come column by column, in runs of ROWS, each padded to eight.
layout(local_size_x = 32, local_size_y = 4) in;
layout(binding = 3) restrict readonly buffer Weights { vec4 at[]; } weights;
#define WIDTH job.integers.x
#define RUNS job.integers.y
#define CENTER job.integers.zw

#ifdef TILE_WIDTH
shared vec4 tile[TILE_WIDTH * TILE_HEIGHT];
#define TAP(x, y) tile[(y) * TILE_WIDTH + (x)]
#else
#define TAP(x, y) source(corner - CENTER + ivec2(x, y))
#endif

void main() {
  ivec2 corner = job.region.xy + ivec2(gl_WorkGroupID.xy) * 32;
  ivec2 own = ivec2(gl_LocalInvocationID.xy) * ivec2(1, 8);
#ifdef TILE_WIDTH
  for (uint first = gl_LocalInvocationIndex; first < tile.length(); first += 4 * 128) {
    // Four loads are in flight at once.
    vec4 loaded[4];
    [[unroll]] for (uint i = 0, at = first; i < 4; i++, at += 128) {
      loaded[i] = source(corner - CENTER + ivec2(at % TILE_WIDTH, at / TILE_WIDTH));
    }
    [[unroll]] for (uint i = 0, at = first; i < 4; i++, at += 128) {
      if (at < tile.length()) tile[at] = loaded[i];
    }
  }
  barrier();
#endif
  if (!inRegion(corner + own)) return;

  vec4 sums[8];
  [[unroll]] for (int i = 0; i < 8; i++) sums[i] = vec4(0);
  for (int x = 0, at = 0; x < WIDTH; x++) {
    for (int run = 0; run < RUNS; run++, at += 2) {
      mat2x4 column = mat2x4(weights.at[at], weights.at[at + 1]);
      [[unroll]] for (int y = 0; y < ROWS + 7; y++) {
        vec4 tap = TAP(own.x + x, own.y + run * ROWS + y);
        [[unroll]] for (int i = 0; i < 8; i++) {
          if (y - i >= 0 && y - i < ROWS) sums[i] = fma(tap, vec4(column[(y - i) / 4 & 1][(y - i) & 3]), sums[i]);
        }
      }
    }
  }
  [[unroll]] for (int i = 0; i < 8; i++) {
    ivec2 position = corner + own + ivec2(0, i);
    if (inRegion(position)) store(position, blend(position, sums[i]));
  }
}
