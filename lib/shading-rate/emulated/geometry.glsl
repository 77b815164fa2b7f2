// Emits each line or triangle as it came, with the records of all its corners on every vertex. With WRAPS_GEOMETRY it
// wraps the caller's geometry stage; without, it is a stage of its own.
layout(location = 0) flat out uvec4 primitive[PRIMITIVE_VECTORS];
#if OVERFLOW_VECTORS > 0
layout(location = PRIMITIVE_VECTORS) out vec4 overflow[OVERFLOW_VECTORS];
#endif
#if CLIP_DISTANCES > 0
out float gl_ClipDistance[CLIP_DISTANCES];
#endif
#if CULL_DISTANCES > 0
out float gl_CullDistance[CULL_DISTANCES];
#endif

// The records of the current primitive, with the provoking vertex first.
uvec4 corners[3][VECTORS];
// Kept outside the records, or a driver would apply `invariant gl_Position` to every output in them.
vec4 positions[3];

#define CULL_WORD (4 + CLIP_DISTANCES)
#define WORD(corner, word) corners[corner][(word) >> 2][(word) & 3]
#define VALUE(corner, word) uintBitsToFloat(WORD(corner, word))

void emitCorner(const int corner) {
  for (int i = 0; i < CORNERS * CORNER_VECTORS; i++) primitive[i] = corners[i / CORNER_VECTORS][i % CORNER_VECTORS];
  for (int i = CORNERS * CORNER_VECTORS; i < PRIMITIVE_VECTORS; i++) primitive[i] = corners[0][i - FLAT_SHIFT];
#if OVERFLOW_VECTORS > 0
  for (int i = 0; i < OVERFLOW_VECTORS; i++) {
    // Times w, a `noperspective` value can be interpolated in perspective like the rest.
    bvec4 isLinear = greaterThanEqual(4 * (CORNER_VECTORS + i) + ivec4(0, 1, 2, 3), ivec4(FIRST_LINEAR_WORD));
    overflow[i] = uintBitsToFloat(corners[corner][CORNER_VECTORS + i]) * mix(vec4(1.0), VALUE(corner, 3).xxxx, isLinear);
  }
#endif
#if CLIP_DISTANCES > 0
  for (int i = 0; i < CLIP_DISTANCES; i++) gl_ClipDistance[i] = VALUE(corner, 4 + i);
#endif
#if CULL_DISTANCES > 0
  for (int i = 0; i < CULL_DISTANCES; i++) gl_CullDistance[i] = VALUE(corner, CULL_WORD + i);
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
  gl_ViewportIndex = int(WORD(0, VIEWPORT_WORD));
#endif
  gl_Position = positions[corner];
  EmitVertex();
}

void emitPrimitive() {
  emitCorner(0);
  emitCorner(1);
  if (CORNERS > 2) emitCorner(2);
  EndPrimitive();
}

#if WRAPS_GEOMETRY
int stripLength = 0;

void moveCorner(const int to, const int from) { corners[to] = corners[from], positions[to] = positions[from]; }

void emitVertex() {
  gather();
  // A strip's triangles are (0, 1, 2), (1, 3, 2), (2, 3, 4) and so on: vertices 1 and 2 take turns to be the newest.
  bool isOdd = CORNERS == 2 || stripLength % 2 == 1;
  if (isOdd) moveCorner(0, 1);
  else moveCorner(0, 2);
  if (isOdd) corners[1] = vertex, positions[1] = position;
  else corners[2] = vertex, positions[2] = position;
  if (++stripLength >= CORNERS) emitPrimitive();
}

void endPrimitive() { stripLength = 0; }

void main() { run(); }
#else
#define DECLARE(place, i) layout(location = place) in uvec4 record##i[];
#define RECEIVE(place, i) corners[corner][i] = record##i[VERTEX(corner)];
EACH_SENT(DECLARE)

void main() {
  for (int corner = 0; corner < CORNERS; corner++) {
    EACH_SENT(RECEIVE)
    positions[corner] = gl_in[VERTEX(corner)].gl_Position;
    corners[corner][0] = floatBitsToUint(positions[corner]);
#if CLIP_DISTANCES > 0
    for (int i = 0; i < CLIP_DISTANCES; i++) WORD(corner, 4 + i) = floatBitsToUint(gl_in[VERTEX(corner)].gl_ClipDistance[i]);
#endif
#if CULL_DISTANCES > 0
    for (int i = 0; i < CULL_DISTANCES; i++) WORD(corner, CULL_WORD + i) = floatBitsToUint(gl_in[VERTEX(corner)].gl_CullDistance[i]);
#endif
  }
  emitPrimitive();
}
#endif
