#version 450
// glTF's metallic-roughness material, under a sun and a plain sky.
#include "material.glsl"

layout(location = 2) in vec3 worldNormal;
layout(location = 3) in vec3 toEye;
layout(location = 0) out vec4 color;

const float PI = 3.14159265;
const vec3 TO_SUN = normalize(vec3(-0.3, 0.8, 0.6)), SUNLIGHT = vec3(2.4, 2.25, 2);

vec3 sky(vec3 direction, float roughness) {
  float blur = 0.05 + roughness;
  return mix(vec3(0.16, 0.14, 0.12), vec3(0.7, 0.8, 0.95), smoothstep(-blur, blur, direction.y));
}

// The tangents come from derivatives, so a model needs none. One with no normals is shaded flat.
vec3 shadingNormal() {
  vec2 uv = uvOf(NORMAL), uvX = dFdx(uv), uvY = dFdy(uv);
  vec3 alongX = -dFdx(toEye), alongY = -dFdy(toEye), face = cross(alongY, alongX);
  vec2 tilt = (texture(textures[NORMAL], uv).xy * 2 - 1) * material.normalScale;
  vec3 normal = worldNormal == vec3(0) ? (face == vec3(0) ? toEye : face) : gl_FrontFacing ? worldNormal : -worldNormal;
  normal = normalize(normal);
  float turn = sign(uvX.x * uvY.y - uvX.y * uvY.x);
  vec3 alongU = (alongX * uvY.y - alongY * uvX.y) * turn, alongV = (alongY * uvX.x - alongX * uvY.x) * turn;
  if (alongU == vec3(0) || alongV == vec3(0)) return normal;
  // A normal map's y points up, and v down.
  return normalize(tilt.x * normalize(alongU) - tilt.y * normalize(alongV) + sqrt(max(1 - dot(tilt, tilt), 0.01)) * normal);
}

void main() {
  color = baseColor();
  if (material.unlit) return;
  vec4 finish = TEXEL(METAL_ROUGH);
  float metallic = material.metallic * finish.b, roughness = clamp(material.roughness * finish.g, 0.05, 1);
  vec3 diffuse = color.rgb * (1 - metallic), f0 = mix(vec3(0.04), color.rgb, metallic);
  vec3 n = shadingNormal(), v = normalize(toEye), h = normalize(v + TO_SUN);
  float nl = max(dot(n, TO_SUN), 0), nv = max(dot(n, v), 1e-3), nh = max(dot(n, h), 0);

  // GGX, with Smith's visibility and Schlick's Fresnel term.
  float a2 = pow(roughness, 4), spread = nh * nh * (a2 - 1) + 1;
  float visibility = 1 / ((nl + sqrt(a2 + (1 - a2) * nl * nl)) * (nv + sqrt(a2 + (1 - a2) * nv * nv)));
  vec3 fresnel = mix(f0, vec3(1), pow(clamp(1 - dot(v, h), 0, 1), 5));
  vec3 sun = (diffuse * (1 - fresnel) + fresnel * visibility * a2 / (spread * spread)) / PI * SUNLIGHT * nl;

  vec3 sheen = mix(f0, max(f0, 1 - roughness), pow(max(1 - nv, 0), 5));
  vec3 ambient = diffuse * sky(n, 1) + sheen * sky(reflect(-v, n), roughness);
  ambient *= mix(1, TEXEL(OCCLUSION).r, material.occlusionStrength);
  color.rgb = 1 - exp(-1.4 * (sun + ambient + material.emissive * TEXEL(EMISSIVE).rgb));
}
