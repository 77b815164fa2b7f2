// For kernels in which each invocation makes one pixel.
layout(local_size_x = 16, local_size_y = 8) in;

vec4 apply(ivec2 position);

void main() {
  ivec2 position = job.region.xy + ivec2(gl_GlobalInvocationID.xy);
  if (inRegion(position)) store(position, apply(position));
}
