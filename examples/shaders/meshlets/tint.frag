#version 460
#extension GL_EXT_mesh_shader : require

layout(location = 0) in vec3 normal;
layout(location = 1) perprimitiveEXT flat in uint id;
layout(location = 0) out vec4 color;

void main() {
  vec3 tint = 0.62 + 0.38 * cos(float(id * 2654435761u >> 24) / 40.7 + vec3(0, 2.1, 4.2));
  float light = 0.25 + 0.75 * max(dot(normalize(normal), vec3(0.36, 0.8, 0.48)), 0);
  color = vec4(tint * light, 1);
}
