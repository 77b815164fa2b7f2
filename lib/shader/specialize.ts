// Narrows a valid module to one entry point and one value for each specialization constant.
import { checkBoolean, checkInteger, checkNumber, childPath, expected, quoteAll } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import { toHalf } from '../base/half.js';
import { Decoration, ExecutionModel, Op } from '../binding/generated/spirv.js';
import { foldConstants, literalWords } from './fold.js';
import { numericType } from './reflect/data-types.js';
import type { ShaderRequest } from './request.js';
import { addFunction } from './spirv/edit.js';
import { type Instruction, namesOf, SpirvFault } from './spirv/instruction.js';
import { SpirvModule } from './spirv/module.js';
import { EXECUTION_MODELS } from './stages.js';
import type { NumericType, Specialization, SpecializationConstant } from './types.js';

const SPECIALIZABLE: readonly number[] = [Op.SpecConstant, Op.SpecConstantTrue, Op.SpecConstantFalse];
const LARGEST_FLOATS: Partial<Record<number, number>> = { 16: 65504, 32: 3.4028234663852886e38 };

function keepEntryPoint(module: SpirvModule, { stage, entryPoint, path }: ShaderRequest): void {
  const candidates = module.entryPoints.filter(({ model }) => model === EXECUTION_MODELS[stage]);
  if (candidates.length === 0) {
    const found = module.entryPoints.map(({ model, name }) => `'${name}' (${namesOf(ExecutionModel, model)[0]})`);
    throw new SpirvFault(`the SPIR-V has no ${stage} entry point, only ${found.join(', ')}`);
  }
  const wanted = entryPoint ?? (candidates.length === 1 ? candidates[0].name : 'main');
  const chosen = candidates.find(({ name }) => name === wanted);
  if (chosen === undefined) {
    throw expected(childPath(path, 'entryPoint'), `one of ${quoteAll(candidates.map(({ name }) => name))}`, entryPoint);
  }
  module.entryPoints = [chosen];
  module.executionModes = module.executionModes.filter(({ operands }) => operands[0] === chosen.id);
}

function literalOf(value: unknown, { kind, bits }: NumericType, path: string): number[] {
  if (kind === 'float') {
    const largest = LARGEST_FLOATS[bits] ?? Infinity;
    const number = checkNumber(value, path, -largest, largest);
    if (bits === 16) return [toHalf(number)];
    return [...new Uint32Array((bits === 64 ? Float64Array : Float32Array).of(number).buffer)];
  }
  const max = Math.min(2 ** (kind === 'int' ? bits - 1 : bits) - 1, Number.MAX_SAFE_INTEGER);
  const integer = checkInteger(value, path, kind === 'int' ? -max - 1 : 0, max);
  return literalWords(BigInt(integer), bits);
}

function settableConstants(module: SpirvModule): Map<Instruction, SpecializationConstant> {
  const settable = new Map<Instruction, SpecializationConstant>();
  for (const global of module.globals.filter(({ op }) => SPECIALIZABLE.includes(op))) {
    const id = module.annotations.get(global.id, Decoration.SpecId)?.[0];
    const kind = global.op === Op.SpecConstant ? numericType(module, module.get(global.type)).kind : 'bool';
    if (id !== undefined) settable.set(global, { name: module.annotations.name(global.id) || String(id), id, kind });
  }
  return settable;
}

/** Lists the constants that a caller can set. It must run before they are folded. */
export function specializationOf(module: SpirvModule): Specialization {
  const isSpecialized = ({ op, operands }: Instruction): boolean =>
    op === Op.TypeArray && module.get(operands[1]).op !== Op.Constant;
  return { constants: [...settableConstants(module).values()], sizesArrays: module.globals.some(isSpecialized) };
}

function setConstants(module: SpirvModule, request: ShaderRequest): void {
  const settable = [...settableConstants(module)];
  const keys = new Map<number, string>();
  for (const [key, value] of Object.entries(request.constants)) {
    const path = childPath(childPath(request.path, 'constants'), key);
    const named = settable.find(([, { name, id }]) => name === key || String(id) === key);
    if (named === undefined) {
      const known = settable.length > 0 ? quoteAll(new Set(settable.map(([, { name }]) => name))) : 'none';
      throw new ValidationError(path, `unknown specialization constant; the shader has ${known}`);
    }
    const [, { id }] = named;
    if (keys.has(id)) throw new ValidationError(path, `this constant is already set as '${keys.get(id)}'`);
    keys.set(id, key);
    for (const [constant] of settable.filter(([, each]) => each.id === id)) {
      if (constant.op !== Op.SpecConstant) {
        constant.op = checkBoolean(value, path) ? Op.SpecConstantTrue : Op.SpecConstantFalse;
      } else {
        constant.operands = literalOf(value, numericType(module, module.get(constant.type)), path);
      }
    }
  }
}

/**
 * A copy to validate, with each OpSpecConstantOp repeated as an ordinary instruction. Older validators
 * check the types only of those, and would let a wrong one reach the driver.
 */
export function withConstantsAsCode(words: Uint32Array): Uint32Array {
  const module = new SpirvModule(words);
  addFunction(module, [], (code) => {
    for (const { op, type, operands } of module.globals) {
      if (op === Op.SpecConstantOp) code.value(operands[0], type, ...operands.slice(1));
    }
  });
  return module.write();
}

/** Returns whether anything changed. */
export function specialize(module: SpirvModule, request: ShaderRequest): boolean {
  const hadOthers = module.entryPoints.length > 1;
  keepEntryPoint(module, request);
  setConstants(module, request);
  return foldConstants(module) || hadOthers;
}
