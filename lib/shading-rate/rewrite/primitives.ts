// What a pipeline rasterizes, as a geometry stage that is added to it has to declare it.
import { memoize } from '../../base/memoize.js';
import * as vk from '../../binding/vk.js';
import type { GraphicsDraft } from '../../core/index.js';
import { BuiltIn, type Shader, SpirvModule, StorageClass } from '../../shader/index.js';
import { scalarsOf } from './scalars.js';

export interface PrimitiveShape {
  readonly corners: number;
  /** GLSL's name for a geometry stage's input. */
  readonly input: string;
  readonly output: string;
  /** Where the corners are among the input vertices, which may include those of adjacent primitives. */
  readonly first: number;
  readonly step: number;
}

const POINTS = { corners: 1, input: 'points', output: 'points', first: 0, step: 1 };
const LINES = { ...POINTS, corners: 2, input: 'lines', output: 'line_strip' };
const TRIANGLES = { ...POINTS, corners: 3, input: 'triangles', output: 'triangle_strip' };
const ADJACENT_LINES = { ...LINES, input: 'lines_adjacency', first: 1 };
const ADJACENT_TRIANGLES = { ...TRIANGLES, input: 'triangles_adjacency', step: 2 };

const BY_TOPOLOGY: Partial<Record<number, PrimitiveShape>> = {
  [vk.PRIMITIVE_TOPOLOGY_POINT_LIST]: POINTS,
  [vk.PRIMITIVE_TOPOLOGY_LINE_LIST]: LINES,
  [vk.PRIMITIVE_TOPOLOGY_LINE_STRIP]: LINES,
  [vk.PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY]: ADJACENT_LINES,
  [vk.PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY]: ADJACENT_LINES,
  [vk.PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY]: ADJACENT_TRIANGLES,
  [vk.PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY]: ADJACENT_TRIANGLES,
};

export function shapeOf({ shaders, info }: GraphicsDraft): PrimitiveShape {
  const has = (mode: string): boolean => shaders.some(({ reflection }) => reflection.executionModes.has(mode));
  if (shaders.some(({ stage }) => stage === 'geometry' || stage === 'mesh'))
    return has('OutputPoints') ? POINTS : has('OutputLineStrip') || has('OutputLinesEXT') ? LINES : TRIANGLES;
  if (has('PointMode')) return POINTS;
  return has('Isolines') ? LINES : (BY_TOPOLOGY[Number(info.pInputAssemblyState?.topology)] ?? TRIANGLES);
}

const PER_VERTEX: Partial<Record<number, (length: number) => string>> = {
  [BuiltIn.PointSize]: () => 'float gl_PointSize;',
  [BuiltIn.ClipDistance]: (length) => `float gl_ClipDistance[${length}];`,
  [BuiltIn.CullDistance]: (length) => `float gl_CullDistance[${length}];`,
};

/** The block of built-ins, which has to match that of the stage before member for member. */
const perVertexAfter = memoize(({ code }: Shader): string => {
  const builtIns = scalarsOf(new SpirvModule(code), StorageClass.Output).declared.flatMap(
    ({ builtIn }) => builtIn ?? [],
  );
  const members = [...new Set(builtIns)].map((each) =>
    PER_VERTEX[each]?.(builtIns.filter((other) => other === each).length),
  );
  return `in gl_PerVertex { vec4 gl_Position; ${members.join(' ')} } gl_in[];`;
});

/** The start of a geometry shader that follows or wraps `last`. Its macro VERTEX gives a corner's input vertex. */
export function geometryHeader(
  last: Shader,
  { input, output, first, step }: PrimitiveShape,
  maxVertices: number,
): string {
  return `#version 450
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #define VERTEX(corner) (${first} + ${step} * (corner))
    layout(${input}) in;
    layout(${output}, max_vertices = ${maxVertices}) out;
    ${perVertexAfter(last)}\n`;
}
