import { Op } from '../../binding/generated/spirv.js';
import { type Instruction, statement } from './instruction.js';
import type { SpirvModule } from './module.js';

/** Writes a run of instructions for a function's body. Values go in and come out as ids. */
export class Code {
  readonly instructions: Instruction[] = [];

  constructor(readonly module: SpirvModule) {}

  /** Any instruction that has a result. */
  value(op: number, type: number, ...operands: number[]): number {
    const id = this.module.newId();
    this.instructions.push(this.module.define({ op, type, id, operands }));
    return id;
  }

  /** Any instruction that has none. */
  do(op: number, ...operands: number[]): void {
    this.instructions.push(statement(op, ...operands));
  }

  load(pointer: number): number {
    return this.value(Op.Load, this.module.pointeeOf(pointer).id, pointer);
  }

  store(pointer: number, value: number): void {
    this.do(Op.Store, pointer, value);
  }

  /** A pointer into a composite. The indices are ids, which must be constants where they choose a struct's member. */
  access(pointer: number, ...indices: number[]): number {
    const { module } = this;
    const [storageClass, pointee] = module.typeOf(pointer).operands;
    const part = this.#partType(
      pointee,
      indices.map((index) => module.integerValue(index) ?? 0),
    );
    return this.value(Op.AccessChain, module.pointerType(storageClass, part), pointer, ...indices);
  }

  /** GLSL takes an argument by value only where the parameter is declared `const`. */
  call(callee: number, ...args: number[]): number {
    return this.value(Op.FunctionCall, this.module.get(callee).type, callee, ...args);
  }

  /** Starts a block. */
  label(id = this.module.newId()): void {
    this.instructions.push(this.module.define({ op: Op.Label, type: 0, id, operands: [] }));
  }

  #partType(composite: number, indices: readonly number[]): number {
    return indices.reduce((type, index) => {
      const { op, operands } = this.module.get(type);
      return operands[op === Op.TypeStruct ? index : 0];
    }, composite);
  }
}
