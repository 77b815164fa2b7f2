// Gets the corners of each primitive to its fragments: as per-vertex inputs where the adapter has
// VK_KHR_fragment_shader_barycentric, and otherwise through a geometry stage. Either way, the rasterizer receives the
// caller's own positions. A point needs neither: it has one vertex, whose record (record.ts) travels as flat inputs.
import type { Limits } from '../../core/index.js';
import {
  BuiltIn,
  Decoration,
  ExecutionMode,
  INLINE,
  loadRoutines,
  loadShader,
  Op,
  replaceInstructions,
  type Shader,
  SpirvModule,
  StorageClass,
} from '../../shader/index.js';
import { hidePrimitiveRate } from '../rewrite/primitive-rate.js';
import { geometryHeader } from '../rewrite/primitives.js';
import { loadWord, makePrivate, scalarsOf } from '../rewrite/scalars.js';
import { type Defines, macros, cachedRewrite, Wrapper } from '../rewrite/wrapper.js';
import { cannotEmulate } from '../unsupported.js';
import geometry from './geometry.glsl';
import record from './record.glsl';
import type { VertexRecord } from './record.js';
import vertex from './vertex.glsl';

/**
 * Checks that the record fits the adapter's limits on inputs and outputs, and returns the macros that place it. A
 * geometry stage passes on as many vectors of all three corners as fit; the driver interpolates the rest, the overflow.
 */
export function fitRecord(limits: Limits, last: Shader, plan: VertexRecord, readsPrimitiveId: boolean): Defines {
  const { smoothVectors, flatVectors } = plan;
  const { CORNERS, VECTORS, BUILT_IN_VECTORS, VIA_GEOMETRY: viaGeometry } = plan.defines;
  // The built-ins count too, with one more vector for the small ones.
  const roomIn = (...components: number[]): number => (Math.min(...components) >> 2) - BUILT_IN_VECTORS - 1;
  const declared = last.stage === 'geometry' ? last.reflection.executionModes.get('OutputVertices')?.[0] : undefined;
  // A geometry stage that sends corners emits each primitive of a strip on its own.
  const vertices = viaGeometry ? CORNERS * Math.max(1, (declared ?? 0) - CORNERS + 1) : (declared ?? 1);
  // Of the layer, the viewport index and the primitive id, one fits in that vector; any more take another.
  const { LAYER_WORD, VIEWPORT_WORD, PRIMITIVE_WORD } = plan.defines;
  const smallBuiltIns = [LAYER_WORD >= 0, VIEWPORT_WORD >= 0, PRIMITIVE_WORD >= 0 || readsPrimitiveId].filter(
    Boolean,
  ).length;
  const room = roomIn(
    limits.maxFragmentInputComponents,
    limits.maxVertexOutputComponents,
    limits.maxGeometryOutputComponents - (viaGeometry && smallBuiltIns > 1 ? 4 : 0),
    limits.maxGeometryTotalOutputComponents / vertices,
  );
  const spare = room - smoothVectors - flatVectors;
  const cornerVectors = viaGeometry ? Math.min(smoothVectors, Math.floor(spare / (CORNERS - 1))) : smoothVectors;
  const sent = viaGeometry && !declared ? VECTORS - BUILT_IN_VECTORS : 0;
  const fits = spare >= 0 && cornerVectors >= BUILT_IN_VECTORS && sent <= roomIn(limits.maxGeometryInputComponents);
  if (!fits || vertices > limits.maxGeometryOutputVertices) {
    throw cannotEmulate(
      `A fragment shader with this many inputs${declared ? ', after this large a max_vertices,' : ''}`,
    );
  }
  return {
    WRAPS_GEOMETRY: declared !== undefined,
    MAX_VERTICES: vertices,
    CORNER_VECTORS: cornerVectors,
    OVERFLOW_VECTORS: smoothVectors - cornerVectors,
    PRIMITIVE_VECTORS: CORNERS * cornerVectors + flatVectors,
    // From a flat vector's place in the record to its place in `primitive`.
    FLAT_SHIFT: CORNERS * cornerVectors - smoothVectors,
  };
}

function geometrySource(last: Shader, { shape, macro }: VertexRecord, defines: Defines): string {
  return geometryHeader(last, shape, Number(defines.MAX_VERTICES)) + macro + record + geometry;
}

async function wrapLastStage(last: Shader, plan: VertexRecord, defines: Defines): Promise<Shader> {
  const module = new SpirvModule(last.code);
  const outputs = scalarsOf(module, StorageClass.Output).declared;
  // Only a wrapper that emits the primitives again takes over the built-ins.
  const emitsAgain = last.stage === 'geometry' && defines.VIA_GEOMETRY === 1;
  const replaced = outputs.filter(({ builtIn }) => emitsAgain || builtIn === undefined);
  makePrivate(module, replaced);
  hidePrimitiveRate(module);
  const source = emitsAgain ? geometrySource(last, plan, defines) : `#version 450\n${plan.macro}${record}${vertex}`;
  const routines = await loadRoutines(source, emitsAgain ? 'geometry' : 'vertex', macros(defines));
  const own = [...module.functions];
  const wrapper = new Wrapper(module, routines, ['gather']);
  wrapper.fill('gather', (code) => {
    plan.keys.forEach((key, word) => {
      const output = outputs.find((each) => each.key === key);
      const value = output ? loadWord(code, output) : module.constant('uint', 0);
      wrapper.call(code, 'putWord', [word], value);
      if (word < 4) wrapper.call(code, 'putPosition', [word], value);
    });
  });
  replaceInstructions(
    module,
    ({ op }, code) => {
      const emits = op === Op.EmitVertex || op === Op.EmitStreamVertex;
      if (!emits && !(emitsAgain && op === Op.EndPrimitive)) return undefined;
      wrapper.call(code, emits ? 'emitVertex' : 'endPrimitive');
      return emitsAgain ? null : undefined;
    },
    own,
  );
  for (const { operands } of module.executionModes) {
    if (emitsAgain && operands[1] === ExecutionMode.OutputVertices) operands[2] = Number(defines.MAX_VERTICES);
  }
  wrapper.linker.get('main');
  const position = outputs.find(({ builtIn }) => builtIn === BuiltIn.Position);
  if (emitsAgain && position?.qualifiers.includes(Decoration.Invariant)) {
    module.annotations.set(module.pointeeOf(wrapper.linker.get('gl_PerVertex')).id, Decoration.Invariant, [], 0);
  }
  // Mesa spreads `invariant` over a whole variable, so the caller's block of built-ins is split into its members.
  return wrapper.finish(last, emitsAgain ? [...INLINE, '--private-to-local', '--scalar-replacement'] : []);
}

/** The stages that replace `last`, the stage before the rasterizer: itself, wrapped, and perhaps a geometry stage. */
export function passCorners(last: Shader, plan: VertexRecord, defines: Defines): Promise<Shader[]> {
  const wrapped = cachedRewrite(last, [plan.keys, plan.shape, defines], () => wrapLastStage(last, plan, defines));
  if (last.stage === 'geometry' || !defines.VIA_GEOMETRY) return Promise.all([wrapped]);
  const added = { source: geometrySource(last, plan, defines), defines: macros(defines) };
  return Promise.all([wrapped, loadShader(added, 'geometry', 'shadingRate')]);
}
