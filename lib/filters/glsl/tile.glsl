// What the separable kernels share. Each does both axes in one dispatch: a workgroup makes eight rows by filtering
// down into shared memory, one column for each invocation, and then across. Either way an invocation makes a block of
// eight neighbours at once, so that each value it loads is used eight times.
layout(local_size_x = COLUMNS) in;
#define BLOCKS_PER_GROUP job.integers.x
#define EACH(i) [[unroll]] for (int i = 0; i < 8; i++)

// The swizzle keeps both a row and a column free of bank conflicts.
shared vec4 tile[COLUMNS * 8];
#define TILE(column, row) tile[(column) * 8 + ((row) ^ ((column) & 7))]

ivec2 firstBlockOfGroup() {
  return job.region.xy / 8 + ivec2(gl_WorkGroupID.xy) * ivec2(BLOCKS_PER_GROUP, 1);
}

// Results go through the tile too, so that neighbouring invocations store neighbouring pixels.
void storeTile() {
  barrier();
  int lane = int(gl_LocalInvocationIndex);
  if (lane >= BLOCKS_PER_GROUP * 8) return;
  for (int i = 0; i < 8; i++) {
    ivec2 position = firstBlockOfGroup() * 8 + ivec2(lane, i);
    if (inRegion(position)) store(position, blend(position, TILE(lane, i)));
  }
}
