// What the path tracer's stages share.
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_buffer_reference : require

// Each vertex is a position and a normal. Each word holds two 16-bit indices.
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Vertices { float numbers[]; };
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Indices { uint pairs[]; };
struct Mesh { Vertices vertices; Indices indices; };
layout(push_constant) uniform Push { Mesh meshes[2]; uint samples; };

const uint MATTE = 0, METAL = 1, GLASS = 2, LIGHT = 3;

// What a ray has met. The sky counts as a light.
struct Surface { vec3 color; uint finish; vec3 normal; float distance; };
