// Written by `scoria types`. Edit the shader and run that again.
/* eslint-disable */

// prettier-ignore
import type * as scoria from "scoria";

// prettier-ignore
export type Blocks = {
  material: {
    baseColor: scoria.Vector<4>;
    emissive: scoria.Vector<3>;
    metallic: number;
    roughness: number;
    normalScale: number;
    occlusionStrength: number;
    alphaCutoff?: number;
    unlit: number | boolean;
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
  source: new URL("./pbr.frag", import.meta.url),
  copies: {
    "./pbr.frag": [
      "#version 450",
      "// glTF's metallic-roughness material, under a sun and a plain sky.",
      "#include \"material.glsl\"",
      "",
      "layout(location = 2) in vec3 worldNormal;",
      "layout(location = 3) in vec3 toEye;",
      "layout(location = 0) out vec4 color;",
      "",
      "const float PI = 3.14159265;",
      "const vec3 TO_SUN = normalize(vec3(-0.3, 0.8, 0.6)), SUNLIGHT = vec3(2.4, 2.25, 2);",
      "",
      "vec3 sky(vec3 direction, float roughness) {",
      "  float blur = 0.05 + roughness;",
      "  return mix(vec3(0.16, 0.14, 0.12), vec3(0.7, 0.8, 0.95), smoothstep(-blur, blur, direction.y));",
      "}",
      "",
      "// The tangents come from derivatives, so a model needs none. One with no normals is shaded flat.",
      "vec3 shadingNormal() {",
      "  vec2 uv = uvOf(NORMAL), uvX = dFdx(uv), uvY = dFdy(uv);",
      "  vec3 alongX = -dFdx(toEye), alongY = -dFdy(toEye), face = cross(alongY, alongX);",
      "  vec2 tilt = (texture(textures[NORMAL], uv).xy * 2 - 1) * material.normalScale;",
      "  vec3 normal = worldNormal == vec3(0) ? (face == vec3(0) ? toEye : face) : gl_FrontFacing ? worldNormal : -worldNormal;",
      "  normal = normalize(normal);",
      "  float turn = sign(uvX.x * uvY.y - uvX.y * uvY.x);",
      "  vec3 alongU = (alongX * uvY.y - alongY * uvX.y) * turn, alongV = (alongY * uvX.x - alongX * uvY.x) * turn;",
      "  if (alongU == vec3(0) || alongV == vec3(0)) return normal;",
      "  // A normal map's y points up, and v down.",
      "  return normalize(tilt.x * normalize(alongU) - tilt.y * normalize(alongV) + sqrt(max(1 - dot(tilt, tilt), 0.01)) * normal);",
      "}",
      "",
      "void main() {",
      "  color = baseColor();",
      "  if (material.unlit) return;",
      "  vec4 finish = TEXEL(METAL_ROUGH);",
      "  float metallic = material.metallic * finish.b, roughness = clamp(material.roughness * finish.g, 0.05, 1);",
      "  vec3 diffuse = color.rgb * (1 - metallic), f0 = mix(vec3(0.04), color.rgb, metallic);",
      "  vec3 n = shadingNormal(), v = normalize(toEye), h = normalize(v + TO_SUN);",
      "  float nl = max(dot(n, TO_SUN), 0), nv = max(dot(n, v), 1e-3), nh = max(dot(n, h), 0);",
      "",
      "  // GGX, with Smith's visibility and Schlick's Fresnel term.",
      "  float a2 = pow(roughness, 4), spread = nh * nh * (a2 - 1) + 1;",
      "  float visibility = 1 / ((nl + sqrt(a2 + (1 - a2) * nl * nl)) * (nv + sqrt(a2 + (1 - a2) * nv * nv)));",
      "  vec3 fresnel = mix(f0, vec3(1), pow(clamp(1 - dot(v, h), 0, 1), 5));",
      "  vec3 sun = (diffuse * (1 - fresnel) + fresnel * visibility * a2 / (spread * spread)) / PI * SUNLIGHT * nl;",
      "",
      "  vec3 sheen = mix(f0, max(f0, 1 - roughness), pow(max(1 - nv, 0), 5));",
      "  vec3 ambient = diffuse * sky(n, 1) + sheen * sky(reflect(-v, n), roughness);",
      "  ambient *= mix(1, TEXEL(OCCLUSION).r, material.occlusionStrength);",
      "  color.rgb = 1 - exp(-1.4 * (sun + ambient + material.emissive * TEXEL(EMISSIVE).rgb));",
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
