// A field of rings, each an instance of the same meshlets. A meshlet is a patch of SIDE by SIDE vertices.
#extension GL_EXT_mesh_shader : require

const uint SIDE = 8;
const uint TASK_SIZE = 32;

layout(binding = 0) uniform Camera {
  mat4 drawnFrom;
  // These two decide what is culled.
  mat4 culledFrom;
  vec3 eye;
};

struct Payload {
  vec3 origin;
  uint meshlets[TASK_SIZE];
};
taskPayloadSharedEXT Payload payload;
