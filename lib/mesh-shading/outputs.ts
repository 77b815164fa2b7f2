// Robust access does not cover how many vertices and primitives a mesh shader emits, nor the vertices that they name.
import { memoize } from '../base/memoize.js';
import {
  BuiltIn,
  type Code,
  Decoration,
  finishShader,
  isAccessChain,
  Op,
  replaceInstructions,
  type Shader,
  SpirvModule,
} from '../shader/index.js';

const GLSL_UMIN = 38;
const INDICES: readonly unknown[] = [
  BuiltIn.PrimitivePointIndicesEXT,
  BuiltIn.PrimitiveLineIndicesEXT,
  BuiltIn.PrimitiveTriangleIndicesEXT,
];

/** Clamps an unsigned integer to `most`, or each element of a vector or an array of them. */
function atMost(code: Code, value: number, most: number): number {
  const { module } = code;
  const { op, id: type, operands } = module.typeOf(value);
  if (op === Op.TypeArray) {
    const elements = Array.from({ length: module.integerValue(operands[1]) ?? 0 }, (_, i) =>
      atMost(code, code.value(Op.CompositeExtract, operands[0], value, i), most),
    );
    return code.value(Op.CompositeConstruct, type, ...elements);
  }
  const isVector = op === Op.TypeVector;
  const scalar = module.share(Op.Constant, isVector ? operands[0] : type, [most]);
  const limit = isVector ? module.share(Op.ConstantComposite, type, Array<number>(operands[1]).fill(scalar)) : scalar;
  return code.value(Op.ExtInst, type, module.instructionSet('GLSL.std.450'), GLSL_UMIN, value, limit);
}

/** Clamps the counts to `max_vertices` and `max_primitives`, and each index to the last vertex that there is room for. */
export const boundOutputs = memoize((shader: Shader): Promise<Shader> => {
  const module = new SpirvModule(shader.code);
  const [vertices, primitives] = ['OutputVertices', 'OutputPrimitivesEXT'].map(
    (mode) => shader.reflection.executionModes.get(mode)?.[0] ?? 0,
  );
  const holdsIndices = (pointer: number): boolean => {
    const source = module.get(pointer);
    if (isAccessChain(source) || source.op === Op.CopyObject) return holdsIndices(source.operands[0]);
    return INDICES.includes(module.annotations.get(pointer, Decoration.BuiltIn)?.[0]);
  };
  replaceInstructions(module, ({ op, operands }, code) => {
    if (op === Op.SetMeshOutputsEXT) {
      operands[0] = atMost(code, operands[0], vertices);
      operands[1] = atMost(code, operands[1], primitives);
    } else if (op === Op.Store && holdsIndices(operands[0])) {
      operands[1] = atMost(code, operands[1], Math.max(vertices - 1, 0));
    }
    return undefined;
  });
  return finishShader(shader, module);
});
