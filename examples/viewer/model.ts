// From a glTF file to a list of draws, in its rest pose. glTF Transform does the reading.
import {
  type Document,
  MathUtils,
  type mat4,
  type Node,
  NodeIO,
  type Primitive,
  type Skin,
} from '@gltf-transform/core';
import { ALL_EXTENSIONS, type InstancedMesh } from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import { MeshoptDecoder } from 'meshoptimizer';
import type { Buffer, Device, Resource, Topology, VertexBufferLayout } from 'scoria';
import { type Matrix, multiply } from '../support/matrix.js';
import { type Surface, surfaceLoader } from './materials.js';

interface Geometry {
  readonly vertices: Buffer;
  readonly indices: Buffer;
  readonly topology: Topology;
  /** The eight corners of its bounding box. */
  readonly corners: number[][];
}

export interface Draw extends Geometry {
  readonly surface: Surface;
  readonly model: Matrix;
  readonly mirrored: boolean;
}

/** The attributes of a vertex, in order, each with its value for a mesh that lacks it. */
const ATTRIBUTES = {
  POSITION: [0, 0, 0],
  NORMAL: [0, 0, 0],
  TEXCOORD_0: [0, 0],
  TEXCOORD_1: [0, 0],
  COLOR_0: [1, 1, 1, 1],
};
const VERTEX_FLOATS = 14;
export const VERTEX_LAYOUT: VertexBufferLayout = {
  arrayStride: 4 * VERTEX_FLOATS,
  attributes: [
    { shaderLocation: 0, offset: 0, format: 'float32x3' },
    { shaderLocation: 1, offset: 12, format: 'float32x3' },
    { shaderLocation: 2, offset: 24, format: 'float32x4' },
    { shaderLocation: 3, offset: 40, format: 'float32x4' },
  ],
};

/** By a primitive's mode. A loop of lines is left open. */
const TOPOLOGIES = [
  'point-list',
  'line-list',
  'line-strip',
  'line-strip',
  'triangle-list',
  'triangle-strip',
  'triangle-fan',
] as const;
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

export async function readModel(path: string): Promise<Document> {
  const decoders = { 'draco3d.decoder': await draco.createDecoderModule(), 'meshopt.decoder': MeshoptDecoder };
  return new NodeIO()
    .registerExtensions(ALL_EXTENSIONS)
    .registerDependencies(decoders)
    .read(path)
    .catch((cause: Error) => {
      throw new Error(`cannot read ${path} as a glTF 2.0 model: ${cause.message}`, { cause });
    });
}

/** `w` is 1 for a point, and 0 for a direction. */
export function transform(m: Matrix, [x, y, z]: Iterable<number>, w = 1): number[] {
  return [0, 1, 2].map((i) => m[i] * x + m[4 + i] * y + m[8 + i] * z + m[12 + i] * w);
}

/** The least and the greatest corner of the box around some points. */
export function boundsOf(points: readonly ArrayLike<number>[]): number[][] {
  return [Math.min, Math.max].map((pick) =>
    [0, 1, 2].map((i) => points.reduce((most, p) => pick(most, p[i]), points[0][i])),
  );
}

function isMirror(m: Matrix): boolean {
  return (
    m[0] * (m[5] * m[10] - m[6] * m[9]) - m[1] * (m[4] * m[10] - m[6] * m[8]) + m[2] * (m[4] * m[9] - m[5] * m[8]) < 0
  );
}

/** Skins the vertices' positions and normals, in place. */
function pose(vertices: readonly Float32Array[], primitive: Primitive, skin: Skin): void {
  const bones = skin
    .listJoints()
    .map((joint, i) => multiply(joint.getWorldMatrix(), skin.getInverseBindMatrices()?.getElement(i, []) ?? IDENTITY));
  for (const [i, vertex] of vertices.entries()) {
    const [joints, weights] = ['JOINTS_0', 'WEIGHTS_0'].map(
      (name) => primitive.getAttribute(name)?.getElement<number[]>(i, []) ?? [],
    );
    const blend = IDENTITY.map((_, at) => joints.reduce((sum, joint, k) => sum + weights[k] * bones[joint][at], 0));
    vertex.set([...transform(blend, vertex), ...transform(blend, vertex.subarray(3), 0)]);
  }
}

function geometryOf(gpu: Device, primitive: Primitive, count: number, skin: Skin | null): Geometry {
  const data = new Float32Array(count * VERTEX_FLOATS);
  const vertices = Array.from({ length: count }, (_, i) => data.subarray(i * VERTEX_FLOATS, (i + 1) * VERTEX_FLOATS));
  let offset = 0;
  for (const [name, absent] of Object.entries(ATTRIBUTES)) {
    const [accessor, element] = [primitive.getAttribute(name), [...absent]];
    vertices.forEach((vertex, i) => vertex.set(accessor?.getElement(i, element) ?? element, offset));
    offset += absent.length;
  }
  if (skin) pose(vertices, primitive, skin);
  const bounds = boundsOf(vertices);
  return {
    vertices: gpu.createBuffer({ data }),
    indices: gpu.createBuffer({
      data: Uint32Array.from((primitive.getIndices()?.getArray() as Uint32Array | null) ?? vertices.keys()),
    }),
    topology: TOPOLOGIES[primitive.getMode()],
    corners: Array.from({ length: 8 }, (_, corner) => [0, 1, 2].map((i) => bounds[(corner >> i) & 1][i])),
  };
}

/** Where a node's mesh is drawn. A skin places its own vertices. */
function placesOf(node: Node): Matrix[] {
  const instances = node.getExtension<InstancedMesh>('EXT_mesh_gpu_instancing');
  if (!instances) return [node.getSkin() ? IDENTITY : node.getWorldMatrix()];
  return Array.from({ length: instances.listAttributes()[0].getCount() }, (_, i) => {
    const get = <T extends number[]>(name: string, absent: T): T =>
      instances.getAttribute(name)?.getElement(i, absent) ?? absent;
    const local = MathUtils.compose(
      get('TRANSLATION', [0, 0, 0]),
      get('ROTATION', [0, 0, 0, 1]),
      get('SCALE', [1, 1, 1]),
      [...IDENTITY] as mat4,
    );
    return multiply(node.getWorldMatrix(), local);
  });
}

/** `keep` receives each resource that is made, so that the caller can dispose it. */
export async function loadDraws(
  gpu: Device,
  document: Document,
  keep: <T extends Resource>(resource: T) => T,
): Promise<Draw[]> {
  const root = document.getRoot();
  const plain = document.createMaterial();
  const loadSurface = surfaceLoader(gpu, keep);
  const surfaces = new Map(
    await Promise.all(root.listMaterials().map(async (each) => [each, await loadSurface(each)] as const)),
  );
  const shared = new Map<Primitive, Geometry>();
  const draws: Draw[] = [];
  (root.getDefaultScene() ?? root.listScenes().at(0))?.traverse((node) => {
    for (const primitive of node.getMesh()?.listPrimitives() ?? []) {
      const [count, skin] = [primitive.getAttribute('POSITION')?.getCount(), node.getSkin()];
      if (!count) continue;
      const geometry = (!skin && shared.get(primitive)) || geometryOf(gpu, primitive, count, skin);
      if (!skin) shared.set(primitive, geometry);
      [geometry.vertices, geometry.indices].forEach(keep);
      const surface = surfaces.get(primitive.getMaterial() ?? plain) as Surface;
      for (const model of placesOf(node)) {
        const corners = geometry.corners.map((corner) => transform(model, corner));
        draws.push({ ...geometry, corners, surface, model, mirrored: isMirror(model) });
      }
    }
  });
  if (draws.length === 0) throw new Error("the model's scene has no mesh");
  return draws;
}
