// A scene of spheres and boxes, and the pipeline that traces paths through it.
import type { Buffer, CommandEncoder, Device, Image } from 'scoria';
import type { Matrix, Vector } from './matrix.js';
import { BOX, createMesh, type Mesh, SPHERE } from './meshes.js';

interface SceneObject {
  /** 0 for a sphere, and 1 for a box. */
  readonly mesh: number;
  readonly transform: Matrix;
  readonly color: Vector;
  readonly finish: number;
}

export interface PathTracer {
  readonly meshes: readonly Mesh[];
  readonly materials: Buffer;
  record(cmd: CommandEncoder, target: Image, samples: number): void;
}

const [MATTE, METAL, GLASS, LIGHT] = [0, 1, 2, 3];
const shader = (name: string): URL => new URL(`../shaders/path-tracer/${name}`, import.meta.url);
export const SHADERS = {
  rayGeneration: shader('paths.rgen'),
  miss: shader('sky.rmiss'),
  closestHit: shader('surface.rchit'),
};

/** Stands an object of this radius on the floor, turned about y. */
function place(x: number, z: number, radius: number, turn = 0): Matrix {
  const [cos, sin] = [Math.cos(turn) * radius, Math.sin(turn) * radius];
  return [cos, 0, -sin, 0, 0, radius, 0, 0, sin, 0, cos, 0, x, radius, z, 1];
}

export const OBJECTS: readonly SceneObject[] = [
  { mesh: 1, transform: [50, 0, 0, 0, 0, 1, 0, 0, 0, 0, 50, 0, 0, -1, 0, 1], color: [0.5, 0.5, 0.5], finish: MATTE },
  { mesh: 1, transform: place(-2.5, -0.3, 0.85, 0.5), color: [0.7, 0.12, 0.08], finish: MATTE },
  { mesh: 0, transform: place(0, 0.8, 1), color: [1, 1, 1], finish: GLASS },
  { mesh: 0, transform: place(2.3, -0.3, 1), color: [0.9, 0.75, 0.45], finish: METAL },
  // A sunflower's spiral of small ones, with a gap for those three.
  ...Array.from({ length: 400 }, (_, i): SceneObject => {
    const [distance, angle] = [Math.sqrt(i + 60) * 0.5, i * 2.39996];
    const channel = (phase: number): number => 0.45 + 0.4 * Math.cos(i + phase);
    return {
      mesh: i % 4 === 0 ? 1 : 0,
      transform: place(distance * Math.cos(angle), distance * Math.sin(angle), 0.18, i),
      color: i % 17 === 0 ? [2.5, 1.8, 0.9] : [channel(0), channel(2), channel(4)],
      finish: i % 17 === 0 ? LIGHT : i % 3 === 0 ? METAL : MATTE,
    };
  }),
];

export async function createPathTracer(gpu: Device): Promise<PathTracer> {
  const { rayGeneration, miss, closestHit } = SHADERS;
  const pipeline = await gpu.createRayTracingPipeline({ rayGeneration, miss: [miss], hitGroups: [{ closestHit }] });
  const meshes = [SPHERE, BOX].map((shape) => createMesh(gpu, shape));
  const shapes = meshes.map((mesh) =>
    gpu.createAccelerationStructure({ triangles: [{ ...mesh, stride: 24, indexFormat: 'uint16' }] }),
  );
  const scene = gpu.createAccelerationStructure({
    instances: OBJECTS.map(({ mesh, transform }) => ({ structure: shapes[mesh], transform, customIndex: mesh })),
  });
  const materials = gpu.createBuffer({
    data: pipeline.pack('Materials', { materials: OBJECTS.map(({ color, finish }) => ({ color, finish })) }),
  });
  const pointers = meshes.map(({ vertices, indices }) => ({ vertices, indices }));
  return {
    meshes,
    materials,
    record: (cmd, target, samples) =>
      cmd.traceRays(pipeline, {
        size: [target.width, target.height],
        bind: { scene, target, Materials: materials },
        push: { meshes: pointers, samples },
      }),
  };
}
