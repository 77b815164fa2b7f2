// Wraps a fragment shader whose rate needs no emulation (adapt.ts). SOURCE says which built-ins give the fragment's size.
#define FULL_RATE 0
#define NV 1
#define KHR 2
#if SOURCE == NV
#extension GL_NV_shading_rate_image : require
#elif SOURCE == KHR
#extension GL_EXT_fragment_shading_rate : require
#endif

// Where a pixel's samples start in a mask of VK_KHR_fragment_shading_rate, which numbers pixels in reverse.
int khrShift(const int pixel) { return (pixelCount() - 1 - pixel) * SAMPLES; }

void main() {
  invocations = 1;
#if LOOKS_UP
  lookUpRate(ivec2(gl_FragCoord.xy));
#endif
#if SKIPS
  if (invocations == 0) discard;
#endif
  sizeCode = 0;
  invocations = max(invocations, INVOCATIONS);
#if SOURCE == NV
  sizeCode = findLSB(gl_FragmentSizeNV.x) << 2 | findLSB(gl_FragmentSizeNV.y);
  invocations = gl_InvocationsPerPixelNV;
#elif SOURCE == KHR
  sizeCode = gl_ShadingRateEXT;
  // A primitive's own rate may have made a /px entry coarse.
  if (sizeCode != 0) invocations = 1;
#endif

#if READS_MASK
  coverage = 0u;
  for (int pixel = 0; pixel < pixelCount(); pixel++) {
    coverage |= uint((gl_SampleMaskIn[0] >> khrShift(pixel)) & PIXEL_SAMPLES) << (pixel * SAMPLES);
  }
#endif
  loadBuiltIns();
  run();
#if WRITES_MASK
  fetchMask();
  uint mask = 0u;
  for (int pixel = 0; pixel < pixelCount(); pixel++) mask |= samplesOfPixel(writtenMask, pixel) << khrShift(pixel);
  gl_SampleMask[0] = int(mask);
#endif
}
