// Robust access protects buffers and images only. These passes keep every other array index in range.
import { childPath, expected, quoteAll } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import { BuiltIn, Capability, Decoration, Op, StorageClass } from '../binding/generated/spirv.js';
import { arrayLength } from './reflect/data-types.js';
import { isPerVertex } from './reflect/interface.js';
import { descriptorNames, descriptorVariables, slotOf } from './reflect/resources.js';
import type { ShaderRequest } from './request.js';
import { usedVariables } from './spirv/calls.js';
import type { Code } from './spirv/code.js';
import { replaceInstructions, retypeVariable } from './spirv/edit.js';
import { decodeString, type Instruction, isAccessChain, isArray, SpirvFault } from './spirv/instruction.js';
import type { SpirvModule } from './spirv/module.js';

const GLSL_UMIN = 38;
const GLSL_INTERPOLATE_AT_SAMPLE = 77;
const MAX_SAMPLES = 16;
const BUFFERS: readonly number[] = [StorageClass.Uniform, StorageClass.StorageBuffer];

/**
 * Gives arrays of descriptors the lengths that the caller has named. One that is left open is clamped when its pipeline
 * is made, to the length of what will be bound. Returns whether anything changed.
 */
export function sizeDescriptorArrays(module: SpirvModule, { arrayLengths, path }: ShaderRequest): boolean {
  const option = childPath(path, 'arrayLengths');
  const keysOf = (id: number): string[] => [
    ...descriptorNames(module, id),
    Object.values(slotOf(module, id)).join('.'),
  ];
  const arrays = descriptorVariables(module).filter(({ id }) => isArray(module.pointeeOf(id)));
  for (const key of arrayLengths.keys()) {
    if (arrays.some(({ id }) => keysOf(id).includes(key))) continue;
    const known = quoteAll(arrays.map(({ id }) => keysOf(id)[0])) || 'none';
    throw new ValidationError(childPath(option, key), `unknown array of descriptors; the shader has ${known}`);
  }
  // The image-processing pass gives each array a hidden twin, whose length it must know.
  const takesOpenArrays = ![...module.extensions].some((name) => name.includes('QCOM_image_processing'));
  let changed = false;
  let leavesOpen = false;
  for (const { id, operands } of arrays) {
    const type = module.pointeeOf(id);
    // GLSL itself sizes an open array that only constants index, so a declared length may still grow.
    const declared = arrayLength(module, type);
    const keys = keysOf(id);
    const key = keys.find((each) => arrayLengths.has(each)) ?? keys[0];
    if (declared === 0 && !arrayLengths.has(key) && usedVariables(module).has(id)) {
      leavesOpen = true;
      if (takesOpenArrays) continue;
      const problem = 'a shader that uses image processing needs a length for each array; give it here';
      throw new ValidationError(childPath(option, key), problem);
    }
    const length = arrayLengths.get(key) ?? (declared || 1);
    if (length < declared) throw expected(childPath(option, key), `at least the shader's own ${declared}`, length);
    if (length === declared) continue;
    const sized = module.type(Op.TypeArray, type.operands[0], module.constant('uint', length));
    retypeVariable(module, id, operands[0], sized);
    changed = true;
  }
  return (!leavesOpen && module.capabilities.delete(Capability.RuntimeDescriptorArray)) || changed;
}

/** A tessellation control shader must index its outputs by gl_InvocationID itself, which is always in range. */
function isInvocationId(module: SpirvModule, index: number): boolean {
  const { op, operands } = module.get(index);
  return op === Op.Load && module.annotations.get(operands[0], Decoration.BuiltIn)?.[0] === BuiltIn.InvocationId;
}

/** Keeps an index below `length`. The comparison is unsigned, so a negative index also becomes the last. */
export function clampIndex(code: Code, index: number, length: number): number {
  const { module } = code;
  const known = module.integerValue(index);
  if (known !== undefined) return known < length ? index : module.constant('uint', length - 1);
  const { id: type, operands } = module.typeOf(index);
  const [bits, signed] = operands;
  const largest = Math.min(length - 1, 2 ** (bits - signed) - 1);
  const last = module.share(Op.Constant, type, bits === 64 ? [largest, 0] : [largest]);
  const clamped = code.value(Op.ExtInst, type, module.instructionSet('GLSL.std.450'), GLSL_UMIN, index, last);
  if (module.annotations.has(index, Decoration.NonUniform)) module.annotations.set(clamped, Decoration.NonUniform);
  return clamped;
}

/** Only the driver knows how many of a cooperative matrix's elements an invocation holds. */
function clampToMatrix(code: Code, index: number, matrix: number): number {
  const { module } = code;
  const uint = module.numericType('uint');
  const length = code.value(Op.CooperativeMatrixLengthKHR, uint, matrix);
  const last = code.value(Op.ISub, uint, length, module.constant('uint', 1));
  const word = module.typeOf(index).operands[0] === 32 ? index : code.value(Op.UConvert, uint, index);
  return code.value(Op.ExtInst, uint, module.instructionSet('GLSL.std.450'), GLSL_UMIN, word, last);
}

function clampChain(code: Code, { operands }: Instruction): boolean {
  const { module } = code;
  const [storageClass] = module.typeOf(operands[0]).operands;
  const isBlock = (id: number): boolean =>
    module.annotations.has(id, Decoration.Block) || module.annotations.has(id, Decoration.BufferBlock);
  let type = module.pointeeOf(operands[0]);
  let changed = false;
  for (let at = 1; at < operands.length; at++) {
    const index = operands[at];
    // Inside a buffer, robust access takes over.
    if (BUFFERS.includes(storageClass) && !(isArray(type) && isBlock(type.operands[0]))) break;
    if (type.op === Op.TypeStruct) {
      type = module.get(type.operands[module.integerValue(index) ?? 0]);
      continue;
    }
    const counted = type.op === Op.TypeVector || type.op === Op.TypeMatrix;
    const length = counted ? type.operands[1] : arrayLength(module, type);
    const ownVertex = storageClass === StorageClass.Output && at === 1 && isInvocationId(module, index);
    if (length > 0 && !(ownVertex && isPerVertex(module, module.get(operands[0])))) {
      operands[at] = clampIndex(code, index, length);
    }
    if (type.op === Op.TypeCooperativeMatrixKHR) operands[at] = clampToMatrix(code, index, type.id);
    changed ||= operands[at] !== index;
    type = module.get(type.operands[0]);
  }
  return changed;
}

/** Clamps `interpolateAtSample`'s index, which lavapipe looks up in a table with no check. */
function clampSample(code: Code, { op, operands }: Instruction): boolean {
  if (op !== Op.ExtInst || operands[1] !== GLSL_INTERPOLATE_AT_SAMPLE) return false;
  if (decodeString(code.module.get(operands[0]).operands, 0) !== 'GLSL.std.450') return false;
  const sample = operands[3];
  operands[3] = clampIndex(code, sample, MAX_SAMPLES);
  return operands[3] !== sample;
}

/** Returns whether anything changed. */
export function clampIndices(module: SpirvModule): boolean {
  let changed = false;
  replaceInstructions(module, (instruction, code) => {
    if (instruction.op === Op.PtrAccessChain && module.get(instruction.type).operands[0] === StorageClass.Workgroup) {
      throw new SpirvFault(
        'pointer arithmetic in shared memory cannot be kept in range; allow it with uncheckedIndices',
      );
    }
    if (isAccessChain(instruction) ? clampChain(code, instruction) : clampSample(code, instruction)) changed = true;
    return undefined;
  });
  return changed;
}
