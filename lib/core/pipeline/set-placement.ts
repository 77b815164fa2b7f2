// Decides which descriptor set each binding really goes in, and rewrites the shaders to match.
//
// Callers bind by name, so the sets are ours to choose. A set is written anew whenever any of its bindings changes, so
// what changes at different rates is kept apart: buffers from images, and each array from everything else.
import { UnsupportedError } from '../../base/errors.js';
import {
  type Code,
  Decoration,
  finishShader,
  isAccessChain,
  isArray,
  Op,
  replaceInstructions,
  type Shader,
  slotOf,
  SPIRV_1_3,
  SpirvModule,
  StorageClass,
} from '../../shader/index.js';
import { type Slot, slotKey } from './slots.js';

/** In a set that one array has to itself. An open array's set also has a buffer, whose length in words is the array's. */
export const LENGTH_BINDING = 0;
export const ARRAY_BINDING = 1;

export interface PlacedSet {
  readonly index: number;
  readonly slots: readonly Slot[];
  /** Whether it holds one array, and nothing else. */
  readonly isArray: boolean;
}

/** Sets are told apart by the bits of a small integer. */
const MAX_SETS = 24;
const GLSL_UMIN = 38;

export function placeSets(slots: readonly Slot[], maxBoundSets: number): PlacedSet[] {
  const limit = Math.min(maxBoundSets, MAX_SETS);
  const declared = [...new Set(slots.map(({ set }) => set))];
  let groups = declared.map((set) => ({ slots: slots.filter((slot) => slot.set === set), isArray: false }));
  const separate = (leaving: readonly Slot[], alone: boolean): boolean => {
    const staying = groups.map((group) => ({ ...group, slots: group.slots.filter((slot) => !leaving.includes(slot)) }));
    const next = [...staying, { slots: [...leaving], isArray: alone }].filter((group) => group.slots.length > 0);
    if (next.length <= limit) groups = next;
    return next.length <= limit;
  };
  const arrays = slots.filter(({ length }) => length !== undefined);
  // The open arrays first, since they cannot share a set; then the longest.
  for (const array of arrays.toSorted((a, b) => (b.count || Infinity) - (a.count || Infinity) || 0)) {
    if (separate([array], true) || array.count > 0) continue;
    throw new UnsupportedError(
      `${array.path} has no length, so it needs a descriptor set of its own, but the adapter has only ${limit}.`,
      "Use fewer sets, or give the array a length with the shader's `arrayLengths`.",
    );
  }
  for (const group of groups.filter((each) => !each.isArray)) {
    const images = group.slots.filter(({ block }) => !block);
    separate(images, false);
  }
  return groups.map((group, index) => ({ ...group, index }));
}

function addLengthBuffer(module: SpirvModule, set: number): number {
  const { annotations } = module;
  const words = module.addGlobal(Op.TypeRuntimeArray, 0, [module.numericType('uint')]);
  const block = module.addGlobal(Op.TypeStruct, 0, [words]);
  const hasStorageClass = module.version >= SPIRV_1_3;
  const storageClass = hasStorageClass ? StorageClass.StorageBuffer : StorageClass.Uniform;
  const variable = module.addGlobal(Op.Variable, module.pointerType(storageClass, block), [storageClass]);
  annotations.set(words, Decoration.ArrayStride, [4]);
  annotations.set(block, hasStorageClass ? Decoration.Block : Decoration.BufferBlock);
  annotations.set(block, Decoration.Offset, [0], 0);
  annotations.set(block, Decoration.NonWritable, [], 0);
  annotations.set(variable, Decoration.DescriptorSet, [set]);
  annotations.set(variable, Decoration.Binding, [LENGTH_BINDING]);
  return variable;
}

/** Read as unsigned, a negative index is too large as well. */
function clampToLength(code: Code, index: number, lengthBuffer: number): number {
  const { module } = code;
  const uint = module.numericType('uint');
  const length = code.value(Op.ArrayLength, uint, lengthBuffer, 0);
  const last = code.value(Op.ISub, uint, length, module.constant('uint', 1));
  const word = module.typeOf(index).operands[0] === 32 ? index : code.value(Op.UConvert, uint, index);
  const clamped = code.value(Op.ExtInst, uint, module.instructionSet('GLSL.std.450'), GLSL_UMIN, word, last);
  if (module.annotations.has(index, Decoration.NonUniform)) module.annotations.set(clamped, Decoration.NonUniform);
  return clamped;
}

/** The shader's code, with its bindings where `sets` has them, and each index into an open array kept in range. */
export async function codeWithSets(shader: Shader, sets: readonly PlacedSet[]): Promise<Uint32Array> {
  const setByKey = new Map(sets.flatMap((set) => set.slots.map(({ key }) => [key, set])));
  const moves = shader.reflection.bindings.some((binding) => {
    const set = setByKey.get(slotKey(binding));
    return set !== undefined && (set.isArray || set.index !== binding.set);
  });
  if (!moves) return shader.code;
  const module = new SpirvModule(shader.code);
  const lengthBuffers = new Map<number, number>();
  for (const { id } of module.variables().filter((each) => module.annotations.has(each.id, Decoration.Binding))) {
    const set = setByKey.get(slotKey(slotOf(module, id)));
    if (!set) continue;
    module.annotations.set(id, Decoration.DescriptorSet, [set.index]);
    if (set.isArray) module.annotations.set(id, Decoration.Binding, [ARRAY_BINDING]);
    if (set.slots[0].count === 0 && isArray(module.pointeeOf(id)))
      lengthBuffers.set(id, addLengthBuffer(module, set.index));
  }
  if (lengthBuffers.size === 0) return module.write();
  replaceInstructions(module, (instruction, code) => {
    const { operands } = instruction;
    const lengthBuffer = isAccessChain(instruction) && operands.length > 1 ? lengthBuffers.get(operands[0]) : undefined;
    if (lengthBuffer !== undefined) operands[1] = clampToLength(code, operands[1], lengthBuffer);
    return undefined;
  });
  return (await finishShader(shader, module)).code;
}
