// What every wrapper of a fragment shader shares. Masks are pixel-major here; only those that the caller's shader reads
// or writes are in the pipeline's sample order.
#extension GL_EXT_samplerless_texture_functions : require
#if HAS_VIEWS
#extension GL_EXT_multiview : require
#endif

// wrapper.ts supplies these for each shader. `run` is the caller's entry point.
void run() {}
void loadBuiltIns() {}
void fetchMask() {}

layout(set = 0, binding = IMAGE_BINDING) uniform utexture2DArray scoria_rateImage;

const int PIXEL_SAMPLES = (1 << SAMPLES) - 1;

// The fragment being shaded.
int sizeCode;
int invocations;
uint coverage;
// The caller's gl_SampleMask, in the sample order.
uint writtenMask;

ivec2 sizeShift() { return ivec2(sizeCode >> 2, sizeCode & 3); }
ivec2 fragmentSize() { return ivec2(1) << sizeShift(); }
int pixelCount() { return fragmentSize().x * fragmentSize().y; }

int viewportIndex() {
#if VIEWPORTS > 1
  return clamp(gl_ViewportIndex, 0, VIEWPORTS - 1);
#else
  return 0;
#endif
}

// Sets `sizeCode` and `invocations` for a pixel. There are no invocations under 'none'.
void lookUpRate(const ivec2 pixel) {
  ivec3 size = textureSize(scoria_rateImage, 0);
  ivec3 texel = ivec3(pixel >> 4, 0);
#if HAS_VIEWS
  if (gl_ViewIndex < size.z) texel.z = gl_ViewIndex;
#elif LAYERED
  if (gl_Layer < size.z) texel.z = gl_Layer;
#endif
  uint stored = texelFetch(scoria_rateImage, min(texel, size - 1), 0).r;
  uint entry = paletteEntry(viewportIndex(), all(lessThan(texel, size)) ? stored : 0u);
  sizeCode = int(entry & 15u);
  invocations = (1 << (entry >> 4)) >> 1;
}

int bitOfSample(const uvec2 order, const int index) {
  return int((index < 8 ? order.x : order.y) >> (4 * (index & 7))) & 15;
}

// From a pixel-major mask to one in the sample order.
uint toOrder(const uint mask) {
  uvec2 order = orders[sizeCode].xy;
  uint result = 0u;
  for (int i = 0; i < 16; i++) result |= ((mask >> i) & 1u) << bitOfSample(order, i);
  return result;
}

// One pixel's samples, out of a mask in the sample order.
uint samplesOfPixel(const uint mask, const int pixel) {
  uvec2 order = orders[sizeCode].xy;
  uint result = 0u;
  for (int i = 0; i < SAMPLES; i++) result |= ((mask >> bitOfSample(order, pixel * SAMPLES + i)) & 1u) << i;
  return result;
}

uint readShadingRate(const int element) { return uint(sizeCode); }
uint readFragmentSize(const int element) { return uint(fragmentSize()[element]); }
uint readInvocations(const int element) { return uint(invocations); }
uint readSampleMask(const int element) { return element == 0 ? toOrder(coverage) : 0u; }
