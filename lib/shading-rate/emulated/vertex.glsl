// Wraps the stage before the added geometry stage, so that all its outputs leave as one record.
layout(location = 0) out Vertex { uvec4 record[VECTORS]; };

void main() {
  run();
  gather();
  record = vertex;
  gl_Position = uintBitsToFloat(vertex[0]);
}
