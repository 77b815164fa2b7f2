// Each ray leaves [distance, custom index, geometry, primitive] in `Hits`, or a distance of -1.
export const glsl = (text, extension = 'GL_EXT_ray_tracing') =>
  `#version 460\n#extension ${extension} : require\n${text}`;

const IO = `layout(binding = 0) uniform accelerationStructureEXT scene;
  struct Ray { vec4 origin, direction; };
  layout(binding = 1) readonly buffer Rays { Ray rays[]; };
  layout(binding = 2) buffer Hits { vec4 hits[]; };`;
export const INCOMING = 'layout(location = 0) rayPayloadInEXT vec4 hit;';

/** `choice` is the hit group's offset and stride, and the miss shader. */
export const rayGeneration = (choice = '0, 0, 0') =>
  glsl(`${IO} layout(location = 0) rayPayloadEXT vec4 hit;
  void main() {
    Ray ray = rays[gl_LaunchIDEXT.x];
    hit = vec4(-2);
    traceRayEXT(scene, 0, 15, ${choice}, ray.origin.xyz, 0, ray.direction.xyz, 100, 0);
    hits[gl_LaunchIDEXT.x] = hit;
  }`);
export const giving = (value) => glsl(`${INCOMING} void main() { hit = vec4(${value}); }`);

export const PROBE = {
  rayGeneration: rayGeneration(),
  miss: [giving('-1, 0, 0, 0')],
  hitGroups: [{ closestHit: giving('gl_HitTEXT, gl_InstanceCustomIndexEXT, gl_GeometryIndexEXT, gl_PrimitiveID') }],
};

export const QUERY = glsl(
  `${IO} void main() {
    Ray ray = rays[gl_WorkGroupID.x];
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, 0, 15, ray.origin.xyz, 0, ray.direction.xyz, 100);
    while (rayQueryProceedEXT(query)) {}
    if (rayQueryGetIntersectionTypeEXT(query, true) == 0) hits[gl_WorkGroupID.x] = vec4(-1, 0, 0, 0);
    else hits[gl_WorkGroupID.x] = vec4(rayQueryGetIntersectionTEXT(query, true),
      rayQueryGetIntersectionInstanceCustomIndexEXT(query, true), rayQueryGetIntersectionGeometryIndexEXT(query, true),
      rayQueryGetIntersectionPrimitiveIndexEXT(query, true));
  }`,
  'GL_EXT_ray_query',
);

/** Group 0 lets rays through primitive 0. Group 1 is a unit sphere, whose hit calls callable 1 with its record. */
export const EVERY_STAGE = {
  ...PROBE,
  hitGroups: [
    { ...PROBE.hitGroups[0], anyHit: glsl('void main() { if (gl_PrimitiveID == 0) ignoreIntersectionEXT; }') },
    {
      intersection: glsl(`hitAttributeEXT float height;
        void main() {
          vec2 across = gl_ObjectRayOriginEXT.xy;
          if (dot(across, across) >= 1) return;
          height = sqrt(1 - dot(across, across));
          reportIntersectionEXT(gl_ObjectRayOriginEXT.z - height, 0);
        }`),
      closestHit: glsl(`${INCOMING} hitAttributeEXT float height;
        layout(location = 1) callableDataEXT float value;
        layout(shaderRecordEXT) buffer Record { float seed; };
        void main() { value = seed; executeCallableEXT(1, 1); hit = vec4(gl_HitTEXT, height, value, 0); }`),
    },
  ],
  callable: ['value += 1', 'value *= 3'].map((step) =>
    glsl(`layout(location = 1) callableDataInEXT float value; void main() { ${step}; }`),
  ),
  records: { hitGroups: [undefined, { seed: 7 }] },
};
