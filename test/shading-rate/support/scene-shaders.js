// The shaders of every scene. A scene's `features` are macros here.

/** What the five targets hold, and then the depth buffer. */
export const CHANNELS = [
  ...['x', 'y', 'mask', 'id'],
  ...['rate', 'z', 'w', 'primitive'],
  ...['u', 'v', 'screenX', 'screenY'],
  ...['dudx', 'dvdy', 'mipLevel', 'neighbours'],
  ...['centroidX', 'centroidY', 'extraX', 'extraY'],
  'depth',
];

const VARYINGS = `Varyings {
#ifdef SAMPLE_INPUT
  sample
#endif
  vec2 uv;
  noperspective vec2 screen;
  flat int id;
#ifdef CENTROID
  centroid noperspective vec2 centroidScreen;
#endif
}`;

const ROUTE = `
void route(int id, vec2 uv) {
#ifdef VIEWPORTS
  gl_ViewportIndex = id / 3 % 2;
#endif
#ifdef LAYERS
  gl_Layer = id / 3 % 3;
#endif
#ifdef CLIP_DISTANCE
  gl_ClipDistance[0] = uv.x - 0.3;
#endif
#ifdef SECOND_CLIP_DISTANCE
  gl_ClipDistance[1] = 0.7 - uv.y;
#endif
#ifdef CULL_DISTANCE
  gl_CullDistance[0] = uv.y - 0.7;
#endif
}`;

const COPY = `
#ifdef CENTROID
#define COPY_CENTROID(to, from) to.centroidScreen = from.centroidScreen
#else
#define COPY_CENTROID(to, from)
#endif
#define COPY(to, from) to.uv = from.uv; to.screen = from.screen; to.id = from.id; COPY_CENTROID(to, from)`;

export const vertex = `#version 450
#extension GL_ARB_shader_viewport_layer_array : enable
layout(location = 0) in vec4 position;
layout(location = 1) in vec2 uv;
layout(location = 0) out ${VARYINGS} next;
layout(push_constant) uniform Push { vec2 size; };
${ROUTE}
void main() {
  precise vec2 shifted = position.xy + vec2(0.25, -0.125) * position.w * gl_InstanceIndex;
  gl_Position = vec4(shifted, position.zw);
  next.uv = uv;
  next.screen = (shifted / abs(position.w) * 0.5 + 0.5) * size;
  next.id = gl_VertexIndex + 99 * gl_InstanceIndex;
#ifdef CENTROID
  next.centroidScreen = next.screen;
#endif
#ifdef POINTS
  gl_PointSize = 1 + gl_VertexIndex % 9;
#endif
#ifndef GEOMETRY
  route(next.id, uv);
#endif
}`;

export const geometry = `#version 450
layout(triangles) in;
layout(triangle_strip, max_vertices = 5) out;
layout(location = 0) in ${VARYINGS} previous[];
layout(location = 0) out ${VARYINGS} next;
${ROUTE}
${COPY}
// The triangle, and two more that carry its strip on.
void main() {
  for (int i = 0; i < 5; i++) {
    int from = i % 3;
    COPY(next, previous[from]);
    next.id += 1000 * i;
    precise vec2 shifted = gl_in[from].gl_Position.xy + vec2(0.25, 0.5) * gl_in[from].gl_Position.w * (i / 3);
    gl_Position = vec4(shifted, gl_in[from].gl_Position.zw);
    gl_PrimitiveID = gl_PrimitiveIDIn + 7;
    route(previous[0].id, previous[from].uv);
    EmitVertex();
  }
}`;

export const tessellationControl = `#version 450
layout(vertices = 3) out;
layout(location = 0) in ${VARYINGS} previous[];
layout(location = 0) out ${VARYINGS} next[];
${COPY}
void main() {
  COPY(next[gl_InvocationID], previous[gl_InvocationID]);
  gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
  gl_TessLevelInner[0] = gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = 1.0;
}`;

// Which corner provokes is the driver's choice, so all three have one id.
export const tessellationEvaluation = `#version 450
layout(triangles) in;
layout(location = 0) in ${VARYINGS} previous[];
layout(location = 0) out ${VARYINGS} next;
${COPY}
void main() {
  int from = int(dot(gl_TessCoord, vec3(0.5, 1.5, 2.5)));
  COPY(next, previous[from]);
  next.id = previous[0].id;
  gl_Position = gl_in[from].gl_Position;
}`;

export const fragment = `#version 450
#extension GL_EXT_demote_to_helper_invocation : enable
#ifdef PORTABLE
#extension GL_EXT_fragment_shading_rate : require
#else
#extension GL_NV_shading_rate_image : require
#endif
#ifdef EARLY_TESTS
layout(early_fragment_tests) in;
#endif
layout(location = 0) in ${VARYINGS} given;
layout(binding = 0) uniform sampler2D levels;
layout(location = 0) out vec4 place;
layout(location = 1) out vec4 shape;
layout(location = 2) out vec4 inputs;
layout(location = 3) out vec4 slopes;
layout(location = 4) out vec4 extra;

uint hash() {
  uvec2 at = uvec2(gl_FragCoord.xy * 2.0);
  return (at.x * 0x9e3779b1u + at.y * 0x85ebca6bu + uint(given.id) * 0xc2b2ae35u) * 0x27d4eb2fu >> 12;
}

void discardSome() {
#ifdef DEMOTE
  if (hash() % 3u == 0u) demote;
#else
  if (hash() % 3u == 0u) discard;
#endif
}

void main() {
#if defined(DEMOTE) || defined(DISCARD_FIRST)
  discardSome();
#endif
  place = vec4(gl_FragCoord.xy, 0.0, given.id);
#ifdef MASK_IN
  place.z = gl_SampleMaskIn[0];
#endif
#ifdef PORTABLE
  int rate = gl_ShadingRateEXT;
#else
  int rate = gl_FragmentSizeNV.x + 10 * gl_FragmentSizeNV.y + 100 * gl_InvocationsPerPixelNV;
#endif
  shape = vec4(rate, gl_FragCoord.zw, 2 * gl_PrimitiveID + int(gl_FrontFacing));
  inputs = vec4(given.uv, given.screen);
  slopes = extra = vec4(0.0);
#ifdef DERIVATIVES
  slopes.xyz = vec3(dFdx(given.uv.x), dFdy(given.uv.y), texture(levels, given.uv).r);
#endif
#ifdef HELPERS
  slopes.w = dFdxFine(float(gl_HelperInvocation)) + 4.0 * dFdyFine(float(gl_HelperInvocation));
#endif
#ifdef CENTROID
  extra.xy = given.centroidScreen;
#endif
#if defined(AT_OFFSET)
  extra.zw = interpolateAtOffset(given.screen, vec2(0.25, -0.375));
#elif defined(AT_ANY_OFFSET)
  extra.zw = interpolateAtOffset(given.screen, (vec2(hash() % 81u, hash() / 81u % 81u) - 40.0) / 64.0);
#elif defined(AT_SAMPLE)
  extra.zw = interpolateAtSample(given.screen, int(hash() % SAMPLE_RANGE));
#elif defined(AT_CENTROID)
  extra.zw = interpolateAtCentroid(given.screen);
#elif defined(FINE)
  extra.zw = vec2(dFdxFine(given.uv.x), dFdyFine(given.uv.y));
#elif defined(COARSE)
  extra.zw = vec2(dFdxCoarse(given.uv.x), dFdyCoarse(given.uv.y));
#elif defined(POINTS)
  extra.zw = gl_PointCoord;
#elif defined(SAMPLE_ID)
  extra.z = gl_SampleID;
#elif defined(CLIP_DISTANCE)
  extra.z = gl_ClipDistance[0];
#endif
#ifdef ALPHA_TO_COVERAGE
  place.w = float(hash() % 17u) / 16.0;
#endif
#ifdef MASK_OUT
  gl_SampleMask[0] = int(hash() | hash() >> 3);
#endif
#ifdef DEPTH_OUT
  gl_FragDepth = float(hash() % 64u) / 64.0;
#endif
#ifdef DISCARD
  discardSome();
#endif
}`;
