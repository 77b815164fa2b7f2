// The words that a vertex hands to the geometry stage, and through it to every fragment of its primitives. First come
// the vectors that are passed on from each corner, then those passed on from the first corner, then the rest.
import { alignUp } from '../../base/bytes.js';
import { BuiltIn, Decoration, type Shader, SpirvModule, StorageClass } from '../../shader/index.js';
import { factsOf } from '../rewrite/fragment-shader.js';
import { bitWidth, builtInKey, type Scalar, scalarsOf } from '../rewrite/scalars.js';
import type { Defines } from '../rewrite/wrapper.js';
import { cannotEmulate } from '../unsupported.js';

export interface VertexRecord {
  /** Each word's scalar by its key; empty for padding. */
  readonly keys: readonly string[];
  readonly cornerVectors: number;
  readonly flatVectors: number;
  readonly defines: Defines;
}

/** Whether the fragment shader has it from the stage before, and not from the rasterizer. */
export function isVarying({ builtIn }: Scalar): boolean {
  return builtIn === undefined || builtIn === BuiltIn.ClipDistance || builtIn === BuiltIn.CullDistance;
}

export function isFlat({ qualifiers }: Scalar): boolean {
  return qualifiers.includes(Decoration.Flat);
}

export function isLinear({ qualifiers }: Scalar): boolean {
  return qualifiers.includes(Decoration.NoPerspective);
}

function wholeVectors(keys: readonly string[]): string[] {
  const unique = [...new Set(keys)];
  return Array.from({ length: alignUp(unique.length, 4) }, (_, i) => unique.at(i) ?? '');
}

/** `last` is the stage before the rasterizer, whose primitives have `corners` vertices. */
export function planRecord(last: Shader, fragment: Shader, corners: number): VertexRecord {
  const inputs = factsOf(fragment).inputs.filter(isVarying);
  if (inputs.some(({ type }) => bitWidth(type) === 64)) throw cannotEmulate('A 64-bit input of the fragment shader');
  const outputs = scalarsOf(new SpirvModule(last.code), StorageClass.Output).declared;
  const keysOf = (scalars: readonly Scalar[]): string[] => scalars.map(({ key }) => key);
  const written = (name: keyof typeof BuiltIn): string[] =>
    last.reflection.builtIns.has(name) ? keysOf(outputs.filter(({ builtIn }) => builtIn === BuiltIn[name])) : [];

  const [clips, culls] = [written('ClipDistance'), written('CullDistance')];
  const position = [0, 1, 2, 3].map((element) => builtInKey(BuiltIn.Position, element));
  const linear = keysOf(inputs.filter((input) => !isFlat(input) && isLinear(input)));
  const inPerspective = keysOf(inputs.filter((input) => !isFlat(input) && !isLinear(input)));
  const ofCorners = wholeVectors([...position, ...clips, ...culls, ...inPerspective, ...linear]);
  const flat = wholeVectors([...(corners === 1 ? written('PointSize') : []), ...keysOf(inputs.filter(isFlat))]);
  const keys = [
    ...ofCorners,
    ...flat,
    ...wholeVectors([...written('Layer'), ...written('ViewportIndex'), ...written('PrimitiveId')]),
  ];
  const [cornerVectors, flatVectors] = [ofCorners.length / 4, flat.length / 4];
  const wordOf = (builtIn: number): number => keys.indexOf(builtInKey(builtIn));
  const defines = {
    CORNERS: corners,
    VECTORS: keys.length / 4,
    CORNER_VECTORS: cornerVectors,
    FLAT_VECTORS: flatVectors,
    FIRST_LINEAR_WORD: linear.length > 0 ? keys.indexOf(linear[0]) : ofCorners.length,
    CLIP_DISTANCES: clips.length,
    CULL_DISTANCES: culls.length,
    POINT_SIZE_WORD: wordOf(BuiltIn.PointSize),
    LAYER_WORD: wordOf(BuiltIn.Layer),
    VIEWPORT_WORD: wordOf(BuiltIn.ViewportIndex),
    PRIMITIVE_WORD: wordOf(BuiltIn.PrimitiveId),
  };
  return { keys, cornerVectors, flatVectors, defines };
}
