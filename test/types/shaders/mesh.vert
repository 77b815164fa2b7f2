#version 450
layout(binding = 0) uniform Camera { mat4 view; vec4 fog; } camera;
layout(push_constant) uniform Push { vec4 offset; };
void main() { gl_Position = camera.view * offset; }
