// Replaces each `debugPrintfEXT` with stores to the log.
import {
  blaming,
  Capability,
  type Code,
  decodeString,
  finishShader,
  Linker,
  loadRoutines,
  numericType,
  Op,
  replaceInstructions,
  type Shader,
  SpirvFault,
  SpirvModule,
} from '../shader/index.js';
import type { Argument, CallSite } from './format.js';
import log from './log.glsl';

const PRINTABLE: readonly number[] = [Op.TypeBool, Op.TypeInt, Op.TypeFloat, Op.TypePointer];
const WIDEN = { float: Op.FConvert, int: Op.SConvert, uint: Op.UConvert };

/** The scalars of a scalar, a vector or a matrix. */
function scalarsOf(code: Code, value: number): number[] {
  const { op, operands } = code.module.typeOf(value);
  if (PRINTABLE.includes(op)) return [value];
  if (op !== Op.TypeVector && op !== Op.TypeMatrix) {
    throw new SpirvFault('debugPrintfEXT prints only scalars, vectors and matrices');
  }
  const [part, count] = operands;
  return Array.from({ length: count }, (_, i) =>
    scalarsOf(code, code.value(Op.CompositeExtract, part, value, i)),
  ).flat();
}

/** One word, or two for 64 bits. */
function wordsOf(code: Code, scalar: number): number[] {
  const { module } = code;
  const type = module.typeOf(scalar);
  const uint = module.numericType('uint');
  if (type.op === Op.TypeBool) {
    return [code.value(Op.Select, uint, scalar, module.constant('uint', 1), module.constant('uint', 0))];
  }
  const { kind, bits } = numericType(module, type);
  if (bits === 64) return scalarsOf(code, code.value(Op.Bitcast, module.numericType('uint', 2), scalar));
  const wide = bits < 32 ? code.value(WIDEN[kind], module.numericType(kind), scalar) : scalar;
  return [kind === 'uint' ? wide : code.value(Op.Bitcast, uint, wide)];
}

/** `register` gives the number of a call site. The log holds `capacity` words. */
export async function rewritePrints(
  shader: Shader,
  { binding, capacity }: Record<'binding' | 'capacity', number>,
  register: (site: CallSite) => number,
): Promise<Shader> {
  const module = new SpirvModule(shader.code);
  const linker = new Linker(module, await loadRoutines(log, 'compute', { BINDING: binding, CAPACITY: capacity }));
  const printing = module.instructionSet('NonSemantic.DebugPrintf');
  if (module.capabilities.has(Capability.VulkanMemoryModel))
    module.capabilities.add(Capability.VulkanMemoryModelDeviceScope);
  const uint = (value: number): number => module.constant('uint', value);
  await blaming(shader.name, () =>
    replaceInstructions(module, ({ op, operands: [set, , format, ...values] }, code) => {
      if (op !== Op.ExtInst || set !== printing) return undefined;
      const scalars = values.map((value) => scalarsOf(code, value));
      const args = scalars.map((each): Argument => {
        const { kind, bits } = numericType(module, module.typeOf(each[0]));
        return { kind, bits, count: each.length };
      });
      const site = register({ format: decodeString(module.get(format).operands, 0), args });
      const words = [uint(site), ...scalars.flat().flatMap((scalar) => wordsOf(code, scalar))];
      const start = code.call(linker.get('reserve'), uint(words.length));
      words.forEach((word, offset) => code.call(linker.get('put'), start, uint(offset), word));
      return null;
    }),
  );
  return finishShader(shader, module);
}
