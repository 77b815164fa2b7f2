#version 460
// Copies indices as 32-bit words. A triangle with one that is out of range shrinks to a point, which no ray hits.
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 64) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint words[]; };
layout(push_constant) uniform Push {
  Words source;
  Words target;
  uint triangleCount;
  uint vertexCount;
  uint indexBytes;
  // The 16-bit indices that come before the first, which need not start a word.
  uint skipped;
};

uint indexAt(uint at) {
  if (indexBytes == 4) return source.words[at];
  at += skipped;
  return bitfieldExtract(source.words[at / 2], int(at % 2) * 16, 16);
}

void main() {
  uint triangle = gl_GlobalInvocationID.y * gl_NumWorkGroups.x * gl_WorkGroupSize.x + gl_GlobalInvocationID.x;
  if (triangle >= triangleCount) return;
  uvec3 corners = uvec3(indexAt(triangle * 3), indexAt(triangle * 3 + 1), indexAt(triangle * 3 + 2));
  if (any(greaterThanEqual(corners, uvec3(vertexCount)))) corners = uvec3(0);
  for (uint i = 0; i < 3; i++) target.words[triangle * 3 + i] = corners[i];
}
