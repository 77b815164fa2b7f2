import { Op } from '../../binding/generated/spirv.js';
import { decodeString, encodeString, type Instruction, statement } from './instruction.js';

const NAMES: readonly number[] = [Op.Name, Op.MemberName];
const OF_MEMBERS: readonly number[] = [Op.MemberName, Op.MemberDecorate, Op.MemberDecorateString];

/** The opcodes that `Annotations` holds. */
export const ANNOTATIONS: readonly number[] = [Op.Name, Op.Decorate, Op.DecorateId, Op.DecorateString, ...OF_MEMBERS];

/** Where the instruction's own operands start, if it concerns `member`, or with none the id as a whole. */
function payloadStart({ op, operands }: Instruction, member: number | undefined): number | undefined {
  if (!OF_MEMBERS.includes(op)) return member === undefined ? 1 : undefined;
  return operands[1] === member ? 2 : undefined;
}

function isDecoration(instruction: Instruction, decoration: number, member: number | undefined): boolean {
  const start = payloadStart(instruction, member);
  return start !== undefined && !NAMES.includes(instruction.op) && instruction.operands[start] === decoration;
}

/** A module's names and decorations. Each method takes a `member` index last, for a member of a struct. */
export class Annotations {
  readonly #byTarget = new Map<number, Instruction[]>();

  of(id: number): readonly Instruction[] {
    return this.#byTarget.get(id) ?? [];
  }

  add(instruction: Instruction): void {
    const [target] = instruction.operands;
    const list = this.#byTarget.get(target);
    if (list) list.push(instruction);
    else this.#byTarget.set(target, [instruction]);
  }

  /** The decoration's operands, or undefined where it is absent. */
  get(id: number, decoration: number, member?: number): number[] | undefined {
    return this.of(id)
      .find((instruction) => isDecoration(instruction, decoration, member))
      ?.operands.slice(member === undefined ? 2 : 3);
  }

  has(id: number, decoration: number, member?: number): boolean {
    return this.get(id, decoration, member) !== undefined;
  }

  /** Adds a decoration, or replaces its operands. */
  set(id: number, decoration: number, operands: readonly number[] = [], member?: number): void {
    this.delete(id, decoration, member);
    this.add(
      member === undefined
        ? statement(Op.Decorate, id, decoration, ...operands)
        : statement(Op.MemberDecorate, id, member, decoration, ...operands),
    );
  }

  delete(id: number, decoration: number, member?: number): void {
    this.#keep(id, (instruction) => !isDecoration(instruction, decoration, member));
  }

  deleteEverywhere(decorations: readonly number[]): void {
    for (const id of this.#byTarget.keys()) for (const decoration of decorations) this.delete(id, decoration);
  }

  /** Removes every decoration of an id, and keeps its names. */
  undecorate(id: number): void {
    this.#keep(id, ({ op }) => NAMES.includes(op));
  }

  isDecorated(id: number): boolean {
    return this.of(id).some(({ op }) => !NAMES.includes(op));
  }

  /** Empty where there is none. */
  name(id: number, member?: number): string {
    for (const instruction of this.of(id)) {
      const start = payloadStart(instruction, member);
      if (start !== undefined && NAMES.includes(instruction.op)) return decodeString(instruction.operands, start);
    }
    return '';
  }

  rename(id: number, name: string): void {
    this.#keep(id, ({ op }) => op !== Op.Name);
    this.add(statement(Op.Name, id, ...encodeString(name)));
  }

  /** The names and the decorations of the ids that `exists` accepts. */
  sections(exists: (id: number) => boolean): [Instruction[], Instruction[]] {
    const all = [...this.#byTarget].flatMap(([id, list]) => (exists(id) ? list : []));
    return [all.filter(({ op }) => NAMES.includes(op)), all.filter(({ op }) => !NAMES.includes(op))];
  }

  #keep(id: number, test: (instruction: Instruction) => boolean): void {
    this.#byTarget.set(id, this.of(id).filter(test));
  }
}
