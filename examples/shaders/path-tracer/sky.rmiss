#version 460
#include "scene.glsl"

layout(location = 0) rayPayloadInEXT Surface surface;

void main() {
  vec3 sky = mix(vec3(0.85, 0.8, 0.75), vec3(0.25, 0.4, 0.75), sqrt(max(gl_WorldRayDirectionEXT.y, 0)));
  float sun = smoothstep(0.85, 0.95, dot(gl_WorldRayDirectionEXT, normalize(vec3(-3, 3, 2))));
  surface.color = sky * 0.8 + vec3(4, 3.4, 2.6) * sun;
  surface.finish = LIGHT;
}
