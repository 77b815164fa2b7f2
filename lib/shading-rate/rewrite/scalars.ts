// A stage's inputs and outputs as single numbers, which travel between stages and routines as 32-bit words.
import {
  arrayLength,
  type Code,
  changeStorageClass,
  Decoration,
  type Instruction,
  Op,
  type SpirvModule,
  StorageClass,
  usedVariables,
} from '../../shader/index.js';

export interface Scalar {
  readonly variable: number;
  /** The indices of the access chain from the variable to this scalar. */
  readonly path: readonly number[];
  readonly type: Instruction;
  /** Its location and component, or its built-in: the same in the stage that writes it and in the one that reads it. */
  readonly key: string;
  readonly builtIn: number | undefined;
  /** Its place in a built-in vector or array. */
  readonly element: number;
  /** Those of `QUALIFIERS` that apply. */
  readonly qualifiers: readonly number[];
  /** Which word of a 64-bit number this stands for. */
  readonly half: number | undefined;
}

const QUALIFIERS = [
  Decoration.Flat,
  Decoration.NoPerspective,
  Decoration.Centroid,
  Decoration.Sample,
  Decoration.Invariant,
  Decoration.PerVertexKHR,
];

export function builtInKey(builtIn: number, element = 0): string {
  return `built-in ${builtIn}.${element}`;
}

function bitWidth({ op, operands }: Instruction): number {
  return op === Op.TypeBool ? 32 : operands[0];
}

interface Place {
  readonly path: readonly number[];
  readonly component: number;
  readonly builtIn: number | undefined;
  readonly qualifiers: readonly number[];
}

function scalarsOfVariable(module: SpirvModule, variable: number): Scalar[] {
  const { annotations } = module;
  const scalars: Scalar[] = [];
  let location = 0;

  function decorated(outer: Place, id: number, member?: number): Place {
    location = annotations.get(id, Decoration.Location, member)?.[0] ?? location;
    return {
      path: member === undefined ? [] : [...outer.path, member],
      component: annotations.get(id, Decoration.Component, member)?.[0] ?? 0,
      builtIn: annotations.get(id, Decoration.BuiltIn, member)?.[0],
      qualifiers: [...outer.qualifiers, ...QUALIFIERS.filter((each) => annotations.has(id, each, member))],
    };
  }

  function walk(type: Instruction, place: Place, outerElement = 0): void {
    const { op, id, operands } = type;
    if (op === Op.TypeStruct) {
      for (const [member, inner] of operands.entries()) walk(module.get(inner), decorated(place, id, member));
    } else if (op === Op.TypeArray || op === Op.TypeMatrix) {
      const length = op === Op.TypeArray ? arrayLength(module, type) : operands[1];
      // The outer array of a per-vertex input runs over the corners, which share their locations.
      const shared =
        place.path.length === 0 && place.qualifiers.includes(Decoration.PerVertexKHR) ? location : undefined;
      for (let i = 0; i < length; i++) {
        location = shared ?? location;
        walk(module.get(operands[0]), { ...place, path: [...place.path, i] }, i);
      }
    } else {
      const { builtIn, component, qualifiers } = place;
      const isVector = op === Op.TypeVector;
      const [scalar, count] = isVector ? [module.get(operands[0]), operands[1]] : [type, 1];
      for (let i = 0; i < count; i++) {
        const element = isVector ? i : outerElement;
        const path = isVector ? [...place.path, i] : place.path;
        for (const half of bitWidth(scalar) === 64 ? [0, 1] : [undefined]) {
          const slot = component + (half === undefined ? i : 2 * i + half);
          const key = builtIn === undefined ? `${location}.${slot}` : builtInKey(builtIn, element);
          scalars.push({ variable, path, type: scalar, key, builtIn, element, qualifiers, half });
        }
      }
      location += bitWidth(scalar) * count > 128 ? 2 : 1;
    }
  }

  walk(module.pointeeOf(variable), decorated({ path: [], component: 0, builtIn: undefined, qualifiers: [] }, variable));
  return scalars;
}

export interface StageInterface {
  readonly declared: readonly Scalar[];
  /** Those of the variables that the shader refers to. */
  readonly used: readonly Scalar[];
}

export function scalarsOf(module: SpirvModule, storageClass: number): StageInterface {
  const declared = module.variables(storageClass).flatMap(({ id }) => scalarsOfVariable(module, id));
  const variables = usedVariables(module);
  return { declared, used: declared.filter(({ variable }) => variables.has(variable)) };
}

/** Takes variables out of the stage's interface, so that added code can fill or read them. */
export function makePrivate(module: SpirvModule, scalars: readonly Scalar[]): void {
  const variables = new Set(scalars.map(({ variable }) => variable));
  for (const variable of variables) changeStorageClass(module, variable, StorageClass.Private);
  const blockOf = (variable: number): number => module.innermost(module.pointeeOf(variable)).id;
  const stillPublic = [...module.variables(StorageClass.Input), ...module.variables(StorageClass.Output)];
  for (const block of [...variables].map(blockOf)) {
    if (!stillPublic.some(({ id }) => blockOf(id) === block)) module.annotations.undecorate(block);
  }
}

function pointerTo(code: Code, { variable, path }: Scalar): number {
  if (path.length === 0) return variable;
  return code.access(variable, ...path.map((index) => code.module.constant('int', index)));
}

/** The instruction that changes the width of a scalar, and its type at 32 bits. */
function widening(module: SpirvModule, { op, operands }: Instruction): [number, number] {
  if (op === Op.TypeFloat) return [Op.FConvert, module.numericType('float')];
  return operands[1] === 1 ? [Op.SConvert, module.numericType('int')] : [Op.UConvert, module.numericType('uint')];
}

function loadHalves(code: Code, scalar: Scalar): number {
  return code.value(Op.Bitcast, code.module.numericType('uint', 2), code.load(pointerTo(code, scalar)));
}

export function loadWord(code: Code, scalar: Scalar): number {
  const [convert, wide] = widening(code.module, scalar.type);
  const uint = code.module.numericType('uint');
  if (scalar.half !== undefined) return code.value(Op.CompositeExtract, uint, loadHalves(code, scalar), scalar.half);
  const loaded = code.load(pointerTo(code, scalar));
  const value = bitWidth(scalar.type) === 32 ? loaded : code.value(convert, wide, loaded);
  return wide === uint ? value : code.value(Op.Bitcast, uint, value);
}

export function storeWord(code: Code, scalar: Scalar, word: number): void {
  const { module } = code;
  const { type, half } = scalar;
  let value = word;
  if (type.op === Op.TypeBool) {
    value = code.value(Op.INotEqual, type.id, word, module.constant('uint', 0));
  } else if (half !== undefined) {
    const halves = code.value(Op.CompositeInsert, module.numericType('uint', 2), word, loadHalves(code, scalar), half);
    value = code.value(Op.Bitcast, type.id, halves);
  } else {
    const [convert, wide] = widening(module, type);
    if (wide !== module.numericType('uint')) value = code.value(Op.Bitcast, wide, value);
    if (bitWidth(type) !== 32) value = code.value(convert, type.id, value);
  }
  code.store(pointerTo(code, scalar), value);
}
