// Between bytes, words and instructions. This is the only reader of SPIR-V that has not been validated yet.
import { UnsupportedError } from '../../base/errors.js';
import { Op, operandPatterns } from '../../binding/generated/spirv.js';
import { decodeString, type Instruction, SpirvFault } from './instruction.js';

export const SPIRV_1_3 = 0x1_0300;
/** From this version on, an entry point lists every global variable that it uses, and `BufferBlock` is gone. */
export const SPIRV_1_4 = 0x1_0400;
export const SPIRV_1_5 = 0x1_0500;
export const SPIRV_1_6 = 0x1_0600;

const MAGIC = 0x0723_0203;
export const HEADER_WORDS = 5;
const MAX_INSTRUCTION_WORDS = 0xffff;

export interface Binary {
  /** As the header has it: 1.4 is 0x10400. */
  readonly version: number;
  /** The compiler that wrote it: its registered id in the high 16 bits, and its version in the low. */
  readonly generator: number;
  /** Above every id. */
  readonly bound: number;
  readonly instructions: readonly Instruction[];
}

/** Whether the bytes start as SPIR-V does, in either byte order. */
export function isSpirv(bytes: Buffer): boolean {
  return bytes.length >= 4 && (bytes.readUInt32LE() === MAGIC || bytes.readUInt32BE() === MAGIC);
}

/** An aligned copy in this machine's byte order. */
export function wordsOf(bytes: Buffer): Uint32Array {
  if (!isSpirv(bytes)) {
    throw new SpirvFault("the data does not start with SPIR-V's magic number; give GLSL as a string or a file: URL");
  }
  if (bytes.length % 4 !== 0 || bytes.length <= HEADER_WORDS * 4) {
    throw new SpirvFault(`the SPIR-V is cut short at ${bytes.length} bytes`);
  }
  const words = new Uint32Array(bytes.length / 4);
  const copy = Buffer.from(words.buffer);
  copy.set(bytes);
  if (words[0] !== MAGIC) copy.swap32();
  return words;
}

/** For an opcode or a capability that the SPIR-V tools lack. The extensions among `instructions` are the likely cause. */
export function unknownSpirv(what: string, instructions: readonly Instruction[]): Error {
  const extensions = instructions
    .filter(({ op }) => op === Op.Extension)
    .map(({ operands }) => decodeString(operands, 0));
  if (extensions.length === 0) return new SpirvFault(`the SPIR-V is corrupt: it holds the unknown ${what}`);
  return new UnsupportedError(
    `The shader uses ${extensions.join(', ')}, and its ${what} is newer than the SPIR-V tools that scoria was built with.`,
    'Compile the shader without the extension that adds it, or build scoria with a newer Vulkan SDK.',
  );
}

export function decode(words: Uint32Array): Binary {
  const [, version, generator, bound] = words;
  const instructions: Instruction[] = [];
  for (let at = HEADER_WORDS; at < words.length;) {
    const op = words[at] & 0xffff;
    const end = at + (words[at] >>> 16);
    if (end > words.length) throw new SpirvFault(`the SPIR-V is cut short inside the instruction at word ${at}`);
    const pattern = operandPatterns[op];
    if (pattern === undefined) throw unknownSpirv(`opcode ${op}`, instructions);
    let next = at + 1;
    const type = pattern[0] === 'T' ? words[next++] : 0;
    const id = pattern.includes('R') ? words[next++] : 0;
    if (next > end) throw new SpirvFault(`the SPIR-V is corrupt: the instruction at word ${at} is too short`);
    if (id >= bound) throw new SpirvFault(`the SPIR-V is corrupt: id ${id} is past the header's bound of ${bound}`);
    const operands: number[] = [];
    while (next < end) operands.push(words[next++]);
    instructions.push({ op, type, id, operands });
    at = end;
  }
  return { version, generator, bound, instructions };
}

export function encode({ version, generator, bound, instructions }: Binary): Uint32Array {
  const words = [MAGIC, version, generator, bound, 0];
  for (const { op, type, id, operands } of instructions) {
    const start = words.push(0) - 1;
    if (type !== 0) words.push(type);
    if (id !== 0) words.push(id);
    for (const operand of operands) words.push(operand);
    if (words.length - start > MAX_INSTRUCTION_WORDS) throw new SpirvFault('an instruction has too many operands');
    words[start] = ((words.length - start) << 16) | op;
  }
  return Uint32Array.from(words);
}
