// Turns Khronos' SPIR-V grammar into the enums and operand patterns that lib/shader reads.
import { readFileSync } from 'node:fs';
import { SPIRV_CAPABILITIES, SPIRV_INSTRUCTION } from './image-processing3.js';

type Operand = { kind: string; quantifier?: string };
type Instruction = { opname: string; opcode: number; aliases?: string[]; operands?: Operand[] };
type Enumerant = { enumerant: string; value: number | string; aliases?: string[] };
type Grammar = { instructions: Instruction[]; operand_kinds: { kind: string; enumerants?: Enumerant[] }[] };

const ENUMS = /^(BuiltIn|Capability|Decoration|Dim|ExecutionModel?|ImageFormat|ImageOperands|StorageClass)$/;

// lib/shader/spirv/instruction.ts explains the letters.
const LETTERS: Partial<Record<string, string>> = {
  IdResultType: 'T',
  IdResult: 'R',
  LiteralString: 's',
  ImageOperands: 'oi*',
  MemoryAccess: 'm',
  PairIdRefIdRef: 'i',
  PairIdRefLiteralInteger: 'p',
};

function patternOf({ opname, operands = [] }: Instruction): string {
  if (['OpDecorateId', 'OpExecutionModeId'].includes(opname)) return 'ili*';
  const letterOf = (kind: string): string => LETTERS[kind] ?? (kind.startsWith('Id') ? 'i' : 'l');
  return operands.map(({ kind, quantifier }) => letterOf(kind) + (quantifier === '*' ? '*' : '')).join('');
}

export function emitSpirv(grammarPath: string): string {
  const grammar = JSON.parse(readFileSync(grammarPath, 'utf8')) as Grammar;
  const enums: Record<string, Record<string, number>> = { Op: {}, Capability: { ...SPIRV_CAPABILITIES } };
  const patterns: Record<number, string> = {};
  for (const instruction of [SPIRV_INSTRUCTION as Instruction, ...grammar.instructions]) {
    const { opname, opcode, aliases = [] } = instruction;
    for (const name of [opname, ...aliases]) enums.Op[name.slice('Op'.length)] = opcode;
    patterns[opcode] = patternOf(instruction);
  }
  for (const { kind, enumerants = [] } of grammar.operand_kinds.filter(({ kind }) => ENUMS.test(kind))) {
    enums[kind] ??= {};
    for (const { enumerant, value, aliases = [] } of enumerants) {
      for (const name of [enumerant, ...aliases]) enums[kind][name] = Number(value);
    }
  }
  const lines = Object.entries(enums).map(
    ([name, values]) => `export const ${name} = ${JSON.stringify(values)} as const;`,
  );
  return `${lines.join('\n')}
export const operandPatterns: Readonly<Partial<Record<number, string>>> = ${JSON.stringify(patterns)};\n`;
}
