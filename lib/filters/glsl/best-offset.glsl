// Each block's offset of least error, and that error. Of equal ones, the shortest wins.
#define RANGE job.integers.y

vec4 apply(ivec2 position) {
  ivec2 center = position * (2 * RANGE + 1) + RANGE;
  vec3 best = vec3(0, 0, source(center).x);
  for (int y = -RANGE; y <= RANGE; y++) {
    for (int x = -RANGE; x <= RANGE; x++) {
      float error = source(center + ivec2(x, y)).x;
      if (error < best.z || (error == best.z && x * x + y * y < dot(best.xy, best.xy))) best = vec3(x, y, error);
    }
  }
  return vec4(best, 1);
}
