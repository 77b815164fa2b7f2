#version 450
layout(constant_id = 0) const int COUNT = 2;
layout(binding = 0) uniform Camera { mat4 view; vec4 fog; } camera;
layout(binding = 1) uniform sampler2D albedo;
layout(binding = 2) uniform Gains { float gains[COUNT]; };
layout(push_constant) uniform Push { layout(offset = 16) vec4 tint; };
layout(location = 0) out vec4 color;
void main() { color = texture(albedo, vec2(0)) * tint * gains[0] + camera.fog; }
