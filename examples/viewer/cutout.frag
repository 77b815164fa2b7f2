#version 450
// The alpha test runs in the pre-pass, at full rate, so that cut edges stay sharp where shading is coarse.
#include "material.glsl"

void main() {
  if (baseColor().a < material.alphaCutoff) discard;
}
