// Emits each primitive with the records of all its corners on every vertex. With INPUT_VERTICES it is a geometry stage
// of its own; without, it wraps the caller's.
#if CORNERS == 1
layout(points, max_vertices = 1) out;
#elif CORNERS == 2
layout(line_strip, max_vertices = 2) out;
#else
layout(triangle_strip, max_vertices = 3) out;
#endif

#if INPUT_VERTICES == 6
layout(triangles_adjacency) in;
#elif INPUT_VERTICES == 4
layout(lines_adjacency) in;
#elif INPUT_VERTICES == 3
layout(triangles) in;
#elif INPUT_VERTICES == 2
layout(lines) in;
#else
layout(points) in;
#endif

layout(location = 0) flat out uvec4 primitive[CORNERS * CORNER_VECTORS + FLAT_VECTORS];
#if CLIP_DISTANCES > 0
out float gl_ClipDistance[CLIP_DISTANCES];
#endif
#if CULL_DISTANCES > 0
out float gl_CullDistance[CULL_DISTANCES];
#endif

// The provoking vertex first.
uvec4 corners[3][VECTORS];
int stripLength;

#define WORD(corner, word) corners[corner][(word) >> 2][(word) & 3]

void emitCorner(const int corner) {
  for (int i = 0; i < CORNER_VECTORS; i++) {
    for (int each = 0; each < CORNERS; each++) primitive[each * CORNER_VECTORS + i] = corners[each][i];
  }
#if FLAT_VECTORS > 0
  for (int i = 0; i < FLAT_VECTORS; i++) primitive[CORNERS * CORNER_VECTORS + i] = corners[0][CORNER_VECTORS + i];
#endif
#if CLIP_DISTANCES > 0
  for (int i = 0; i < CLIP_DISTANCES; i++) gl_ClipDistance[i] = uintBitsToFloat(WORD(corner, 4 + i));
#endif
#if CULL_DISTANCES > 0
  for (int i = 0; i < CULL_DISTANCES; i++) gl_CullDistance[i] = uintBitsToFloat(WORD(corner, 4 + CLIP_DISTANCES + i));
#endif
#if POINT_SIZE_WORD >= 0
  gl_PointSize = uintBitsToFloat(WORD(0, POINT_SIZE_WORD));
#endif
#if LAYER_WORD >= 0
  gl_Layer = int(WORD(0, LAYER_WORD));
#endif
#if PRIMITIVE_WORD >= 0
  gl_PrimitiveID = int(WORD(0, PRIMITIVE_WORD));
#elif READS_PRIMITIVE_ID
  gl_PrimitiveID = gl_PrimitiveIDIn;
#endif
  int viewport = 0;
#if VIEWPORT_WORD >= 0
  viewport = clamp(int(WORD(0, VIEWPORT_WORD)), 0, VIEWPORTS - 1);
  gl_ViewportIndex = viewport;
#endif
  vec4 position = uintBitsToFloat(corners[corner][0]);
  gl_Position = vec4(position.xy * windows[viewport].shrink, position.zw);
  EmitVertex();
}

void emitPrimitive() {
  emitCorner(0);
  if (CORNERS > 1) emitCorner(1);
  if (CORNERS > 2) emitCorner(2);
  EndPrimitive();
}

#if INPUT_VERTICES > 0
layout(location = 0) in Vertex { uvec4 record[VECTORS]; } vertices[];

void main() {
  // The vertices of adjacent primitives are left out.
  const int first = INPUT_VERTICES == 4 ? 1 : 0;
  const int step = INPUT_VERTICES == 6 ? 2 : 1;
  for (int corner = 0; corner < CORNERS; corner++) corners[corner] = vertices[first + corner * step].record;
  emitPrimitive();
}
#else
uvec4 previous[2][VECTORS];

void emitVertex() {
  gather();
  if (++stripLength >= CORNERS) {
    if (CORNERS == 1) {
      corners[0] = vertex;
    } else if (CORNERS == 2) {
      corners[0] = previous[1];
      corners[1] = vertex;
    } else {
      // Every other triangle of a strip is turned over.
      bool odd = stripLength % 2 == 0;
      corners[0] = previous[0];
      corners[1] = odd ? vertex : previous[1];
      corners[2] = odd ? previous[1] : vertex;
    }
    emitPrimitive();
  }
  previous[0] = previous[1];
  previous[1] = vertex;
}

void endPrimitive() { stripLength = 0; }

void main() {
  stripLength = 0;
  run();
}
#endif
