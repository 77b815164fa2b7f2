// Has the stages before the rasterizer hand every fragment the corners of its primitive, since few drivers give
// barycentric coordinates.
import type { ExtensionHost, GraphicsDraft } from '../../core/index.js';
import * as vk from '../../binding/vk.js';
import {
  Decoration,
  ExecutionMode,
  loadRoutines,
  loadShader,
  Op,
  replaceInstructions,
  type Shader,
  SpirvModule,
  StorageClass,
} from '../../shader/index.js';
import { PARAMETERS_GLSL } from '../rewrite/parameters.js';
import { loadWord, makePrivate, scalarsOf } from '../rewrite/scalars.js';
import { type Defines, macros, once, Wrapper } from '../rewrite/wrapper.js';
import { cannotEmulate } from '../unsupported.js';
import clip from './clip.glsl';
import geometry from './geometry.glsl';
import record from './record.glsl';
import type { VertexRecord } from './record.js';
import vertex from './vertex.glsl';

const GEOMETRY_GLSL = PARAMETERS_GLSL + record + clip + geometry;
/** Room for the built-ins that a geometry stage may write. */
const BUILT_IN_COMPONENTS = 8;
/** Clipping to each may add a triangle. */
const DEPTH_PLANES = 2;

/** By topology: the corners of a primitive, and the vertices that a geometry stage receives for it. */
const SHAPES: Partial<Record<number, readonly [number, number]>> = {
  [vk.PRIMITIVE_TOPOLOGY_POINT_LIST]: [1, 1],
  [vk.PRIMITIVE_TOPOLOGY_LINE_LIST]: [2, 2],
  [vk.PRIMITIVE_TOPOLOGY_LINE_STRIP]: [2, 2],
  [vk.PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY]: [2, 4],
  [vk.PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY]: [2, 4],
  [vk.PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY]: [3, 6],
  [vk.PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY]: [3, 6],
};

/** The corners of what is rasterized, and the input vertices of the geometry stage to add; 0 if there is one already. */
export function shapeOf({ shaders, info }: GraphicsDraft): readonly [corners: number, inputVertices: number] {
  const has = (mode: string): boolean => shaders.some(({ reflection }) => reflection.executionModes.has(mode));
  if (shaders.some(({ stage }) => stage === 'geometry'))
    return [has('OutputPoints') ? 1 : has('OutputLineStrip') ? 2 : 3, 0];
  if (has('PointMode')) return [1, 1];
  return has('Isolines') ? [2, 2] : (SHAPES[Number(info.pInputAssemblyState?.topology)] ?? [3, 3]);
}

/** The vertices that a triangle may gain when so many planes cut it; `emitFan` sends up to three pieces as a strip. */
function growthOf(planes: number): number {
  const pieces = 1 + planes;
  return pieces + 2 * Math.ceil(pieces / 3) - 3;
}

/**
 * How many vertices the geometry stage may emit, and how many of those are spare for clipping. `cuts` is the number
 * of planes for which every triangle must have room.
 */
export function findRoom(
  host: ExtensionHost,
  last: Shader,
  plan: VertexRecord,
  corners: number,
  cuts: number,
): Defines {
  const { limits } = host;
  const { executionModes, capabilities } = last.reflection;
  host.requireFeature('geometryShader', 'Emulating a shading rate');
  if (corners === 1)
    host.requireFeature('shaderTessellationAndGeometryPointSize', 'Emulating a shading rate for points');
  if (capabilities.some(([name]) => name === 'GeometryStreams')) throw cannotEmulate('A geometry shader with streams');
  const clips = Number(plan.defines.CLIP_DISTANCES);
  const components = 4 * (corners * plan.cornerVectors + plan.flatVectors) + BUILT_IN_COMPONENTS + clips;
  const room = Math.min(limits.maxGeometryOutputComponents, limits.maxFragmentInputComponents);
  if (components > room || plan.keys.length + BUILT_IN_COMPONENTS > limits.maxGeometryInputComponents) {
    throw cannotEmulate('A fragment shader with this many inputs');
  }
  // Each primitive of a strip leaves on its own.
  const declared = last.stage === 'geometry' ? executionModes.get('OutputVertices')?.[0] : undefined;
  const primitives = Math.max(1, (declared ?? corners) - corners + 1);
  const vertices = Math.min(limits.maxGeometryOutputVertices, limits.maxGeometryTotalOutputComponents / components);
  const wanted = corners === 3 ? primitives * growthOf(DEPTH_PLANES + clips) : 0;
  const spare = Math.min(Math.floor(vertices) - primitives * corners, wanted);
  if (spare < 0) throw cannotEmulate('A geometry shader with this large a max_vertices');
  if (spare < primitives * growthOf(cuts)) {
    throw cannotEmulate('The coverage or the centroid, after a geometry shader with this large a max_vertices,');
  }
  return { MAX_VERTICES: primitives * corners + spare, SPARE_VERTICES: spare };
}

async function wrapLastStage(last: Shader, { keys }: VertexRecord, defines: Defines): Promise<Shader> {
  const module = new SpirvModule(last.code);
  const outputs = scalarsOf(module, StorageClass.Output).declared;
  makePrivate(module, outputs);
  const isGeometry = last.stage === 'geometry';
  const routines = isGeometry
    ? loadRoutines(GEOMETRY_GLSL, 'geometry', macros(defines))
    : loadRoutines(`#version 450\n${record}${vertex}`, 'vertex', macros(defines));
  const own = [...module.functions];
  const wrapper = new Wrapper(module, await routines, ['gather']);
  wrapper.fill('gather', (code) => {
    keys.forEach((key, word) => {
      const output = outputs.find((each) => each.key === key);
      wrapper.call(code, 'putWord', [word], output ? loadWord(code, output) : module.constant('uint', 0));
    });
  });
  const routineOf: Partial<Record<number, string>> = {
    [Op.EmitVertex]: 'emitVertex',
    [Op.EndPrimitive]: 'endPrimitive',
  };
  replaceInstructions(
    module,
    ({ op }, code) => {
      if (!routineOf[op]) return undefined;
      wrapper.call(code, routineOf[op]);
      return null;
    },
    own,
  );
  for (const { operands } of module.executionModes) {
    if (isGeometry && operands[1] === ExecutionMode.OutputVertices) operands[2] = Number(defines.MAX_VERTICES);
  }
  wrapper.linker.get('main');
  if (outputs.some(({ qualifiers }) => qualifiers.includes(Decoration.Invariant))) {
    for (const { id } of module.variables(StorageClass.Output)) module.annotations.set(id, Decoration.Invariant);
  }
  return wrapper.finish(last);
}

/** The stages to put in place of `last`. */
export function passCorners(last: Shader, plan: VertexRecord, defines: Defines): Promise<Shader[]> {
  const wrapped = once(last, [plan.keys, defines], () => wrapLastStage(last, plan, defines));
  if (last.stage === 'geometry') return Promise.all([wrapped]);
  return Promise.all([
    wrapped,
    loadShader({ source: GEOMETRY_GLSL, defines: macros(defines) }, 'geometry', 'shadingRate'),
  ]);
}
