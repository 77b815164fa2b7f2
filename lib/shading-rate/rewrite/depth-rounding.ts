// Works around the quirk `roundsDepthAfterGeometryStage`. lavapipe rounds depth in one way after a geometry stage, which
// emulation adds, and in another without one. Any two pipelines may share a depth image, so on that driver every
// pipeline, with a shading rate or without, is made to round in the first way.
import { memoize } from '../../base/memoize.js';
import type { GraphicsDraft, Limits } from '../../core/index.js';
import {
  addFunction,
  BuiltIn,
  Capability,
  Decoration,
  finishShader,
  type InterfaceSlot,
  loadShader,
  Op,
  setEntryFunction,
  type Shader,
  SpirvModule,
  StorageClass,
} from '../../shader/index.js';
import { fragmentOf } from './fragment-shader.js';
import { geometryHeader, type PrimitiveShape, shapeOf } from './primitives.js';
import { scalarsOf } from './scalars.js';

/** The room that the built-ins may take among a geometry stage's inputs. */
const BUILT_IN_LOCATIONS = 3;

/** The same vertex shader, but writing 0 to gl_ViewportIndex. */
const withViewportIndex = memoize((shader: Shader): Promise<Shader> => {
  const module = new SpirvModule(shader.code);
  module.capabilities.add(Capability.ShaderViewportIndexLayerEXT);
  module.extensions.add('SPV_EXT_shader_viewport_index_layer');
  const isIndex = (id: number): boolean =>
    module.annotations.get(id, Decoration.BuiltIn)?.[0] === BuiltIn.ViewportIndex;
  const pointer = module.pointerType(StorageClass.Output, module.numericType('int'));
  const index =
    module.variables().find(({ id }) => isIndex(id))?.id ??
    module.addGlobal(Op.Variable, pointer, [StorageClass.Output]);
  module.annotations.set(index, Decoration.BuiltIn, [BuiltIn.ViewportIndex]);
  const main = addFunction(module, [], (code) => {
    code.store(index, module.share(Op.ConstantNull, module.pointeeOf(index).id, []));
    code.call(module.entryPoint.id);
  });
  setEntryFunction(module, main);
  return finishShader(shader, module);
});

function glslType({ kind, bits, components }: InterfaceSlot): string {
  return components > 1 ? `${kind[0]}${bits}vec${components}` : `${kind}${bits}_t`;
}

/** Gives `last`, and a geometry stage that passes on all its outputs. */
async function withPassThrough(last: Shader, shape: PrimitiveShape, fragment: Shader | undefined): Promise<Shader[]> {
  const { outputs, builtIns } = last.reflection;
  const module = new SpirvModule(last.code);
  const scalars = scalarsOf(module, StorageClass.Output).declared.filter(({ builtIn }) => builtIn !== undefined);
  const declarations = outputs.map((slot, i) => {
    const place = `layout(location = ${slot.location}, component = ${slot.component})`;
    return `${place} in ${glslType(slot)} in${i}[]; ${place} out ${glslType(slot)} out${i};`;
  });
  const copies = outputs.map((_, i) => `out${i} = in${i}[i];`);
  let location = Math.max(-1, ...outputs.map((slot) => slot.location));
  for (const name of ['Position', 'ClipDistance', 'CullDistance', 'Layer', 'ViewportIndex'] as const) {
    const parts = scalars.filter(({ builtIn }) => builtIn === BuiltIn[name] && builtIns.has(name));
    if (name === 'Layer' || name === 'ViewportIndex') {
      if (parts.length === 0) continue;
      // A geometry stage cannot read these two, so they travel as ordinary outputs.
      module.annotations.delete(parts[0].variable, Decoration.BuiltIn);
      module.annotations.set(parts[0].variable, Decoration.Location, [++location]);
      declarations.push(`layout(location = ${location}) in ${parts[0].type.operands[1] ? 'int' : 'uint'} in${name}[];`);
      copies.push(`gl_${name} = int(in${name}[i]);`);
    } else if (name.endsWith('Distance')) {
      copies.push(...parts.map(({ element }) => `gl_${name}[${element}] = gl_in[i].gl_${name}[${element}];`));
    } else if (parts.length > 0) copies.push(`gl_${name} = gl_in[i].gl_${name};`);
  }
  const source = `${geometryHeader(last, shape, shape.corners)}${declarations.join('\n')}
    void main() {
      for (int corner = 0; corner < ${shape.corners}; corner++) {
        int i = VERTEX(corner);
        ${copies.join(' ')} ${fragment?.reflection.builtIns.has('PrimitiveId') ? 'gl_PrimitiveID = gl_PrimitiveIDIn;' : ''}
        EmitVertex();
      }
    }`;
  return Promise.all([finishShader(last, module), loadShader(source, 'geometry', 'shadingRate')]);
}

/**
 * Runs before any emulation. A vertex shader that writes gl_ViewportIndex is rounded as a geometry stage is, and is far
 * cheaper. lavapipe then turns off the guard band that points and lines need, so this is for triangles only.
 */
async function writeViewportIndex(draft: GraphicsDraft): Promise<void> {
  const { shaders } = draft;
  const isLast = shaders.every(({ stage }) => stage === 'vertex' || stage === 'fragment');
  // lavapipe restores the guard band only when the fragment shader changes, so points and lines get one of their own.
  if (shapeOf(draft).corners < 3) await fragmentOf(draft);
  else if (isLast && !shaders[0].reflection.builtIns.has('ViewportIndex'))
    shaders[0] = await withViewportIndex(shaders[0]);
}

/**
 * Runs after any emulation, and adds a real geometry stage where there is none yet: for lines, and for triangles that
 * choose their viewport, or lavapipe would transform a whole draw by the viewport of its first vertex. Points need
 * nothing, since emulation adds no stage for them.
 */
async function addGeometryStage(limits: Limits, draft: GraphicsDraft, picksViewport: boolean): Promise<void> {
  const { shaders } = draft;
  const at = shaders.findLastIndex(({ stage }) => stage !== 'fragment');
  const shape = shapeOf(draft);
  const canBeFollowed = ['vertex', 'tessellationEvaluation'].includes(shaders[at].stage);
  if (!canBeFollowed || !(shape.corners === 2 || (shape.corners === 3 && picksViewport))) return;
  // lavapipe 22.3 takes only half as many components into a geometry stage as out of a vertex shader.
  const room = (limits.maxGeometryInputComponents >> 2) - BUILT_IN_LOCATIONS;
  if (shaders[at].reflection.outputs.some(({ location }) => location >= room)) return;
  shaders.splice(at, 1, ...(await withPassThrough(shaders[at], shape, shaders.at(at + 1))));
}

/** Runs `prepare`, which may emulate a shading rate, and has the resulting pipeline round as a geometry stage does. */
export async function withUniformRounding(
  limits: Limits,
  draft: GraphicsDraft,
  prepare: () => Promise<void>,
): Promise<void> {
  const picksViewport =
    Number(draft.info.pViewportState?.viewportCount) > 1 &&
    draft.shaders.some(({ stage, reflection }) => stage !== 'fragment' && reflection.builtIns.has('ViewportIndex'));
  await writeViewportIndex(draft);
  await prepare();
  await addGeometryStage(limits, draft, picksViewport);
}
