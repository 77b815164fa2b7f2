// One kernel, applied by an Adreno's texture unit.
layout(binding = 3) uniform texture2DArray weights;
layout(binding = 4) uniform sampler edges;

vec4 apply(ivec2 position) {
  vec2 center = vec2(position + job.sourcePlace.xy) + 0.5;
  return blend(position, textureWeightedQCOM(sampler2D(sourceData, edges), center, sampler2DArray(weights, edges)));
}
