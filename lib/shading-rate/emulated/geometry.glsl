// Emits each primitive with the records of all its corners on every vertex. With INPUT_VERTICES it is a geometry stage
// of its own; without, it wraps the caller's.
#if CORNERS == 1
layout(points, max_vertices = MAX_VERTICES) out;
#elif CORNERS == 2
layout(line_strip, max_vertices = MAX_VERTICES) out;
#else
layout(triangle_strip, max_vertices = MAX_VERTICES) out;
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

// What the fragments are told of: the primitive in hand, or a piece of it.
uvec4 piece[3][CORNER_VECTORS];
int spareVertices = SPARE_VERTICES;
int stripLength = 0;

int viewportIndex() {
#if VIEWPORT_WORD >= 0
  return clamp(int(WORD(0, VIEWPORT_WORD)), 0, VIEWPORTS - 1);
#else
  return 0;
#endif
}

void emitCorner(const uvec4 corner[CORNER_VECTORS]) {
  for (int i = 0; i < CORNER_VECTORS; i++) {
    for (int each = 0; each < CORNERS; each++) primitive[each * CORNER_VECTORS + i] = piece[each][i];
  }
#if FLAT_VECTORS > 0
  for (int i = 0; i < FLAT_VECTORS; i++) primitive[CORNERS * CORNER_VECTORS + i] = corners[0][CORNER_VECTORS + i];
#endif
#if CLIP_DISTANCES > 0
  for (int i = 0; i < CLIP_DISTANCES; i++) gl_ClipDistance[i] = uintBitsToFloat(corner[1 + i / 4][i % 4]);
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
#if VIEWPORT_WORD >= 0
  gl_ViewportIndex = viewportIndex();
#endif
  vec4 position = uintBitsToFloat(corner[0]);
  gl_Position = vec4(position.xy * windows[viewportIndex()].shrink, position.zw);
  EmitVertex();
}

bool isCulled() {
  bool culled = false;
  for (int i = 0; i < CULL_DISTANCES; i++) {
    bool outside = true;
    for (int each = 0; each < CORNERS; each++) outside = outside && cornerValues(4 + CLIP_DISTANCES + i)[each] < 0.0;
    culled = culled || outside;
  }
  return culled;
}

// A point of the polygon, counted from the apex.
uvec4[CORNER_VECTORS] fanCorner(const int index) {
  uvec4 corner[CORNER_VECTORS];
  for (int i = 0; i < CORNER_VECTORS; i++) corner[i] = vectorAt(polygon[(apex + index) % polygonSize], i);
  return corner;
}

// Up to three triangles of a fan make a strip, with the apex as its third vertex. That saves room for vertices.
// A triangle takes its flat outputs from its first vertex.
void emitFan(const int triangles) {
  piece[0] = fanCorner(0);
  for (int first = 0; first < triangles; first += 3) {
    for (int i = 0; i < min(triangles - first, 3) + 2; i++) {
      for (int each = 1; each < 3; each++) piece[each] = fanCorner(first + i + each);
      emitCorner(fanCorner(i == 2 ? 0 : first + i + int(i < 2)));
    }
    EndPrimitive();
  }
}

void emitPrimitive() {
  if (isCulled()) return;
  int viewport = viewportIndex();
  if (CORNERS == 3 && windows[viewport].shrink < 1.0 && clipTriangle(windows[viewport].transform.xy)) {
    int triangles = polygonSize - 2;
    int moreVertices = triangles < 1 ? -3 : triangles + (triangles + 2) / 3 * 2 - 3;
    // With no room for the pieces, the driver clips.
    if (moreVertices <= spareVertices) {
      spareVertices -= moreVertices;
      if (triangles > 0) emitFan(triangles);
      return;
    }
  }
  for (int each = 0; each < CORNERS; each++) {
    for (int i = 0; i < CORNER_VECTORS; i++) piece[each][i] = corners[each][i];
  }
  emitCorner(piece[0]);
  if (CORNERS > 1) emitCorner(piece[1]);
  if (CORNERS > 2) emitCorner(piece[2]);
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

void main() { run(); }
#endif
