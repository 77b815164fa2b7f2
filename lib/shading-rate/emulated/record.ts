// A vertex's record: the words that reach every fragment of its primitives. First come the position and the distances,
// then the inputs that are interpolated, then the flat ones, with the built-ins that a geometry stage has to pass on.
import { alignUp } from '../../base/bytes.js';
import { BuiltIn, Decoration, type Shader, SpirvModule, StorageClass } from '../../shader/index.js';
import { factsOf } from '../rewrite/fragment-shader.js';
import type { PrimitiveShape } from '../rewrite/primitives.js';
import { builtInKey, type Scalar, scalarsOf } from '../rewrite/scalars.js';

export interface VertexRecord {
  /** For each word, the `key` of the scalar that it holds; empty for padding. */
  readonly keys: readonly string[];
  readonly shape: PrimitiveShape;
  readonly smoothVectors: number;
  readonly flatVectors: number;
  /** Defines EACH_SENT, which calls a GLSL macro with the location and the index of each vector that is sent. */
  readonly macro: string;
  readonly defines: Readonly<Record<string, number>>;
}

/** Whether a fragment shader's input comes from the stage before, and not from the rasterizer. */
export function isVarying({ builtIn }: Scalar): boolean {
  return builtIn === undefined || builtIn === BuiltIn.ClipDistance || builtIn === BuiltIn.CullDistance;
}

export function interpolationKind({ qualifiers }: Scalar): 'Corner' | 'Flat' | 'Linear' | 'Perspective' {
  if (qualifiers.includes(Decoration.PerVertexKHR)) return 'Corner';
  if (qualifiers.includes(Decoration.Flat)) return 'Flat';
  return qualifiers.includes(Decoration.NoPerspective) ? 'Linear' : 'Perspective';
}

/** Joins lists of keys, with no repeats, and pads the result to a multiple of four. */
function wholeVectors(...lists: (readonly string[])[]): string[] {
  const unique = [...new Set(lists.flat())];
  return Array.from({ length: alignUp(unique.length, 4) }, (_, i) => unique.at(i) ?? '');
}

/** `last` is the stage before the rasterizer. */
export function planRecord(last: Shader, fragment: Shader, shape: PrimitiveShape, viaGeometry: boolean): VertexRecord {
  const inputs = factsOf(fragment).inputs.filter(isVarying);
  const outputs = scalarsOf(new SpirvModule(last.code), StorageClass.Output).declared;
  const keysOf = (scalars: readonly Scalar[]): string[] => scalars.map(({ key }) => key);
  const read = (kind: string): string[] => keysOf(inputs.filter((each) => interpolationKind(each) === kind));
  const written = (name: keyof typeof BuiltIn): string[] =>
    last.reflection.builtIns.has(name) ? keysOf(outputs.filter(({ builtIn }) => builtIn === BuiltIn[name])) : [];

  const [clips, culls, linear] = [written('ClipDistance'), written('CullDistance'), read('Linear')];
  const position = [0, 1, 2, 3].map((element) => builtInKey(BuiltIn.Position, element));
  const builtIns = wholeVectors(position, clips, culls);
  const varyings = [...read('Corner'), ...read('Perspective'), ...linear].filter((key) => !builtIns.includes(key));
  const smooth = [...builtIns, ...wholeVectors(varyings)];
  const routing = viaGeometry ? (['Layer', 'ViewportIndex', 'PrimitiveId'] as const).flatMap(written) : [];
  const flat = wholeVectors(
    shape.corners === 1 ? written('PointSize') : [],
    read('Flat'),
    routing,
    written('PrimitiveShadingRateKHR'),
  );
  const keys = [...smooth, ...flat];
  const wordOf = (builtIn: number): number => keys.indexOf(builtInKey(builtIn));
  const defines = {
    CORNERS: shape.corners,
    VIA_GEOMETRY: Number(viaGeometry),
    VECTORS: keys.length / 4,
    BUILT_IN_VECTORS: builtIns.length / 4,
    FIRST_LINEAR_WORD: linear.length > 0 ? keys.indexOf(linear[0]) : smooth.length,
    CLIP_DISTANCES: clips.length,
    CULL_DISTANCES: culls.length,
    POINT_SIZE_WORD: wordOf(BuiltIn.PointSize),
    LAYER_WORD: wordOf(BuiltIn.Layer),
    VIEWPORT_WORD: wordOf(BuiltIn.ViewportIndex),
    RATE_WORD: wordOf(BuiltIn.PrimitiveShadingRateKHR),
    PRIMITIVE_WORD: wordOf(BuiltIn.PrimitiveId),
  };
  // A geometry stage reads the built-ins themselves, since a copy can change how lavapipe compiles their arithmetic.
  const first = viaGeometry ? defines.BUILT_IN_VECTORS : 0;
  // Each vector is a variable of its own, since NVIDIA's driver misreads per-vertex inputs that are arrays.
  const calls = [...Array(defines.VECTORS).keys()].slice(first).map((i) => `call(${i - first}, ${i})`);
  const macro = `#define EACH_SENT(call) ${calls.join(' ')}\n`;
  return { keys, shape, macro, smoothVectors: smooth.length / 4, flatVectors: flat.length / 4, defines };
}
