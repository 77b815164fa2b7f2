// What every kernel starts with. A kernel computes `job.region` of its picture from `source()`, and `store()`s it.
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_samplerless_texture_functions : require
#ifdef WEIGHT_SAMPLING
#extension GL_QCOM_image_processing : require
#endif
#extension GL_EXT_shader_8bit_storage : enable
#extension GL_EXT_shader_16bit_storage : enable

layout(push_constant) uniform Job {
  // The first pixel and the last.
  ivec4 region;
  ivec4 sourceBounds;
  ivec4 otherBounds;
  // What to add to a pixel's position to find it in memory, and the pixels in a row there.
  ivec3 sourcePlace;
  ivec3 otherPlace;
  ivec3 targetPlace;
  // Each kernel gives these their meaning.
  ivec4 integers;
  vec4 floats;
} job;

bool inRegion(ivec2 position) {
  return all(greaterThanEqual(position, job.region.xy)) && all(lessThanEqual(position, job.region.zw));
}

// Tables of weights are padded with zeros, and zero times an infinity is NaN, which would spread past a kernel's reach.
#ifdef MAY_BE_INFINITE
#define UNLESS_ZERO(weight, tap) ((weight) == 0.0 ? vec4(0) : (tap))
#else
#define UNLESS_ZERO(weight, tap) (tap)
#endif

vec3 srgbToLinear(vec3 value) {
  vec3 curved = pow(value * (1.0 / 1.055) + 0.055 / 1.055, vec3(2.4));
  return mix(curved, value * (1.0 / 12.92), lessThanEqual(value, vec3(0.04045)));
}

// For the 256 levels only, to within 1e-5. Software drivers run it several times faster than pow().
vec3 srgbLevelToLinear(vec3 value) {
  const float FIT[] = {-0.1072597, 0.508369841, -1.03946963, 1.22515928, -0.997144241, 1.37819067, 0.0321510598};
  vec3 base = value * (1.0 / 1.055) + 0.055 / 1.055, root = sqrt(base), power = vec3(FIT[0]);
  [[unroll]] for (int i = 1; i < FIT.length(); i++) power = fma(power, root, vec3(FIT[i]));
  return mix(base * base * power, value * (1.0 / 12.92), lessThanEqual(value, vec3(0.04045)));
}

vec3 linearToSrgb(vec3 value) {
  vec3 curved = 1.055 * pow(value, vec3(1.0 / 2.4)) - 0.055;
  return mix(curved, value * 12.92, lessThanEqual(value, vec3(0.0031308)));
}
