// What a caller's own step sees.
#define sourceSize (job.integers.xy)

// Clamping to the stated radius keeps the picture the same however it is cut into tiles.
vec4 sourceInReach(ivec2 position) {
  ivec2 center = job.region.xy + ivec2(gl_GlobalInvocationID.xy);
  return source(clamp(position, center - job.integers.z, center + job.integers.z));
}
#define source(position) sourceInReach(position)

// Names that the caller is likely to want for functions of their own.
#define srgbToLinear callersSrgbToLinear
#define linearToSrgb callersLinearToSrgb
#define store callersStore
