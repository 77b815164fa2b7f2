// The primitive that a fragment belongs to: what it covers, and the weight of each corner at any point.
// A point is an ivec2 in subpixels, the grid that the adapter snaps corners to.
#if VIA_GEOMETRY
layout(location = 0) flat in uvec4 primitive[PRIMITIVE_VECTORS];

uvec4 vectorOf(const int corner, const int index) {
  return primitive[index + (index < CORNER_VECTORS ? corner * CORNER_VECTORS : FLAT_SHIFT)];
}
#else
#if CORNERS == 1
#define DECLARE(place, i) layout(location = place) flat in uvec4 record##i;
#define PICK(place, i) if (index == i) vector = record##i;
#else
#extension GL_EXT_fragment_shader_barycentric : require
#define DECLARE(place, i) layout(location = place) pervertexEXT in uvec4 record##i[3];
#define PICK(place, i) if (index == i) vector = record##i[corner];
#endif
EACH_SENT(DECLARE)

uvec4 vectorOf(const int corner, const int index) {
  uvec4 vector = uvec4(0);
  EACH_SENT(PICK)
  return vector;
}
#endif

const int SUBPIXELS = 1 << SUBPIXEL_BITS;
// In pixels. The distance between two corners that lie farther out might overflow an int.
const float EXACT_REACH = float(1 << (29 - SUBPIXEL_BITS));

// A point or a line repeats its last corner.
uint readCorner(const int word, const int corner) { return vectorOf(min(corner, CORNERS - 1), word >> 2)[word & 3]; }
uint readFlat(const int word, const int at) { return vectorOf(0, word >> 2)[word & 3]; }
vec3 cornerValues(const int word) {
  return uintBitsToFloat(uvec3(readCorner(word, 0), readCorner(word, 1), readCorner(word, 2)));
}
float pointSize() { return uintBitsToFloat(readFlat(max(POINT_SIZE_WORD, 0), 0)); }

// Each component is a corner's. Positions are in subpixels, times w.
vec3 cornerX, cornerY, cornerZ, cornerW;
ivec3 snappedX, snappedY;
// Whether snappedX and snappedY are valid. They are not if a corner is behind the eye, or very far out.
bool isSnapped;

vec3 project(const vec3 clip, const float scale, const float offset) {
  precise vec3 pixels = clip * (1.0 / cornerW) * scale + offset;
  return pixels;
}

void setUpPrimitive() {
  vec4 transform = viewports[viewportIndex()].transform;
  cornerZ = cornerValues(2);
  cornerW = cornerValues(3);
  vec3 x = project(cornerValues(0), transform.x, transform.z);
  vec3 y = project(cornerValues(1), transform.y, transform.w);
  bool isInFront = all(greaterThan(cornerW, vec3(0.0)));
  isSnapped = isInFront && all(lessThan(max(abs(x), abs(y)), vec3(EXACT_REACH)));
  x = roundEven(x * SUBPIXELS);
  y = roundEven(y * SUBPIXELS);
  snappedX = ivec3(x);
  snappedY = ivec3(y);
  cornerX = isInFront ? x * cornerW : (cornerValues(0) * transform.x + cornerW * transform.z) * SUBPIXELS;
  cornerY = isInFront ? y * cornerW : (cornerValues(1) * transform.y + cornerW * transform.w) * SUBPIXELS;
}

// a * b - c * d with no rounding until the end, so that its sign is right and thin triangles lose no precision.
vec3 exactCross(const ivec3 a, const ivec3 b, const ivec3 c, const ivec3 d) {
  ivec3 high, low, otherHigh, otherLow;
  imulExtended(a, b, high, low);
  imulExtended(c, d, otherHigh, otherLow);
  uvec3 borrow;
  ivec3 rest = ivec3(usubBorrow(uvec3(low), uvec3(otherLow), borrow));
  return vec3(high - otherHigh - ivec3(borrow) - (rest >> 31)) * 4294967296.0 + vec3(rest);
}

// In proportion to the corners' weights in perspective. For a triangle, each is zero along the opposite edge.
vec3 edges(const ivec2 point) {
#if CORNERS == 1
  return vec3(1.0, 0.0, 0.0);
#else
  vec3 x = cornerX - float(point.x) * cornerW;
  vec3 y = cornerY - float(point.y) * cornerW;
#if CORNERS == 2
  vec2 along = vec2(cornerX[1], cornerY[1]) * cornerW[0] - vec2(cornerX[0], cornerY[0]) * cornerW[1];
  return vec3(dot(vec2(x[1], y[1]), along), -dot(vec2(x[0], y[0]), along), 0.0);
#else
  ivec3 dx = snappedX - point.x;
  ivec3 dy = snappedY - point.y;
  return isSnapped ? exactCross(dx.yzx, dy.zxy, dy.yzx, dx.zxy) * cornerW.yzx * cornerW.zxy : cross(x, y);
#endif
#endif
}

struct Weights {
  vec3 perspective;
  vec3 linear;
  ivec2 point;
};

// Scales weights to a sum of 1. A centre outside the triangle can fall exactly on the horizon, where the sum is 0 and a
// GPU's rounding gives a large value, not NaN.
vec3 shares(const vec3 parts) {
  float sum = parts.x + parts.y + parts.z;
  return parts / (sum == 0.0 ? 1e-7 * dot(abs(parts), vec3(1.0)) : sum);
}

Weights weightsAt(const ivec2 point) {
  vec3 edge = edges(point);
  return Weights(shares(edge), shares(edge * cornerW), point);
}

// Interpolates from the first corner, so that a value that all corners share comes out exactly.
float blend(const vec3 values, const vec3 weights) { return values.x + dot(values.yz - values.x, weights.yz); }

// The normalized depth, and 1 / w.
vec2 depthAt(const ivec2 point) {
  vec3 edge = edges(point);
  float w = dot(edge, cornerW);
  if (!isSnapped) return vec2(dot(edge, cornerZ), edge.x + edge.y + edge.z) / w;
  vec3 weights = edge * cornerW / w;
  return vec2(blend(cornerZ / cornerW, weights), blend(1.0 / cornerW, weights));
}

bool isInside(const ivec2 point) {
#if CORNERS == 1
  vec2 offset = vec2(point - ivec2(snappedX[0], snappedY[0]));
  float reach = pointSize() * SUBPIXELS / 2.0;
  return all(greaterThanEqual(offset, vec2(-reach))) && all(lessThan(offset, vec2(reach)));
#else
  // Turned so that the inside is positive, whichever way the triangle winds.
  float turn = sign(isSnapped ? dot(edges(ivec2(snappedX[0], snappedY[0])), vec3(1.0)) : dot(cross(cornerX, cornerY), cornerW));
  vec3 edge = edges(point) * turn;
  vec3 slopeX = (isSnapped ? vec3(snappedY.yzx - snappedY.zxy) : cross(cornerY, cornerW)) * turn;
  vec3 slopeY = (isSnapped ? vec3(snappedX.zxy - snappedX.yzx) : cross(cornerW, cornerX)) * turn;
  bool inside = true;
  for (int i = 0; i < 3; i++) {
    bool isTopOrLeft = slopeX[i] > 0.0 || (slopeX[i] == 0.0 && slopeY[i] > 0.0);
    inside = inside && (edge[i] > 0.0 || (edge[i] == 0.0 && isTopOrLeft));
  }
#if CLIPS_DEPTH
  inside = inside && dot(edge, cornerZ) >= 0.0 && dot(edge, cornerW - cornerZ) >= 0.0;
#endif
  for (int i = 0; i < CLIP_DISTANCES; i++) inside = inside && dot(edge, cornerValues(4 + i)) >= 0.0;
  return inside;
#endif
}
