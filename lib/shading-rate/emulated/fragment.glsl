// Runs at every pixel, and gives it the result of its coarse fragment.
//
// A quad of pixels lies inside one quad of coarse fragments. Where the shader takes derivatives, the four lanes shade
// those four fragments, and each then fetches its own fragment's outputs from the lane that has them.
#if USES_QUADS
#extension GL_KHR_shader_subgroup_quad : require
#endif

// Written for each shader.
void loadVaryings() {}
void loadVaryingsAtPoint() {}
void shareOutputs() {}

// Vulkan's standard locations, in 16ths of a pixel: a hexadecimal digit for each sample, from the right.
#if SAMPLES == 1
const uvec4 LOCATIONS = uvec4(0x8, 0, 0x8, 0);
#elif SAMPLES == 2
const uvec4 LOCATIONS = uvec4(0x4c, 0, 0x4c, 0);
#elif SAMPLES == 4
const uvec4 LOCATIONS = uvec4(0xa2e6, 0, 0xea62, 0);
#elif SAMPLES == 8
const uvec4 LOCATIONS = uvec4(0xfb135d79u, 0, 0x1f7d39b5, 0);
#else
const uvec4 LOCATIONS = uvec4(0xbda3c579u, 0x1ef02486, 0x3bd67a59, 0x0f48c21e);
#endif

// The first pixel of the fragment that this lane shades, and where its inputs are taken.
ivec2 origin;
ivec2 centre;
// At the centre, the centroid, and the point that `interpolateAt…` names.
Weights weights[3];
// Whether this pixel's own fragment is in the lane across, and in the one above or below.
bvec2 isElsewhere;
bool isDiscarded;

ivec2 pixelOf(const int index) {
  int pixel = index / SAMPLES;
  return origin + ivec2(pixel & (fragmentSize().x - 1), pixel >> sizeShift().x);
}

ivec2 locationOf(const int index) {
  return ivec2(bitOfSample(LOCATIONS.xy, index & (SAMPLES - 1)), bitOfSample(LOCATIONS.zw, index & (SAMPLES - 1)));
}

ivec2 pointOf(const int index) { return pixelOf(index) * 256 + 16 * locationOf(index); }

bool isInBounds(const ivec2 pixel) {
  ivec4 bounds = windows[viewportIndex()].bounds;
  return all(greaterThanEqual(pixel, bounds.xy)) && all(lessThan(pixel, bounds.zw));
}

uint findCoverage() {
  uint mask = 0u;
  for (int i = 0; i < pixelCount() * SAMPLES; i++) {
    bool isEnabled = ((SAMPLE_MASK >> (i % SAMPLES)) & 1) != 0;
    if (isEnabled && isInBounds(pixelOf(i)) && isInside(pointOf(i))) mask |= 1u << i;
  }
  return mask;
}

// The covered sample that comes first in the order, unless all are covered.
ivec2 findCentroid() {
  if (coverage == 0u || bitCount(coverage) == pixelCount() * SAMPLES) return centre;
  int bit = findLSB(toOrder(coverage));
  int index = 0;
  for (int i = 15; i >= 0; i--) {
    if (((coverage >> i) & 1u) != 0u && bitOfSample(orders[sizeCode].xy, i) == bit) index = i;
  }
  return pointOf(index);
}

uint readFlat(const int word) { return flatWord(word); }
uint readPerspective(const int word, const int at) {
  return floatBitsToUint(blend(cornerValues(word), weights[at].perspective));
}
uint readLinear(const int word, const int at) { return floatBitsToUint(blend(cornerValues(word), weights[at].linear)); }

uint readFragCoord(const int element) {
  vec2 depth = depthAt(centre);
  float range = windows[viewportIndex()].depthRange;
#if BIASES_DEPTH
  float z = gl_FragCoord.z + (depth.x - depthAt(ivec2(gl_FragCoord.xy * SUBPIXELS)).x) * range;
#else
  float z = windows[viewportIndex()].minDepth + depth.x * range;
#endif
  return floatBitsToUint(vec4(vec2(centre) / SUBPIXELS, z, depth.y)[element]);
}

uint readPointCoord(const int element) {
#if CORNERS == 1
  vec2 offset = vec2(centre - ivec2(snappedX[0], snappedY[0])) / SUBPIXELS;
  return floatBitsToUint(0.5 + offset[element] / uintBitsToFloat(flatWord(POINT_SIZE_WORD)));
#else
  return 0u;
#endif
}

bool isHelper() { return coverage == 0u || isDiscarded; }
uint readHelperInvocation(const int element) { return uint(isHelper()); }

void markDiscarded() {
  isDiscarded = true;
  loadBuiltIns();
}

#if USES_QUADS
// On NVIDIA's GPUs a fragment that discards goes on serving derivatives, for as long as its quad has one that has not.
bool leavesWithQuad(const bool discards) {
  if (discards) markDiscarded();
  bool row = all(bvec2(isDiscarded, subgroupQuadSwapHorizontal(isDiscarded)));
  return all(bvec2(row, subgroupQuadSwapVertical(row)));
}
#endif

void moveTo(const ivec2 point) {
  weights[2] = weightsAt(point);
  loadVaryingsAtPoint();
}
void moveToCentroid() { moveTo(findCentroid()); }
// NVIDIA's offsets are four bits of 16ths of a pixel. Along a coarse axis, a negative one lands a pixel further on.
void moveBy(const ivec2 offset) {
  moveTo(centre + 16 * mix(bitfieldExtract(offset, 0, 4), offset & 15, greaterThan(sizeShift(), ivec2(0))));
}
void moveToSample(const int index) { moveBy(locationOf(index) - 8); }
void moveToOffset(const vec2 offset) { moveBy(ivec2(offset * 16.0)); }

uint share(const uint word) {
#if USES_QUADS
  uint across = subgroupQuadSwapHorizontal(word);
  uint inColumn = isElsewhere.x ? across : word;
  uint vertical = subgroupQuadSwapVertical(inColumn);
  return isElsewhere.y ? vertical : inColumn;
#else
  return word;
#endif
}

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  lookUpRate(pixel);
#if SKIPS
  if (invocations == 0) discard;
#endif
  ivec2 own = pixel >> sizeShift();
  ivec2 shaded = USES_QUADS != 0 ? (own & ~1) | (pixel & 1) : own;
  isElsewhere = notEqual(own, shaded);
  origin = shaded << sizeShift();
  centre = origin * 256 + fragmentSize() * 128;
  setUpPrimitive();
  coverage = 1u;
#if NEEDS_COVERAGE
  coverage = findCoverage();
#endif
  weights[0] = weightsAt(centre);
  weights[1] = weightsAt(findCentroid());
  isDiscarded = false;
  loadBuiltIns();
  loadVaryings();

  run();

  shareOutputs();
#if WRITES_MASK
  fetchMask();
  ivec2 within = pixel - (own << sizeShift());
  uint mask = samplesOfPixel(share(isDiscarded ? 0u : writtenMask), within.y * fragmentSize().x + within.x);
  gl_SampleMask[0] = int(mask);
  if (mask == 0u) discard;
#elif DISCARDS
  if (share(uint(isDiscarded)) != 0u) discard;
#endif
#if SAMPLES > 1
  // lavapipe 22.3 lets some samples past the scissor, which here also stands for the viewport's edges.
  if (!isInBounds(pixel)) discard;
#endif
}
