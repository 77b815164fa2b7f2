#version 450
#extension GL_EXT_multiview : require
#include "scene.glsl"

layout(push_constant) uniform Push { mat4 model; };
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 uvsIn;
layout(location = 3) in vec4 color;
layout(location = 0) out vec4 uvs;
layout(location = 1) out vec4 vertexColor;
layout(location = 2) out vec3 worldNormal;
layout(location = 3) out vec3 toEye;
// The pre-pass and the shading pass must find the same depths.
invariant gl_Position;

void main() {
  vec4 world = model * vec4(position, 1);
  vec3 turned = transpose(inverse(mat3(model))) * normal;
  uvs = uvsIn;
  vertexColor = color;
  worldNormal = normal == vec3(0) ? normal : normalize(turned);
  toEye = camera.eye[gl_ViewIndex] - world.xyz;
  gl_Position = camera.viewProjection[gl_ViewIndex] * world;
  gl_PointSize = 1;
}
