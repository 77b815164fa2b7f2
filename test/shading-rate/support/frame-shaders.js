// The shaders of a random frame. An object's `features` are macros here. Nothing that decides whether a sample is
// drawn depends on the size of the fragment.

const VARYINGS = `Varyings {
  vec3 world;
  flat int id;
#ifdef CENTROID
  centroid vec3 inner;
#endif
#ifdef MANY_INPUTS
  vec4 many[10];
#endif
}`;

const PUSH = 'layout(push_constant) uniform Push { mat4 camera; int object; int onlyView; };';

const EMIT = `${PUSH}
layout(location = 0) out ${VARYINGS} next;
#ifdef INVARIANT
invariant gl_Position;
#endif

// All corners of a primitive must agree.
#ifdef UNSHARED_VERTICES
#define ROUTE(id) ((id % 1000 / 6 + id / 1000) % 2)
#else
#define ROUTE(id) (id / 1000 % 2)
#endif

void emit(vec3 world, int id) {
#if defined(LAST) && defined(VIEWS)
  world.x += 0.25 * gl_ViewIndex;
#elif defined(LAST)
  world.x += 0.25 * onlyView;
#endif
  gl_Position = camera * vec4(world, 1.0);
  next.world = world;
  next.id = id;
#ifdef CENTROID
  next.inner = world;
#endif
#ifdef MANY_INPUTS
  for (int i = 0; i < 10; i++) next.many[i] = world.xyzx * i;
#endif
#ifdef POINTS
  gl_PointSize = 1.5 + id % 7;
#endif
#ifdef LAST
#ifdef VIEWPORTS
  gl_ViewportIndex = ROUTE(id);
#endif
#ifdef LAYERS
  gl_Layer = ROUTE(id);
#endif
#ifdef PRIMITIVE_RATE
  gl_PrimitiveShadingRateEXT = id % 3 << 2 | id / 3 % 3;
#endif
#ifdef CLIP_DISTANCE
  gl_ClipDistance[0] = world.x + 0.3 * world.y + 0.8;
#endif
#ifdef CULL_DISTANCE
  gl_CullDistance[0] = world.y + 0.5;
#endif
#endif
}`;

const START = `#version 450
#extension GL_ARB_shader_viewport_layer_array : enable
#extension GL_EXT_multiview : enable
#extension GL_EXT_fragment_shading_rate : enable`;

export const vertex = `${START}
layout(location = 0) in vec3 position;
${EMIT}
void main() { emit(position + 0.4 * gl_InstanceIndex, gl_VertexIndex + 1000 * gl_InstanceIndex); }`;

export const tessellationControl = `#version 450
layout(vertices = 3) out;
layout(location = 0) in ${VARYINGS} previous[];
layout(location = 0) out vec4 corners[];
void main() {
  corners[gl_InvocationID] = vec4(previous[gl_InvocationID].world, previous[0].id);
  gl_TessLevelInner[0] = gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = 3.0;
}`;

export const tessellationEvaluation = `${START}
#if defined(POINTS)
layout(triangles, point_mode) in;
#elif defined(LINES)
layout(isolines) in;
#else
layout(triangles) in;
#endif
layout(location = 0) in vec4 corners[];
${EMIT}
void main() {
  precise vec3 world = mat3(corners[0].xyz, corners[1].xyz, corners[2].xyz) * gl_TessCoord;
  emit(world + gl_TessCoord.x * gl_TessCoord.y, int(corners[0].w));
}`;

export const geometry = `${START}
layout(triangles) in;
#if defined(POINTS)
layout(points, max_vertices = 4) out;
#elif defined(LINES)
layout(line_strip, max_vertices = 4) out;
#else
layout(triangle_strip, max_vertices = 4) out;
#endif
layout(location = 0) in ${VARYINGS} previous[];
${EMIT}
void main() {
  for (int i = 0; i < 4; i++) {
    emit(previous[i % 3].world + 0.7 * (i / 3), previous[0].id + i % 3);
    EmitVertex();
  }
}`;

export const fragment = `#version 450
#extension GL_NV_shading_rate_image : require
${PUSH}
layout(location = 0) in ${VARYINGS} given;
#ifdef COLOR
layout(location = 0) out vec4 color;
#endif
#ifdef COUNTER
layout(binding = 0) buffer Counter { uint count; };
#endif

bool isOpaque(ivec2 cell) { return (uint(cell.x * 73 + cell.y * 151 + given.id) * 0x9e3779b1u >> 20) % 4u != 0u; }

void main() {
  ivec2 size = gl_FragmentSizeNV;
  float shade = given.world.x;
#ifdef COUNTER
  atomicAdd(count, 1u);
#endif
#ifdef DERIVATIVES
  shade += fwidth(given.world.y);
#endif
#ifdef CENTROID
  shade += given.inner.z;
#endif
#ifdef MANY_INPUTS
  for (int i = 0; i < 10; i++) shade += given.many[i].w;
#endif
#ifdef DISCARD
  if (!isOpaque(ivec2(gl_FragCoord.xy) / 4)) discard;
#endif
#if defined(PASS_MASK) || defined(CUT_MASK)
  int mask = -1;
#ifdef PASS_MASK
  mask = gl_SampleMaskIn[0];
#endif
#ifdef CUT_MASK
  ivec2 origin = ivec2(gl_FragCoord.xy) & -size;
  for (int i = 0; i < size.x * size.y; i++) {
    if (!isOpaque(origin + ivec2(i % size.x, i / size.x))) mask &= ~(((1 << SAMPLES) - 1) << (i * SAMPLES));
  }
#endif
  gl_SampleMask[0] = mask;
#endif
#ifdef COLOR
  // Blending adds these up: how often the sample was drawn, by which primitives, and how coarsely.
  color = vec4(1, given.id % 13 + 13 * object, size.x + 4 * size.y - 5, shade) / 255.0;
#ifdef ALPHA_TO_COVERAGE
  color.a = given.id % 5 / 4.0;
#endif
#endif
}`;
