// The state of a draw, as parameters.ts packs it.
struct Viewport {
  // From normalized coordinates to pixels: the scale, then the offset.
  vec4 transform;
  // The pixels that may be drawn: left, top, right and bottom.
  ivec4 bounds;
  float minDepth;
  float depthRange;
  // A byte for each entry. Its low four bits are the size's code, and its high ones log2(invocations) + 1, or 0 for 'none'.
  uvec4 palette;
};

layout(set = 0, binding = PARAMETERS_BINDING) uniform scoria_Rates {
  // By a size's code. xy has four bits for each sample: its place in a mask. z is the code of the size that it shrinks to.
  uvec4 orders[11];
  Viewport viewports[VIEWPORTS];
};

uint paletteEntry(const int viewport, const uint index) {
  return (viewports[viewport].palette[(index >> 2) & 3u] >> (8u * (index & 3u))) & 255u;
}
