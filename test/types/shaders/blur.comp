#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(constant_id = 0) const int RADIUS = 1;
layout(constant_id = 1) const bool CLAMP = true;
struct Light { vec3 direction; float power; };
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rgba8) writeonly uniform image2D target;
layout(binding = 2) uniform Params { vec3 tint; mat2 turn; Light lights[2]; vec2 taps[2]; float unused; } params;
layout(binding = 3) buffer Sums { float sums[]; };
layout(binding = 4) uniform sampler spare;
layout(binding = 5) uniform sampler2D textures[];
layout(push_constant) uniform Push { vec2 step; uint index; };

void main() {
  vec2 at = params.turn * step * RADIUS + params.taps[index];
  vec4 color = textureLod(source, at, 0) + textureLod(textures[index], at, 0);
  sums[0] = CLAMP ? params.lights[index].power : 0;
  imageStore(target, ivec2(0), color * vec4(params.tint, 1));
}
