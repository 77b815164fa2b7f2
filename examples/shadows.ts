// A small forward renderer: a depth pass from the sun, then instanced, textured meshes with soft shadows and MSAA.
import type { Device, Image, RenderPass, VertexBufferLayout } from 'scoria';
import type { Example } from './support/example.js';
import { lookAt, multiply, orthographic, perspective, type Vector } from './support/matrix.js';
import { BOX, createMesh, drawMesh, MESH_LAYOUT, SPHERE, TUBE } from './support/meshes.js';

const SIZE = { width: 1280, height: 720 };
const SUN: Vector = [-20, 13, 7];
const EYE: Vector = [3.2, 7.2, 16.5];
const HAZE = [0.62, 0.68, 0.78];

/** `at` is its centre, and `reach` half its size along each axis. */
type Instance = readonly [at: Vector, reach: Vector, tint: Vector, gloss: number];

const INSTANCE_LAYOUT: VertexBufferLayout = {
  arrayStride: 40,
  stepMode: 'instance',
  attributes: [
    { shaderLocation: 2, offset: 0, format: 'float32x3' },
    { shaderLocation: 3, offset: 12, format: 'float32x3' },
    { shaderLocation: 4, offset: 24, format: 'float32x4' },
  ],
};

const VERTEX = `#version 460
layout(push_constant) uniform Push { mat4 camera; };
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 at;
layout(location = 3) in vec3 reach;
layout(location = 4) in vec4 finish;
layout(location = 0) out Surface { vec3 position; vec3 normal; flat vec4 finish; } surface;
void main() {
  surface.position = at + position * reach;
  surface.normal = normal / reach;
  surface.finish = finish;
  gl_Position = camera * vec4(surface.position, 1);
}`;

const FRAGMENT = `#version 460
layout(binding = 0) uniform Scene { mat4 sunCamera; vec3 sun; vec3 eye; vec3 haze; };
layout(binding = 1) uniform sampler2DShadow shadowMap;
layout(binding = 2) uniform sampler2D stone;
layout(location = 0) in Surface { vec3 position; vec3 normal; flat vec4 finish; } surface;
layout(location = 0) out vec4 colour;

float sunlight(vec3 position) {
  vec3 seen = (sunCamera * vec4(position, 1)).xyz * vec3(0.5, 0.5, 1) + vec3(0.5, 0.5, 0);
  vec2 texel = 1.0 / textureSize(shadowMap, 0);
  float lit = 0.0;
  for (int i = 0; i < 9; i++) lit += texture(shadowMap, vec3(seen.xy + (vec2(i % 3, i / 3) - 1) * texel, min(seen.z, 1)));
  return lit / 9;
}

void main() {
  vec3 p = surface.position, n = normalize(surface.normal), toSun = normalize(sun), toEye = normalize(eye - p);
  float gloss = surface.finish.a;
  vec3 grain = texture(stone, (abs(n.y) > 0.5 ? p.xz : vec2(p.x + p.z, p.y)) / 4).rgb;
  vec3 albedo = surface.finish.rgb * mix(grain, vec3(1), gloss);
  vec3 direct = vec3(3.0, 2.3, 1.6) * max(dot(n, toSun), 0) * sunlight(p + n * 0.03);
  vec3 ambient = mix(vec3(0.22, 0.15, 0.1), vec3(0.2, 0.28, 0.45), n.y * 0.5 + 0.5);
  float glint = pow(max(dot(n, normalize(toSun + toEye)), 0), 120) * 3;
  float rim = 0.4 * pow(1 - max(dot(n, toEye), 0), 4);
  vec3 light = albedo * (direct + ambient) + gloss * (glint * direct + rim * haze);
  colour = vec4(mix(1 - exp(-light), haze, smoothstep(18, 70, distance(eye, p))), 1);
}`;

const times = <T>(count: number, make: (i: number) => T): T[] => Array.from({ length: count }, (_, i) => make(i));
const onCircle = (angle: number, radius: number, y: number): Vector => [
  radius * Math.sin(angle),
  y,
  radius * Math.cos(angle),
];

function layOutScene(): { boxes: Instance[]; columns: Instance[]; beads: Instance[] } {
  const marble: Vector = [1, 0.95, 0.85];
  const ring = (y: number, reach: Vector, gloss = 0.3): Instance[] =>
    times(10, (i) => [onCircle((i + 0.8) * 0.2 * Math.PI, 6.5, y), reach, marble, gloss]);
  const floor: Instance = [[0, -0.5, 0], [90, 0.5, 90], [0.85, 0.68, 0.5], 0];
  const beads = times(180, (i): Instance => {
    const out = Math.sqrt((i + 0.5) / 180);
    const radius = 0.17 + 0.11 * out;
    const hue = (phase: number): number => (0.52 + 0.48 * Math.cos(out * 5.2 + phase)) ** 2;
    const height = radius + 4.2 * (1 - out) ** 1.6;
    return [onCircle(i * 2.39996, 4.4 * out, height), [radius, radius, radius], [hue(0), hue(-1.9), hue(-4)], 1];
  });
  const boxes = [floor, ...ring(0.15, [0.6, 0.15, 0.6]), ...ring(3.7, [0.52, 0.1, 0.52])];
  return { boxes, columns: ring(1.95, [0.36, 1.65, 0.36]), beads: [...beads, ...ring(4.15, [0.35, 0.35, 0.35], 1)] };
}

/** Four veined tiles, with dark joints. */
function createStone(gpu: Device): Image {
  const side = 256;
  const data = new Uint8Array(side * side * 4).map((_, i) => {
    const [x, y] = [(i >> 2) % side, Math.floor(i / 4 / side)];
    const vein = Math.sin(x * 0.11 + y * 0.07 + 2.5 * Math.sin(y * 0.05 + 1.7 * Math.sin(x * 0.04))) ** 8;
    const tile = (x ^ y) & 128 ? 235 : 200;
    return x % 128 < 2 || y % 128 < 2 ? 120 : tile - 16 * vein;
  });
  return gpu.createImage({ width: side, height: side, format: 'rgba8unorm-srgb', mipLevels: 'all', data });
}

export default {
  summary: 'a lit, shadow-mapped, textured and instanced scene, with MSAA',
  async run(context): Promise<void> {
    const { gpu } = context;
    const [format, depthFormat, samples] = ['rgba8unorm-srgb', 'depth32float', 4] as const;
    const meshes = { vertex: VERTEX, vertexBuffers: [MESH_LAYOUT, INSTANCE_LAYOUT] };
    const [castShadows, shade] = await Promise.all([
      gpu.createGraphicsPipeline({ ...meshes, depthStencil: { format: depthFormat, depthBiasSlopeScale: 2 } }),
      gpu.createGraphicsPipeline({
        ...meshes,
        fragment: FRAGMENT,
        primitive: { cullMode: 'back' },
        depthStencil: { format: depthFormat },
        targets: [{ format }],
        samples,
      }),
    ]);

    const { boxes, columns, beads } = layOutScene();
    const batches = (
      [
        [SPHERE, beads],
        [TUBE, columns],
        [BOX, boxes],
      ] as const
    ).map(([shape, list]) => ({
      mesh: createMesh(gpu, shape),
      instances: gpu.createBuffer({ data: Float32Array.from(list.flat(2)) }),
      count: list.length,
    }));
    const drawScene = (pass: RenderPass): void => {
      for (const { mesh, instances, count } of batches) {
        pass.setVertexBuffer(1, instances);
        drawMesh(pass, mesh, count);
      }
    };

    const stone = createStone(gpu);
    using shadowMap = gpu.createImage({ width: 2048, height: 2048, format: depthFormat });
    using colour = gpu.createImage({ ...SIZE, format, samples });
    using depth = gpu.createImage({ ...SIZE, format: depthFormat, samples });
    using frame = gpu.createImage({ ...SIZE, format });
    const sunCamera = multiply(orthographic(9, 10, 50), lookAt(SUN, [0, 1, 0]));
    const camera = multiply(perspective(36, SIZE.width / SIZE.height, 0.5, 200), lookAt(EYE, [0.6, 1.2, 0]));
    const nearerThanMap = gpu.createSampler({
      compare: 'less-equal',
      filter: 'linear',
      addressMode: 'clamp-to-border',
      borderColor: 'opaque-white',
    });
    const tiling = gpu.createSampler({ filter: 'linear', addressMode: 'repeat', maxAnisotropy: 8 });

    await gpu.submit((cmd) => {
      cmd.generateMipmaps(stone);
      cmd.render({ depth: { image: shadowMap, clear: 1 } }, (pass) => {
        pass.setPipeline(castShadows);
        pass.push({ camera: sunCamera });
        drawScene(pass);
      });
      const color = [{ image: colour, resolve: frame, clear: [...HAZE, 1] }];
      cmd.render({ color, depth: { image: depth, clear: 1 } }, (pass) => {
        pass.setPipeline(shade);
        pass.push({ camera });
        pass.bind({
          Scene: { sunCamera, sun: SUN, eye: EYE, haze: HAZE },
          shadowMap: { image: shadowMap, sampler: nearerThanMap },
          stone: { image: stone, sampler: tiling },
        });
        drawScene(pass);
      });
    });
    await context.save('shadows', frame);
  },
} satisfies Example;
