// Clips a triangle as NVIDIA's GPUs do. They draw what is left as a fan of triangles, each with fragments of its own,
// so the seams show in coverage masks.

// The primitive in hand, with the provoking vertex first.
uvec4 corners[3][VECTORS];

#define WORD(corner, word) corners[corner][(word) >> 2][(word) & 3]

vec3 cornerValues(const int word) { return uintBitsToFloat(uvec3(WORD(0, word), WORD(1, word), WORD(2, word))); }

// Far, near, and the shader's own. Nothing is clipped at the sides, however far out a corner lies.
const int DEPTH_PLANES = 2;
const int PLANES = DEPTH_PLANES + CLIP_DISTANCES;

struct Point {
  vec4 position;
  // Of the corners.
  vec3 weights;
  bool isCut;
};

Point polygon[3 + PLANES];
int polygonSize;
// The point that the fan spreads from.
int apex;

float distanceTo(const int plane, const Point point) {
  vec4 at = point.position;
  if (plane < DEPTH_PLANES) return CLIPS_DEPTH == 0 ? 1.0 : plane == 0 ? at.w - at.z : at.z;
  float distance = 0.0;
  for (int i = 0; i < CLIP_DISTANCES; i++) {
    if (plane == DEPTH_PLANES + i) distance = dot(cornerValues(4 + i), point.weights);
  }
  return distance;
}

// Of the ways to round this, the nearest to the H100's. It is the same from either end, so neighbours leave no crack.
Point cut(const Point a, const Point b, const float toA, const float toB) {
  precise vec2 shares = vec2(-toB, toA) * (1.0 / (toA - toB));
  precise vec4 position = a.position * shares.x + b.position * shares.y;
  return Point(position, a.weights * shares.x + b.weights * shares.y, true);
}

void clipTo(const int plane) {
  Point before[3 + PLANES] = polygon;
  int count = polygonSize;
  polygonSize = 0;
  for (int i = 0; i < count; i++) {
    Point a = before[i];
    Point b = before[(i + 1) % count];
    float toA = distanceTo(plane, a);
    float toB = distanceTo(plane, b);
    if (toA >= 0.0 && polygonSize < 3 + PLANES) polygon[polygonSize++] = a;
    if ((toA >= 0.0) == (toB >= 0.0) || polygonSize == 3 + PLANES) continue;
    polygon[polygonSize++] = cut(a, b, toA, toB);
  }
}

// As measured: the leftmost point in clip space, or if one depth plane was all, the end of the cut that is leftmost on
// the screen. Of two that are level, the upper.
void chooseApex(const bool isOneDepthCut, const vec2 toSubpixels) {
  vec2 best = vec2(3e38);
  for (int i = 0; i < polygonSize; i++) {
    vec4 at = polygon[i].position;
    vec2 key = isOneDepthCut ? roundEven(at.xy / at.w * toSubpixels) : at.xy;
    if ((isOneDepthCut && !polygon[i].isCut) || key.x > best.x || (key.x == best.x && key.y >= best.y)) continue;
    best = key;
    apex = i;
  }
}

// Returns whether anything was cut off.
bool clipTriangle(const vec2 viewportScale) {
  for (int i = 0; i < 3; i++) polygon[i] = Point(uintBitsToFloat(corners[i][0]), mat3(1.0)[i], false);
  polygonSize = 3;
  apex = 0;
  int crossed = 0;
  for (int plane = 0; plane < PLANES; plane++) {
    for (int i = 0; i < 3; i++) crossed |= int(distanceTo(plane, polygon[i]) < 0.0) << plane;
  }
  if (crossed == 0) return false;
  for (int plane = 0; plane < PLANES; plane++) clipTo(plane);
  chooseApex(crossed == 1 || crossed == 2, abs(viewportScale) * 256.0);
  return true;
}

// One vector of the record at a point of the polygon. Rounding must not leave it outside, to be clipped again.
uvec4 vectorAt(const Point point, const int index) {
  vec4 values = point.position;
  if (index == 0) {
    if (CLIPS_DEPTH != 0) values.z = clamp(values.z, 0.0, values.w);
    return floatBitsToUint(values);
  }
  vec3 onScreen = point.weights * cornerValues(3) / point.position.w;
  for (int i = 0; i < 4; i++) {
    int word = index * 4 + i;
    vec3 given = cornerValues(word);
    values[i] = given.x + dot(given.yz - given.x, word < FIRST_LINEAR_WORD ? point.weights.yz : onScreen.yz);
    if (word < 4 + CLIP_DISTANCES) values[i] = max(values[i], 0.0);
  }
  return floatBitsToUint(values);
}
