layout(set = 0, binding = 0) uniform Camera {
  mat4 viewProjection[2];
  vec3 eye[2];
} camera;
