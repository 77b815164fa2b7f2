// A field of twisted rings, cut into meshlets that a task shader culls.
import type { Buffer, Device, GraphicsPipeline, RenderPass } from 'scoria';
import { cross, dot, lookAt, type Matrix, multiply, normalize, perspective, subtract, type Vector } from './matrix.js';

const shader = (name: string): URL => new URL(`../shaders/meshlets/${name}`, import.meta.url);
export const SHADERS = { task: shader('cull.task'), mesh: shader('patch.mesh'), fragment: shader('tint.frag') };

/** As in scene.glsl. */
const [SIDE, TASK_SIZE] = [8, 32];
/** Meshlets along a ring, and around its tube. */
const [ALONG, AROUND] = [24, 12];
export const MESHLETS = ALONG * AROUND;
export const TRIANGLES = MESHLETS * 2 * (SIDE - 1) ** 2;
export const TASKS = Math.ceil(MESHLETS / TASK_SIZE);

export type Camera = Readonly<{ drawnFrom: Matrix; culledFrom: Matrix; eye: Vector }>;

type Vertex = Readonly<{ position: Vector; normal: Vector }>;

export interface Field {
  readonly pipeline: GraphicsPipeline;
  readonly buffers: { readonly Meshlets: Buffer; readonly Vertices: Buffer };
  /** Draws `rings` by `rings` instances. */
  draw(pass: RenderPass, camera: Camera, rings: number): void;
}

function pointAt(u: number, v: number): Vector {
  const [along, around] = [u, v].map((turns) => turns * 2 * Math.PI);
  const tube = 0.36 + 0.025 * Math.sin(3 * around + 6 * along);
  const radius = 1 + tube * Math.cos(around);
  return [radius * Math.sin(along), tube * Math.sin(around), radius * Math.cos(along)];
}

function vertexAt(u: number, v: number): Vertex {
  const slope = (du: number, dv: number): Vector => subtract(pointAt(u + du, v + dv), pointAt(u - du, v - dv));
  return {
    position: pointAt(u, v),
    normal: normalize(cross(slope(1e-3, 0), slope(0, 1e-3))),
  };
}

function meshletAt(index: number): { vertices: Vertex[]; bounds: Record<string, Vector | number> } {
  const at = (x: number, y: number): Vertex =>
    vertexAt(((index % ALONG) + x) / ALONG, (Math.floor(index / ALONG) + y) / AROUND);
  const vertices = Array.from({ length: SIDE * SIDE }, (_, i) =>
    at((i % SIDE) / (SIDE - 1), Math.floor(i / SIDE) / (SIDE - 1)),
  );
  const { position: centre, normal: axis } = at(0.5, 0.5);
  const radius = Math.max(...vertices.map(({ position }) => Math.hypot(...subtract(position, centre))));
  const angle = Math.max(...vertices.map(({ normal }) => Math.acos(Math.min(dot(normal, axis), 1))));
  return { vertices, bounds: { centre, radius, axis, spread: Math.sin(Math.min(angle, Math.PI / 2)) } };
}

/** A view from inside the field. With an `observer`, the picture shows from there what that view keeps. */
export function cameraFor(aspect: number, observer?: Vector): Camera {
  const from = (eye: Vector, target: Vector): Matrix =>
    multiply(perspective(45, aspect, 0.5, 400), lookAt(eye, target));
  const eye: Vector = [3, 3.2, 8];
  const culledFrom = from(eye, [0, 0, 1]);
  return { eye, culledFrom, drawnFrom: observer ? from(observer, [0, 0, -1]) : culledFrom };
}

export async function createField(gpu: Device): Promise<Field> {
  const pipeline = await gpu.createGraphicsPipeline({
    ...SHADERS,
    targets: [{ format: 'rgba8unorm' }],
    depthStencil: { format: 'depth32float' },
  });
  const meshlets = Array.from({ length: MESHLETS }, (_, i) => meshletAt(i));
  const buffers = {
    Meshlets: gpu.createBuffer({ data: pipeline.pack('Meshlets', { bounds: meshlets.map(({ bounds }) => bounds) }) }),
    Vertices: gpu.createBuffer({
      data: pipeline.pack('Vertices', { vertices: meshlets.flatMap(({ vertices }) => vertices) }),
    }),
  };
  return {
    pipeline,
    buffers,
    draw(pass, camera, rings): void {
      pass.setPipeline(pipeline);
      pass.bind({ ...buffers, Camera: camera });
      pass.drawMeshTasks(TASKS, rings, rings);
    },
  };
}
