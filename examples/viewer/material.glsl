const int BASE_COLOR = 0, METAL_ROUGH = 1, NORMAL = 2, OCCLUSION = 3, EMISSIVE = 4;

struct Mapping {
  mat3x2 transform;
  uint uvSet;
};

layout(set = 1, binding = 0) uniform Material {
  vec4 baseColor;
  vec3 emissive;
  float metallic, roughness, normalScale, occlusionStrength, alphaCutoff;
  bool unlit;
  Mapping mappings[5];
} material;
layout(set = 1, binding = 1) uniform sampler2D textures[5];

layout(location = 0) in vec4 uvs;
layout(location = 1) in vec4 vertexColor;

vec2 uvOf(int slot) {
  return material.mappings[slot].transform * vec3(material.mappings[slot].uvSet == 0 ? uvs.xy : uvs.zw, 1);
}

#define TEXEL(slot) texture(textures[slot], uvOf(slot))

vec4 baseColor() {
  return material.baseColor * vertexColor * TEXEL(BASE_COLOR);
}
