import { ImageOperands, Op, operandPatterns } from '../../binding/generated/spirv.js';

/** One SPIR-V instruction. `type` and `id` are 0 where it has none, and are not repeated in `operands`. */
export interface Instruction {
  op: number;
  type: number;
  id: number;
  operands: number[];
}

/** A fault in a module; whoever knows the shader's name turns it into a `ShaderError`. */
export class SpirvFault extends Error {}

/** An instruction with no result. */
export function statement(op: number, ...operands: number[]): Instruction {
  return { op, type: 0, id: 0, operands };
}

export function isArray({ op }: Instruction): boolean {
  return op === Op.TypeArray || op === Op.TypeRuntimeArray;
}

export function isAccessChain({ op }: Instruction): boolean {
  return op === Op.AccessChain || op === Op.InBoundsAccessChain;
}

const namesByValue = new WeakMap<object, Partial<Record<number, string[]>>>();

/** Every name that `value` has in one of the SPIR-V enums, the main one first. */
export function namesOf(table: Readonly<Record<string, number>>, value: number): readonly string[] {
  let names = namesByValue.get(table);
  if (names === undefined) {
    namesByValue.set(table, (names = {}));
    for (const name in table) (names[table[name]] ??= []).push(name);
  }
  return names[value] ?? [];
}

export function encodeString(text: string): number[] {
  const words = new Uint32Array((Buffer.byteLength(text) >> 2) + 1);
  Buffer.from(words.buffer).write(text);
  return [...words];
}

/** The index of the first operand after the string that starts at `start`. */
export function stringEnd(operands: readonly number[], start: number): number {
  let at = start;
  while (at < operands.length && operands[at] >>> 24 !== 0) at++;
  return at + 1;
}

export function decodeString(operands: readonly number[], start: number): string {
  const bytes = Buffer.from(Uint32Array.from(operands.slice(start, stringEnd(operands, start))).buffer);
  return bytes.toString('utf8', 0, bytes.indexOf(0));
}

/**
 * A letter for each operand: result `T`ype, `R`esult, `i`d, `l`iteral, `s`tring, image `o`perand mask, `m`emory
 * operands, or a `p`air of id and literal. `*` repeats the letter before it.
 */
export function patternOf(op: number): string {
  const pattern = operandPatterns[op];
  if (pattern === undefined) throw new SpirvFault(`the SPIR-V holds the unknown opcode ${op}`);
  return pattern;
}

const MEMORY_ALIGNED = 0x2;
const MEMORY_SCOPES = [0x8, 0x10];

/** The indices of the operands that are ids. `caseWords` is the size of each of an `OpSwitch`'s literals. */
export function idPositions({ op, operands }: Instruction, caseWords: number): number[] {
  const positions: number[] = [];
  if (op === Op.Switch) {
    positions.push(0);
    for (let at = 1; at < operands.length; at += caseWords + 1) positions.push(at);
    return positions;
  }
  const pattern = op === Op.SpecConstantOp ? `l${patternOf(operands[0])}` : patternOf(op);
  for (let at = 0, step = 0; at < operands.length && step < pattern.length;) {
    const letter = pattern[step];
    if (pattern[step + 1] !== '*') step++;
    if (letter === 'i' || letter === 'p') {
      positions.push(at);
      at += letter === 'p' ? 2 : 1;
    } else if (letter === 's') {
      at = stringEnd(operands, at);
    } else if (letter === 'm') {
      const mask = operands[at];
      at += mask & MEMORY_ALIGNED ? 2 : 1;
      for (const scope of MEMORY_SCOPES) if (mask & scope) positions.push(at++);
    } else if (letter !== 'T' && letter !== 'R') {
      at++;
    }
  }
  return positions;
}

/** The `ImageOperands` mask of an image instruction, and then the operands that it announces. */
function imageOperands({ op, operands }: Instruction): number[] {
  const at = patternOf(op).indexOf('o');
  return at < 0 ? [] : operands.slice(patternOf(op).startsWith('TR') ? at - 2 : at);
}

/** Whether an opcode gathers one component of four texels. */
export function isGather(op: number): boolean {
  return op === Op.ImageGatherQCOM || namesOf(Op, op)[0].endsWith('Gather');
}

export function hasImageBias(instruction: Instruction): boolean {
  return (imageOperands(instruction)[0] & ImageOperands.Bias) !== 0;
}

/** The id of an image instruction's offset, or of its four. */
export function imageOffsetOf(instruction: Instruction): number | undefined {
  const { Bias, Lod, Grad, ConstOffset, Offset, ConstOffsets } = ImageOperands;
  const [mask = 0, ...ids] = imageOperands(instruction);
  if ((mask & (ConstOffset | Offset | ConstOffsets)) === 0) return undefined;
  return ids[[Bias, Lod, Grad, Grad].filter((bit) => mask & bit).length];
}
