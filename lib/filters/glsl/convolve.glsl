// A 2D kernel. An invocation makes a column of PIXELS pixels, which share what it loads. The weights come column by
// column, in runs of ROWS, each padded to eight.
layout(local_size_x = 32, local_size_y = 4) in;
#define CENTER job.integers.zw

#ifdef WIDTH
// A small kernel is compiled for its size, and its source is decoded once, into shared memory.
layout(binding = 3) uniform Weights { vec4 at[WIDTH * RUNS * 2]; } weights;
const uint TILE_WIDTH = 32 + WIDTH - 1, TILE_SIZE = TILE_WIDTH * (4 * PIXELS + RUNS * ROWS - 1);
const uint LOADS = (TILE_SIZE + 127) / 128;
shared vec4 tile[TILE_SIZE];
#define TAP(x, y) tile[(y) * TILE_WIDTH + (x)]
#define UNROLL_IF_SMALL [[unroll]]

void loadTile(ivec2 first) {
  // All the loads are in flight before the first is needed.
  vec4 loaded[LOADS];
  [[unroll]] for (uint i = 0; i < LOADS; i++) {
    uint at = min(gl_LocalInvocationIndex + i * 128, TILE_SIZE - 1);
    loaded[i] = source(first + ivec2(at % TILE_WIDTH, at / TILE_WIDTH));
  }
  [[unroll]] for (uint i = 0; i < LOADS; i++) {
    uint at = gl_LocalInvocationIndex + i * 128;
    if (at < TILE_SIZE) tile[at] = loaded[i];
  }
  barrier();
}
#else
layout(binding = 3) restrict readonly buffer Weights { vec4 at[]; } weights;
#define WIDTH job.integers.x
#define RUNS job.integers.y
#define TAP(x, y) source(corner - CENTER + ivec2(x, y))
#define UNROLL_IF_SMALL

void loadTile(ivec2 first) {}
#endif

void main() {
  ivec2 group = ivec2(gl_WorkGroupID.xy);
  ivec2 corner = job.region.xy + group * ivec2(32, 4 * PIXELS);
  ivec2 own = ivec2(gl_LocalInvocationID.xy) * ivec2(1, PIXELS);
  loadTile(corner - CENTER);
  if (!inRegion(corner + own)) return;

  vec4 sums[PIXELS];
  [[unroll]] for (int i = 0; i < PIXELS; i++) sums[i] = vec4(0);
  UNROLL_IF_SMALL for (int x = 0; x < WIDTH; x++) {
    UNROLL_IF_SMALL for (int run = 0; run < RUNS; run++) {
      int at = (x * RUNS + run) * 2;
      mat2x4 column = mat2x4(weights.at[at], weights.at[at + 1]);
      [[unroll]] for (int y = 0; y < ROWS + PIXELS - 1; y++) {
        vec4 tap = TAP(own.x + x, own.y + run * ROWS + y);
        [[unroll]] for (int i = 0; i < PIXELS; i++) {
          uint row = y - i;
          if (row >= ROWS) continue;
          float weight = column[row / 4][row % 4];
          sums[i] = fma(UNLESS_ZERO(weight, tap), vec4(weight), sums[i]);
        }
      }
    }
  }
  [[unroll]] for (int i = 0; i < PIXELS; i++) {
    ivec2 position = corner + own + ivec2(0, i);
    if (inRegion(position)) store(position, blend(position, sums[i]));
  }
}
