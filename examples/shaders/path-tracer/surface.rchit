#version 460
#include "scene.glsl"

struct Material { vec3 color; uint finish; };
layout(binding = 2) readonly buffer Materials { Material materials[]; };
layout(location = 0) rayPayloadInEXT Surface surface;
hitAttributeEXT vec2 weights;

vec3 normalAt(Mesh mesh, uint corner) {
  uint at = gl_PrimitiveID * 3 + corner;
  uint first = bitfieldExtract(mesh.indices.pairs[at / 2], int(at % 2) * 16, 16) * 6 + 3;
  return vec3(mesh.vertices.numbers[first], mesh.vertices.numbers[first + 1], mesh.vertices.numbers[first + 2]);
}

void main() {
  Mesh mesh = meshes[gl_InstanceCustomIndexEXT];
  vec3 normal = normalAt(mesh, 0) * (1 - weights.x - weights.y) + normalAt(mesh, 1) * weights.x + normalAt(mesh, 2) * weights.y;
  Material material = materials[gl_InstanceID];
  surface = Surface(material.color, material.finish, normalize(normal * mat3(gl_WorldToObjectEXT)), gl_HitTEXT);
}
