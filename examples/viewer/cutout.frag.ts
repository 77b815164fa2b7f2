// Written by `scoria types`. Edit the shader and run that again.
/* eslint-disable */

// prettier-ignore
import type * as scoria from "scoria";

// prettier-ignore
export type Blocks = {
  material: {
    baseColor: scoria.Vector<4>;
    emissive?: scoria.Vector<3>;
    metallic?: number;
    roughness?: number;
    normalScale?: number;
    occlusionStrength?: number;
    alphaCutoff: number;
    unlit?: number | boolean;
    mappings: scoria.List<{
      transform: scoria.Matrix<3, 2, 6>;
      uvSet: number | boolean;
    }, 5>;
  };
};

// prettier-ignore
export type Types = {
  stage: ["fragment"];
  bind: {
    material: scoria.ReadBlock<Blocks["material"]>;
    textures: readonly (scoria.CombinedSampler)[] | scoria.Table;
  };
  aliases: {
    Material: "material";
    "1.0": "material";
    "1.1": "textures";
  };
  blocks: Blocks;
  push: {};
  constants: {};
};

// prettier-ignore
const shader: scoria.TypedShader<Types> = {
  source: new URL("./cutout.frag", import.meta.url),
  copies: {
    "./cutout.frag": [
      "#version 450",
      "// The alpha test runs in the pre-pass, at full rate, so that cut edges stay sharp where shading is coarse.",
      "#include \"material.glsl\"",
      "",
      "void main() {",
      "  if (baseColor().a < material.alphaCutoff) discard;",
      "}",
    ].join("\n"),
    "./material.glsl": [
      "const int BASE_COLOR = 0, METAL_ROUGH = 1, NORMAL = 2, OCCLUSION = 3, EMISSIVE = 4;",
      "",
      "struct Mapping {",
      "  mat3x2 transform;",
      "  uint uvSet;",
      "};",
      "",
      "layout(set = 1, binding = 0) uniform Material {",
      "  vec4 baseColor;",
      "  vec3 emissive;",
      "  float metallic, roughness, normalScale, occlusionStrength, alphaCutoff;",
      "  bool unlit;",
      "  Mapping mappings[5];",
      "} material;",
      "layout(set = 1, binding = 1) uniform sampler2D textures[5];",
      "",
      "layout(location = 0) in vec4 uvs;",
      "layout(location = 1) in vec4 vertexColor;",
      "",
      "vec2 uvOf(int slot) {",
      "  return material.mappings[slot].transform * vec3(material.mappings[slot].uvSet == 0 ? uvs.xy : uvs.zw, 1);",
      "}",
      "",
      "#define TEXEL(slot) texture(textures[slot], uvOf(slot))",
      "",
      "vec4 baseColor() {",
      "  return material.baseColor * vertexColor * TEXEL(BASE_COLOR);",
      "}",
    ].join("\n"),
  },
};

export default shader;
