// Runs at every pixel, and gives it the result of its coarse fragment.
//
// A quad of pixels lies inside one quad of coarse fragments. Where the shader takes derivatives, the four lanes shade
// those four fragments, and each then fetches its own fragment's outputs from the lane that has them.
//
// With CELLS, the 'khr' path has the hardware shade cells: smaller blocks of pixels that fit inside the fragments. A
// lane then stands for one cell, not one pixel.
#if USES_QUADS
#extension GL_KHR_shader_subgroup_quad : require
#endif
#if CELLS
#extension GL_EXT_fragment_shading_rate : require
#endif

// fragment.ts writes the bodies of these for each shader.
void loadVaryings() {}
void loadVaryingsAtPoint() {}
void shareOutputs() {}
void resetGlobals() {}

// Vulkan's standard locations, in 16ths of a pixel: a hexadecimal digit for each sample, from the right.
const uvec4 LOCATIONS = SAMPLES == 1 ? uvec4(0x8, 0, 0x8, 0)
                      : SAMPLES == 2 ? uvec4(0x4c, 0, 0x4c, 0)
                      : SAMPLES == 4 ? uvec4(0xa2e6, 0, 0xea62, 0)
                      : SAMPLES == 8 ? uvec4(0xfb135d79u, 0, 0x1f7d39b5, 0)
                                     : uvec4(0xbda3c579u, 0x1ef02486, 0x3bd67a59, 0x0f48c21e);

// This lane's pixel, and its place in the quad.
ivec2 pixel;
ivec2 lane;
// The samples that the driver gave this lane, as bits of the pixel's own fragment.
uint rasterized;
// The first pixel of the fragment that this lane shades, and where its inputs are taken.
ivec2 origin;
ivec2 centre;
// The corners' weights at the centre, at the centroid, and at the point that `interpolateAt…` names.
Weights weights[3];
// Whether this pixel's own fragment is in the lane across, and in the one above or below.
bvec2 isElsewhere;
bool isDiscarded;
// The axes along which the lanes of the quad have swapped their fragments: bit 0 for x and bit 1 for y. See main.
int mirror;
// Whether this lane makes its fragment's stores and atomics.
bool isStoring;

ivec2 cellShift() {
#if CELLS
  return ivec2(gl_ShadingRateEXT >> 2, gl_ShadingRateEXT & 3);
#else
  return ivec2(0);
#endif
}

// Samples are counted pixel by pixel, from the fragment's origin.
ivec2 pixelOf(const int index) {
  return origin + ivec2((index / SAMPLES) & (fragmentSize().x - 1), (index / SAMPLES) >> sizeShift().x);
}

ivec2 locationOf(const int index) {
  return ivec2(bitOfSample(LOCATIONS.xy, index & (SAMPLES - 1)), bitOfSample(LOCATIONS.zw, index & (SAMPLES - 1)));
}

ivec2 pointOf(const int index) { return (pixelOf(index) * 16 + locationOf(index)) * (SUBPIXELS / 16); }

bool isCovered(const int index) {
  ivec4 bounds = viewports[viewportIndex()].bounds;
  bool isInBounds = all(greaterThanEqual(pixelOf(index), bounds.xy)) && all(lessThan(pixelOf(index), bounds.zw));
  return ((SAMPLE_MASK >> (index % SAMPLES)) & 1) != 0 && isInBounds && isInside(pointOf(index));
}

// Clipping moves edges a little. So the samples that the driver really gave the pixels that will take this lane's
// result are added to those that the corners enclose, and a shader that passes its mask on loses none.
uint findCoverage() {
  uint mask = 0u;
  for (int i = 0; i < pixelCount() * SAMPLES; i++) mask |= uint(isCovered(i)) << i;
#if USES_QUADS
  uvec2 row = uvec2(rasterized, subgroupQuadSwapHorizontal(rasterized));
  uvec4 quad = uvec4(row, subgroupQuadSwapVertical(row));
  for (int i = 0; i < 4; i++) {
    if (((pixel ^ ivec2(i & 1, i >> 1)) & -fragmentSize()) == origin) mask |= quad[i];
  }
  return mask;
#else
  return mask | rasterized;
#endif
}

// The covered sample that comes first in the sample order, or the centre if all are covered.
ivec2 findCentroid() {
  if (NEEDS_COVERAGE == 0 || coverage == 0u || bitCount(coverage) == pixelCount() * SAMPLES) return centre;
  int bit = findLSB(toOrder(coverage));
  int index = 0;
  for (int i = 15; i >= 0; i--) {
    if (((coverage >> i) & 1u) != 0u && bitOfSample(orders[sizeCode].xy, i) == bit) index = i;
  }
  return pointOf(index);
}

uint readPerspective(const int word, const int at) {
  return floatBitsToUint(blend(cornerValues(word), weights[at].perspective));
}
uint readLinear(const int word, const int at) { return floatBitsToUint(blend(cornerValues(word), weights[at].linear)); }
uint readBaryCoord(const int element) { return floatBitsToUint(weights[0].perspective[element]); }
uint readLinearBaryCoord(const int element) { return floatBitsToUint(weights[0].linear[element]); }

#if OVERFLOW_VECTORS > 0
// Inputs for which there is no room at every corner. The driver interpolates them at this lane, and since value / w is
// linear on the screen, the steps to the two neighbouring lanes give the value at any other point.
layout(location = PRIMITIVE_VECTORS) in vec4 overflow[OVERFLOW_VECTORS];
vec4 stepsAcross[OVERFLOW_VECTORS], stepsDown[OVERFLOW_VECTORS];

uint readOverflow(const int word, const int at) {
  int i = (word >> 2) - CORNER_VECTORS;
  ivec2 here = ivec2(gl_FragCoord.xy * SUBPIXELS), stride = ivec2(SUBPIXELS) << cellShift();
  ivec2 beside = here + stride * (1 - 2 * lane);
  float inverseW = depthAt(weights[at].point).y;
  vec2 scales = vec2(depthAt(ivec2(beside.x, here.y)).y, depthAt(ivec2(here.x, beside.y)).y) / inverseW;
  vec2 steps = vec2(weights[at].point - here) / vec2(stride) * scales;
  float value = (overflow[i] + stepsAcross[i] * steps.x + stepsDown[i] * steps.y)[word & 3];
  return floatBitsToUint(word < FIRST_LINEAR_WORD ? value : value * inverseW);
}
#endif

uint readFragCoord(const int element) {
  vec2 depth = depthAt(centre);
  float range = viewports[viewportIndex()].depthRange;
  float z = viewports[viewportIndex()].minDepth + depth.x * range;
  // Only the driver knows the bias.
  if (BIASES_DEPTH != 0) z = gl_FragCoord.z + (depth.x - depthAt(ivec2(gl_FragCoord.xy * SUBPIXELS)).x) * range;
  return floatBitsToUint(vec4(vec2(centre) / SUBPIXELS, z, depth.y)[element]);
}

uint readPointCoord(const int element) {
#if CORNERS == 1
  vec2 offset = vec2(centre - ivec2(snappedX[0], snappedY[0])) / SUBPIXELS;
  return floatBitsToUint(0.5 + offset[element] / pointSize());
#else
  return 0u;
#endif
}

bool mayStore() { return isStoring && !isDiscarded; }
bool isMirrored(const int axis) { return (mirror & axis) != 0; }
uint mirrorLane(const uint index) { return index ^ uint(mirror); }

bool isHelper() { return coverage == 0u || isDiscarded; }
uint readHelperInvocation(const int element) { return uint(isHelper()); }

void markDiscarded() {
  isDiscarded = true;
  loadBuiltIns();
}

#if USES_QUADS
// Whether the whole quad has discarded. Until then, as on NVIDIA's GPUs, a discarded fragment runs on for derivatives.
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
  moveTo(centre + SUBPIXELS / 16 * mix(bitfieldExtract(offset, 0, 4), offset & 15, greaterThan(sizeShift(), ivec2(0))));
}
void moveToSample(const int index) { moveBy(locationOf(index) - 8); }
void moveToOffset(const vec2 offset) { moveBy(ivec2(offset * 16.0)); }

// Gives this pixel a word of its own fragment's result, from the lane that shaded that fragment.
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

// Whether the driver covers this sample even if its clipper has moved the edges.
bool isWellInside(const int index) {
  vec4 transform = viewports[viewportIndex()].transform;
  bool isInner = all(lessThan(abs(vec2(pointOf(index)) / SUBPIXELS - transform.zw), abs(transform.xy) - 0.01));
  for (int i = 0; i < 4; i++) isInner = isInner && isInside(pointOf(index) + ivec2(i & 1, i >> 1) * 8 - 4);
  return isInner;
}

// Whether this lane makes the stores of its own fragment. Every lane of the fragment picks the same sample.
bool isElected() {
  origin = pixel & -fragmentSize();
  uint elected = pixelCount() * SAMPLES == 1 ? 1u : 0u;
  for (int i = 0; i < pixelCount() * SAMPLES; i++) {
    if (!isCovered(i)) continue;
    elected = 1u << i;
    if (isWellInside(i)) break;
  }
  return (rasterized & elected) != 0u;
}

// The samples that one of a pixel's invocations stands for, as measured on an H100. It runs if any is covered.
uint samplesOfInvocation(const int index) {
  if (invocations == 1) return ~0u;
  if (SAMPLES == 8 && invocations < 8) return ((invocations == 2 ? 0x3ac5u : 0x28441281u) >> (8 * index)) & 255u;
  return 0xffffu / ((1u << invocations) - 1u) << index;
}

void shade(const bool stores) {
  ivec2 own = pixel >> sizeShift();
  ivec2 shaded = USES_QUADS != 0 ? (own & ~1) | (lane ^ ivec2(mirror & 1, mirror >> 1)) : own;
  isElsewhere = notEqual(own, shaded);
  origin = shaded << sizeShift();
  centre = (2 * origin + fragmentSize()) * (SUBPIXELS / 2);
  coverage = NEEDS_COVERAGE != 0 ? findCoverage() : 1u;
  weights[0] = weightsAt(centre);
  weights[1] = weightsAt(findCentroid());
  for (int i = 0; i < (REPEATS != 0 ? invocations : 1); i++) {
    isStoring = stores && own == shaded && (coverage & samplesOfInvocation(i)) != 0u;
    isDiscarded = false;
    resetGlobals();
    loadBuiltIns();
    loadVaryings();
    run();
  }
}

// The code of the size that a fragment shrinks to at this sample count.
int shrunkCode(const ivec2 shift) { return int(orders[min(shift.x, 2) << 2 | min(shift.y, 2)].z); }

// As combinedRate in combiners.ts. COMBINER is a VkFragmentShadingRateCombinerOpKHR.
void joinPrimitiveRate() {
  int written = RATE_WORD < 0 ? 0 : int(readFlat(max(RATE_WORD, 0), 0));
  int code = shrunkCode(ivec2(written >> 2, written) & 3);
  ivec2 own = ivec2(code >> 2, code & 3), entry = sizeShift();
  sizeCode = shrunkCode(COMBINER == 1 ? own : COMBINER == 2 ? min(own, entry) : COMBINER == 3 ? max(own, entry) : own + entry);
  if (sizeCode != 0) invocations = 1;
}

void main() {
  pixel = ivec2(gl_FragCoord.xy);
  lane = (pixel >> cellShift()) & 1;
#if OVERFLOW_VECTORS > 0
  for (int i = 0; i < OVERFLOW_VECTORS; i++) stepsAcross[i] = dFdxFine(overflow[i]), stepsDown[i] = dFdyFine(overflow[i]);
#endif
  lookUpRate(pixel);
#if SKIPS
  if (invocations == 0) discard;
#endif
#if COMBINER
  joinPrimitiveRate();
#endif
  setUpPrimitive();
  ivec2 within = pixel & (fragmentSize() - 1);
  int pixelIndex = within.y * fragmentSize().x + within.x;
  rasterized = 0u;
#if (NEEDS_COVERAGE || STORES) && !CELLS
  if (!gl_HelperInvocation) rasterized = uint(SAMPLES > 1 ? gl_SampleMaskIn[0] & PIXEL_SAMPLES : 1) << (pixelIndex * SAMPLES);
#endif
  bool stores = STORES != 0 && isElected();
#if STORES && USES_QUADS
  // The lane that shades a fragment may be a helper, which cannot store. So the quad runs the shader once more for each
  // mirroring that puts a fragment on its elected lane, and last unmirrored. `wanted` has a bit for each value of `mirror`.
  ivec2 swap = ((pixel >> sizeShift()) ^ lane) & 1;
  int wanted = stores ? 1 << (swap.x + 2 * swap.y) : 1;
  wanted |= subgroupQuadSwapHorizontal(wanted);
  wanted |= subgroupQuadSwapVertical(wanted) | 1;
  for (; wanted != 0; wanted ^= 1 << mirror) {
    mirror = findMSB(wanted);
    shade(stores);
  }
#else
  mirror = 0;
  shade(stores);
#endif

  shareOutputs();
#if WRITES_DEPTH
  // At full rate, `gl_FragDepth = gl_FragCoord.z` must leave the driver's own bits.
  if (sizeCode == 0 && floatBitsToUint(gl_FragDepth) == readFragCoord(2)) gl_FragDepth = gl_FragCoord.z;
#endif
#if WRITES_MASK
  fetchMask();
  uint mask = samplesOfPixel(share(isDiscarded ? 0u : writtenMask), pixelIndex);
  gl_SampleMask[0] = int(mask);
  if (mask == 0u) discard;
#elif DISCARDS
  if (share(uint(isDiscarded)) != 0u) discard;
#endif
}
