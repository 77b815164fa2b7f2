#version 450
// Polished spheres on wet stone at dusk. The meshes are rasterized; shadows and reflections are traced in the shader.
layout(binding = 0) uniform Scene {
  // The centre and the radius.
  vec4 spheres[SPHERES];
  // The colour, and how metallic it is.
  vec4 finishes[SPHERES];
  float aspect;
};

const int FLOOR = SPHERES;
const int SKY = SPHERES + 1;
const float PI = 3.14159265;
const vec3 EYE = vec3(0.0, 1.55, -8.6);

#ifdef VERTEX
layout(location = 0) out vec3 position;
layout(location = 1) flat out int object;
// Two pipelines have to give the same depths.
invariant gl_Position;

const vec3 FORWARD = normalize(vec3(0.0, -0.045, 1.0));
const vec3 UP = cross(FORWARD, vec3(1.0, 0.0, 0.0));
const float ZOOM = 2.6;
const ivec2 QUAD[6] = {{0, 0}, {1, 0}, {0, 1}, {0, 1}, {1, 0}, {1, 1}};

void main() {
  object = gl_InstanceIndex;
  vec2 corner = QUAD[gl_VertexIndex % 6];
  if (object == FLOOR) {
    position = vec3(corner.x * 800.0 - 400.0, 0.0, corner.y * 406.0 - 6.0);
  } else if (object == SKY) {
    position = vec3(corner.x * 2.0 - 1.0, corner.y * 2.0 - 1.0, 1.0) * 450.0;
  } else {
    int cell = gl_VertexIndex / 6;
    vec2 angles = (vec2(cell % (2 * RINGS), cell / (2 * RINGS)) + corner) * PI / RINGS;
    vec3 outward = vec3(cos(angles.x) * sin(angles.y), cos(angles.y), sin(angles.x) * sin(angles.y));
    position = spheres[object].xyz + spheres[object].w * outward;
  }
  vec3 seen = position - EYE;
  float depth = dot(seen, FORWARD);
  gl_Position = vec4(seen.x * ZOOM / aspect, -dot(seen, UP) * ZOOM, depth - 1.0, depth);
}
#else
layout(location = 0) in vec3 position;
layout(location = 1) flat in int object;
layout(location = 0) out vec4 color;

const vec3 SUN = normalize(vec3(-0.47, 0.15, 1.0));
const vec3 SUNLIGHT = vec3(3.4, 1.7, 0.7);

float hash(vec2 cell) {
  uvec2 bits = uvec2(ivec2(cell)) * uvec2(0x9e3779b1u, 0x85ebca6bu);
  uint mixed = bits.x ^ bits.y;
  return float((mixed ^ mixed >> 15) * 0x27d4eb2fu >> 8) / 16777216.0;
}

float noise(vec2 at) {
  vec2 cell = floor(at);
  vec2 t = smoothstep(0.0, 1.0, at - cell);
  return mix(mix(hash(cell), hash(cell + vec2(1, 0)), t.x), mix(hash(cell + vec2(0, 1)), hash(cell + 1.0), t.x), t.y);
}

float billows(vec2 at) {
  float sum = 0.0;
  for (float size = 0.5; size > 0.02; size *= 0.5, at = mat2(1.6, 1.2, -1.2, 1.6) * at) sum += size * noise(at);
  return sum;
}

vec3 clearSky(vec3 ray) {
  float up = max(ray.y, 0.0);
  float sunward = max(dot(ray, SUN), 0.0);
  vec3 horizon = mix(vec3(0.55, 0.27, 0.36), vec3(1.5, 0.55, 0.16), pow(sunward, 4.0));
  vec3 light = mix(vec3(0.035, 0.11, 0.3), horizon, exp(-6.0 * up));
  return light + SUNLIGHT * (0.22 * pow(sunward, 70.0) + 0.8 * pow(sunward, 1500.0));
}

vec3 sky(vec3 ray) {
  vec2 at = ray.xz / (max(ray.y, 0.0) + 0.09) * vec2(0.75, 1.1) + 3.0;
  float density = billows(at);
  float lit = clamp(0.45 + 3.5 * (density - billows(at + 0.25 * SUN.xz)), 0.0, 1.0);
  vec3 glow = mix(vec3(0.95, 0.42, 0.4), vec3(2.2, 0.95, 0.35), pow(max(dot(ray, SUN), 0.0), 8.0));
  vec3 cloud = mix(vec3(0.1, 0.085, 0.19), glow, lit * lit);
  return mix(clearSky(ray), cloud, smoothstep(0.48, 0.72, density) * smoothstep(0.01, 0.1, ray.y));
}

// The nearest object along a ray, which then starts from there.
int trace(inout vec3 origin, vec3 ray, int from) {
  int nearest = ray.y < 0.0 ? FLOOR : SKY;
  float distance = ray.y < 0.0 ? -origin.y / ray.y : 1e4;
  for (int i = 0; i < SPHERES; i++) {
    vec3 offset = spheres[i].xyz - origin;
    float along = dot(offset, ray);
    float inside = spheres[i].w * spheres[i].w - dot(offset, offset) + along * along;
    float entry = along - sqrt(max(inside, 0.0));
    if (i == from || inside < 0.0 || along < 0.0 || entry > distance) continue;
    nearest = i;
    distance = entry;
  }
  origin += distance * ray;
  return nearest;
}

// How much of the sun, and of the sky, the spheres leave.
vec2 openness(vec3 at, vec3 normal, int own) {
  vec2 open = vec2(1.0);
  for (int i = 0; i < SPHERES; i++) {
    if (i == own) continue;
    vec3 offset = spheres[i].xyz - at;
    float along = dot(offset, SUN);
    float squared = dot(offset, offset);
    float miss = sqrt(max(squared - along * along, 0.0)) - spheres[i].w;
    open.x *= along < 0.0 ? 1.0 : smoothstep(-1.0, 1.0, 30.0 * miss / along);
    open.y *= 1.0 - min(max(dot(normal, offset), 0.0) * spheres[i].w * spheres[i].w * pow(squared, -1.5), 1.0);
  }
  return open;
}

// Rings of slabs. `blur` is the size of a fragment on the ground.
vec4 paving(vec2 at, float blur) {
  float ring = length(at) * 0.9;
  float count = 6.0 * floor(ring) + 6.0;
  float slab = (atan(at.y, at.x) / (2.0 * PI) + 0.5) * count;
  float toJoint = min(0.5 - abs(fract(ring) - 0.5), 0.5 - abs(fract(slab) - 0.5));
  float joint = (1.0 - smoothstep(0.0, 0.012 + blur, toJoint)) * 0.024 / (0.024 + blur);
  float shade = mix(hash(floor(vec2(ring, slab))), 0.5, min(blur, 1.0));
  vec3 stone = mix(vec3(0.02, 0.03, 0.045), vec3(0.13, 0.13, 0.15), shade * shade) * (0.4 + 1.2 * billows(at * 2.0));
  return vec4(mix(stone, vec3(1.0, 0.62, 0.25), joint), joint);
}

void main() {
  float blur = length(fwidth(position.xz));
  vec3 at = position;
  vec3 ray = normalize(position - EYE);
  vec3 light = vec3(0.0);
  vec3 carried = vec3(1.0);
  int hit = object;
  for (int bounce = 0; bounce < 3 && hit != SKY; bounce++) {
    vec3 normal = hit == FLOOR ? vec3(0.0, 1.0, 0.0) : normalize(at - spheres[hit].xyz);
    vec4 finish = hit == FLOOR ? paving(at.xz, bounce == 0 ? blur : 0.03) : finishes[hit];
    if (hit == FLOOR) {
      float haze = 1.0 - exp(-0.0006 * dot(at, at));
      light += carried * haze * clearSky(ray);
      carried *= 1.0 - haze;
      normal = normalize(normal + 0.012 * vec3(noise(at.xz * 3.0) - 0.5, 0.0, noise(at.zx * 4.0) - 0.5));
    }
    vec2 open = openness(at, normal, hit);
    vec3 ambient = mix(vec3(0.16, 0.11, 0.13), vec3(0.62, 0.6, 0.85), 0.5 + 0.5 * normal.y);
    vec3 diffuse = open.y * ambient + open.x * max(dot(normal, SUN), 0.0) * SUNLIGHT;
    float grazing = pow(1.0 - clamp(-dot(ray, normal), 0.0, 1.0), 5.0);
    vec3 mirrored = mix(mix(vec3(hit == FLOOR ? 0.12 : 0.06), finish.rgb, finish.a), vec3(1.0), 0.8 * grazing);
    light += carried * (1.0 - mirrored) * (1.0 - finish.a) * finish.rgb * diffuse;
    carried *= mirrored;
    ray = reflect(ray, normal);
    hit = trace(at, ray, hit);
  }
  light += carried * (hit == SKY ? sky(ray) : vec3(0.08));
  color = vec4(pow(1.0 - exp(-1.9 * light), vec3(1.35)), 1.0);
}
#endif
