// Runs the workgroups of a tiled kernel, which defines `runGroup`.
void runGroup(ivec2 group);

#ifdef PACED
// Across the bus, workgroups that all start at once first all read and then all write, and their reads are ragged. So a
// few take the tiles in turn, and meanwhile draw the next turn's part of the source into the cache, in whole lines.
layout(binding = SOURCE_BINDING) restrict readonly buffer SourceLines { uvec4 at[]; } sourceLines;

void main() {
  const uint LANES = 128, LOADS = 3, LINE = 8;
  int groups = job.groupsAcross * job.groupsDown, step = int(gl_NumWorkGroups.x);
  uint count = sourceLines.at.length(), share = (count / groups / LINE + 1) * LINE;
  uvec4 seen = uvec4(0);
  for (int group = int(gl_WorkGroupID.x) - step; group < groups; group += step) {
    uint start = (group + step) * share, end = min(start + share, count);
    uvec4 loaded[LOADS];
    [[unroll]] for (uint i = 0; i < LOADS; i++) {
      uint at = start + i * LANES + gl_LocalInvocationIndex;
      loaded[i] = at < end ? sourceLines.at[at] : uvec4(0);
    }
    if (group >= 0) runGroup(ivec2(group % job.groupsAcross, group / job.groupsAcross));
    [[unroll]] for (uint i = 0; i < LOADS; i++) seen |= loaded[i];
    barrier();
  }
  // Never true, but it keeps the loads from being optimised away.
  if (groups < -int(dot(vec4(seen & 1), vec4(1)))) store(job.region.xy, vec4(seen));
}
#else
void main() {
  runGroup(ivec2(gl_WorkGroupID.xy));
}
#endif
