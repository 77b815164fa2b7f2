// Turns specialization constants into plain ones. spirv-opt's pass for this misorders vector results and crashes on
// some inputs. Sizes are scalars, so only those are rewritten here; a driver computes whatever is left.
import { Decoration, Op } from '../binding/generated/spirv.js';
import type { Instruction } from './spirv/instruction.js';
import type { SpirvModule } from './spirv/module.js';

/** A scalar's bits, with 1 for true, or a composite's parts. Undefined where it is not known. */
type Value = bigint | undefined | readonly Value[];

/** Gets its operands as unsigned, and a function that reads one as signed. */
type Arithmetic = (a: bigint, b: bigint, signed: (bits: bigint) => bigint) => bigint | boolean;

/** The plain opcode for each kind of specialization constant. */
const FROZEN: Partial<Record<number, number>> = {
  [Op.SpecConstant]: Op.Constant,
  [Op.SpecConstantTrue]: Op.ConstantTrue,
  [Op.SpecConstantFalse]: Op.ConstantFalse,
};
const SPECIAL: readonly number[] = [Op.SpecConstantOp, Op.SpecConstantComposite];

// Division by zero and too long a shift are undefined, so any answer serves.
const ARITHMETIC: Partial<Record<number, Arithmetic>> = {
  [Op.UConvert]: (a) => a,
  [Op.SConvert]: (a, _, signed) => signed(a),
  [Op.SNegate]: (a) => -a,
  [Op.Not]: (a) => ~a,
  [Op.IAdd]: (a, b) => a + b,
  [Op.ISub]: (a, b) => a - b,
  [Op.IMul]: (a, b) => a * b,
  [Op.UDiv]: (a, b) => b && a / b,
  [Op.SDiv]: (a, b, signed) => b && signed(a) / signed(b),
  [Op.UMod]: (a, b) => b && a % b,
  [Op.SRem]: (a, b, signed) => b && signed(a) % signed(b),
  [Op.SMod]: (a, b, signed) => b && ((signed(a) % signed(b)) + signed(b)) % signed(b),
  [Op.ShiftLeftLogical]: (a, b) => a << (b & 63n),
  [Op.ShiftRightLogical]: (a, b) => a >> (b & 63n),
  [Op.ShiftRightArithmetic]: (a, b, signed) => signed(a) >> (b & 63n),
  [Op.BitwiseAnd]: (a, b) => a & b,
  [Op.BitwiseOr]: (a, b) => a | b,
  [Op.BitwiseXor]: (a, b) => a ^ b,
  [Op.LogicalNot]: (a) => !a,
  [Op.LogicalAnd]: (a, b) => a & b,
  [Op.LogicalOr]: (a, b) => a | b,
  [Op.LogicalEqual]: (a, b) => a === b,
  [Op.LogicalNotEqual]: (a, b) => a !== b,
  [Op.IEqual]: (a, b) => a === b,
  [Op.INotEqual]: (a, b) => a !== b,
  [Op.ULessThan]: (a, b) => a < b,
  [Op.ULessThanEqual]: (a, b) => a <= b,
  [Op.UGreaterThan]: (a, b) => a > b,
  [Op.UGreaterThanEqual]: (a, b) => a >= b,
  [Op.SLessThan]: (a, b, signed) => signed(a) < signed(b),
  [Op.SLessThanEqual]: (a, b, signed) => signed(a) <= signed(b),
  [Op.SGreaterThan]: (a, b, signed) => signed(a) > signed(b),
  [Op.SGreaterThanEqual]: (a, b, signed) => signed(a) >= signed(b),
};

function partsOf(value: Value): readonly Value[] {
  return typeof value === 'object' ? value : [];
}

/** Applies `each` to scalars, or to the components of vectors. */
function across(a: Value, each: (part: (value: Value) => Value) => Value): Value {
  return typeof a === 'object' ? a.map((_, at) => each((value) => partsOf(value)[at])) : each((value) => value);
}

function inserted(part: Value, whole: Value, [index, ...rest]: readonly number[]): Value {
  return partsOf(whole).map((old, at) => (at !== index ? old : rest.length > 0 ? inserted(part, old, rest) : part));
}

function bitsOf(module: SpirvModule, type: number): number {
  const { op, operands } = module.get(type);
  if (op === Op.TypeVector) return bitsOf(module, operands[0]);
  return op === Op.TypeInt || op === Op.TypeFloat ? operands[0] : 1;
}

function compute(
  module: SpirvModule,
  { type, operands: [op, ...args] }: Instruction,
  values: Map<number, Value>,
): Value {
  const [a, b, c] = args.map((id) => values.get(id));
  if (op === Op.CompositeExtract) return args.slice(1).reduce((whole, at) => partsOf(whole)[at], a);
  if (op === Op.CompositeInsert) return inserted(a, b, args.slice(2));
  if (op === Op.VectorShuffle) return a && b && args.slice(2).map((at) => [...partsOf(a), ...partsOf(b)][at]);
  if (op === Op.Select) return across(a, (part) => (part(a) === undefined ? undefined : part(part(a) ? b : c)));
  const arithmetic = ARITHMETIC[op];
  if (arithmetic === undefined) return undefined;
  const signed = (bits: bigint): bigint => BigInt.asIntN(bitsOf(module, module.get(args[0]).type), bits);
  return across(a, (part) => {
    const [left, right] = [part(a), args.length > 1 ? part(b) : 0n];
    if (typeof left !== 'bigint' || typeof right !== 'bigint') return undefined;
    return BigInt.asUintN(bitsOf(module, type), BigInt(arithmetic(left, right, signed)));
  });
}

function valueOf(module: SpirvModule, constant: Instruction, values: Map<number, Value>): Value {
  const { op, type, operands } = constant;
  if (op === Op.SpecConstantOp) return compute(module, constant, values);
  if (op === Op.ConstantComposite || op === Op.SpecConstantComposite) return operands.map((id) => values.get(id));
  if (op === Op.ConstantTrue || op === Op.ConstantFalse) return BigInt(op === Op.ConstantTrue);
  if (op !== Op.Constant) return op === Op.ConstantNull && module.get(type).op === Op.TypeInt ? 0n : undefined;
  return BigInt.asUintN(bitsOf(module, type), BigInt(operands[0]) + (BigInt(operands[1] ?? 0) << 32n));
}

/** The words of an `OpConstant`. A narrow signed integer has its sign extended. */
export function literalWords(value: bigint, bits: number): number[] {
  return [...new Uint32Array(BigInt64Array.of(value).buffer, 0, bits === 64 ? 2 : 1)];
}

/** Makes a computed constant into a plain one with this value. */
function settle(module: SpirvModule, constant: Instruction, value: bigint): void {
  const { op, operands } = module.get(constant.type);
  if (op === Op.TypeBool) Object.assign(constant, { op: value ? Op.ConstantTrue : Op.ConstantFalse, operands: [] });
  if (op !== Op.TypeInt) return;
  const [bits, signed] = operands;
  Object.assign(constant, {
    op: Op.Constant,
    operands: literalWords(signed ? BigInt.asIntN(bits, value) : value, bits),
  });
}

/** Fixes each specialization constant at its present value. Returns whether there were any. */
export function foldConstants(module: SpirvModule): boolean {
  if (!module.globals.some(({ op }) => op in FROZEN || SPECIAL.includes(op))) return false;
  module.annotations.deleteEverywhere([Decoration.SpecId]);
  const values = new Map<number, Value>();
  for (const global of module.globals) {
    global.op = FROZEN[global.op] ?? global.op;
    const value = valueOf(module, global, values);
    values.set(global.id, value);
    if (global.op === Op.SpecConstantOp && typeof value === 'bigint') settle(module, global, value);
    if (global.op === Op.SpecConstantComposite && !global.operands.some((id) => SPECIAL.includes(module.get(id).op))) {
      global.op = Op.ConstantComposite;
    }
  }
  return true;
}
