// For kernels in which each invocation makes one pixel. A workgroup's row of RGBA8 is one whole 128-byte store.
layout(local_size_x = 32, local_size_y = 4) in;

vec4 apply(ivec2 position);

void main() {
  ivec2 position = job.region.xy + ivec2(gl_GlobalInvocationID.xy);
  if (inRegion(position)) store(position, apply(position));
}
