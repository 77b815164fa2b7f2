// A SPIR-V module as data that a pass edits in place. It keeps the sections in order, shares types and constants,
// and drops the names and decorations of whatever is removed.
import { Op } from '../../binding/generated/spirv.js';
import type { NumericKind } from '../types.js';
import { ANNOTATIONS, Annotations } from './annotations.js';
import { decode, encode } from './binary.js';
import {
  decodeString,
  encodeString,
  idPositions,
  type Instruction,
  isArray,
  SpirvFault,
  statement,
  stringEnd,
} from './instruction.js';

export interface SpirvFunction {
  /** The `OpFunction`: its `id` is the function's, and its `type` the return type. */
  readonly header: Instruction;
  readonly parameters: Instruction[];
  /** From the first `OpLabel` on, without `OpFunctionEnd`. */
  body: Instruction[];
}

interface EntryPoint {
  readonly model: number;
  /** The function's id. */
  id: number;
  readonly name: string;
  interface: Set<number>;
}

const SOURCE_TEXT: readonly number[] = [Op.String, Op.Source, Op.SourceContinued, Op.SourceExtension];

export class SpirvModule {
  version: number;
  /** The header's word for the compiler. Edits keep it, since reflection depends on it. */
  readonly generator: number;
  readonly capabilities = new Set<number>();
  readonly extensions = new Set<string>();
  entryPoints: EntryPoint[] = [];
  executionModes: Instruction[] = [];
  readonly annotations = new Annotations();
  /** Types, constants and global variables, each after what it refers to. */
  globals: Instruction[] = [];
  functions: SpirvFunction[] = [];

  readonly #imports: Instruction[] = [];
  readonly #memoryModel: Instruction[] = [];
  readonly #sourceText: Instruction[] = [];
  readonly #definitions = new Map<number, Instruction>();
  #shared: Map<string, number> | undefined;
  #bound: number;

  constructor(code: Uint32Array) {
    const { version, generator, bound, instructions } = decode(code);
    this.version = version;
    this.generator = generator;
    this.#bound = bound;
    let open: SpirvFunction | undefined;
    for (const instruction of instructions) {
      const { op } = this.define(instruction);
      if (op === Op.Function) this.functions.push((open = { header: instruction, parameters: [], body: [] }));
      else if (open === undefined) this.#addOutsideFunctions(instruction);
      else if (op === Op.FunctionEnd) open = undefined;
      else if (op === Op.FunctionParameter) open.parameters.push(instruction);
      else open.body.push(instruction);
    }
    if (open) throw new SpirvFault('the SPIR-V is cut short inside a function');
  }

  #addOutsideFunctions(instruction: Instruction): void {
    const { op, operands } = instruction;
    if (op === Op.Capability) this.capabilities.add(operands[0]);
    else if (op === Op.Extension) this.extensions.add(decodeString(operands, 0));
    else if (op === Op.ExtInstImport) this.#imports.push(instruction);
    else if (op === Op.MemoryModel) this.#memoryModel.push(instruction);
    else if (op === Op.ExecutionMode || op === Op.ExecutionModeId) this.executionModes.push(instruction);
    else if (SOURCE_TEXT.includes(op)) this.#sourceText.push(instruction);
    else if (ANNOTATIONS.includes(op)) this.annotations.add(instruction);
    else if (op === Op.EntryPoint) {
      const [model, id] = operands;
      const used = new Set(operands.slice(stringEnd(operands, 2)));
      this.entryPoints.push({ model, id, name: decodeString(operands, 2), interface: used });
    } else if (op !== Op.ModuleProcessed) this.globals.push(instruction);
  }

  /** The module as words. */
  write(): Uint32Array {
    const definitions = [
      ...this.globals,
      ...this.functions.flatMap(({ header, parameters, body }) => [
        header,
        ...parameters,
        ...body,
        statement(Op.FunctionEnd),
      ]),
    ];
    const defined = new Set(definitions.map(({ id }) => id));
    const instructions = [
      [...this.capabilities].map((capability) => statement(Op.Capability, capability)),
      [...this.extensions].map((name) => statement(Op.Extension, ...encodeString(name))),
      this.#imports,
      this.#memoryModel,
      this.entryPoints.map(({ model, id, name, interface: used }) =>
        statement(Op.EntryPoint, model, id, ...encodeString(name), ...[...used].filter((each) => defined.has(each))),
      ),
      this.executionModes,
      this.#sourceText,
      ...this.annotations.sections((id) => defined.has(id)),
      definitions,
    ].flat();
    return encode({ version: this.version, generator: this.generator, bound: this.#bound, instructions });
  }

  /** The entry point of a `Shader`'s module, which has exactly one. */
  get entryPoint(): EntryPoint {
    return this.entryPoints[0];
  }

  /** The `SourceLanguage` that `OpSource` gives; undefined where that has been stripped. */
  get sourceLanguage(): number | undefined {
    return this.#sourceText.find(({ op }) => op === Op.Source)?.operands[0];
  }

  /** The instruction whose result is `id`. */
  get(id: number): Instruction {
    const instruction = this.#definitions.get(id);
    if (instruction === undefined) throw new SpirvFault(`the SPIR-V is corrupt: id ${id} is never defined`);
    return instruction;
  }

  /** The type of a value. */
  typeOf(id: number): Instruction {
    return this.get(this.get(id).type);
  }

  /** The type that a variable, or any other pointer, points to. */
  pointeeOf(id: number): Instruction {
    return this.get(this.typeOf(id).operands[1]);
  }

  /** The element type of an array, at any depth; any other type is returned as it is. */
  innermost(type: Instruction): Instruction {
    let inner = type;
    while (isArray(inner)) inner = this.get(inner.operands[0]);
    return inner;
  }

  /** The value of an integer constant of up to 32 bits, read as unsigned; undefined for anything else. */
  integerValue(id: number): number | undefined {
    const { op, operands } = this.get(id);
    if (op === Op.ConstantNull) return 0;
    return op === Op.Constant && !operands[1] ? operands[0] : undefined;
  }

  /** The global variables, or those of one storage class. */
  variables(storageClass?: number): Instruction[] {
    return this.globals.filter(
      ({ op, operands }) => op === Op.Variable && (storageClass === undefined || operands[0] === storageClass),
    );
  }

  /** The indices of an instruction's operands that are ids. */
  idPositions(instruction: Instruction): number[] {
    const wide = instruction.op === Op.Switch && this.typeOf(instruction.operands[0]).operands[0] === 64;
    return idPositions(instruction, wide ? 2 : 1);
  }

  newId(): number {
    return this.#bound++;
  }

  /** Makes an instruction known to `get`; the caller places it. */
  define(instruction: Instruction): Instruction {
    if (instruction.id !== 0) this.#definitions.set(instruction.id, instruction);
    return instruction;
  }

  /** Adds a global that is shared with nothing: a struct or an array that will be decorated, for one. */
  addGlobal(op: number, type: number, operands: readonly number[]): number {
    const id = this.newId();
    this.globals.push(this.define({ op, type, id, operands: [...operands] }));
    return id;
  }

  /** Finds an equal global that has no decoration, or adds one. */
  share(op: number, type: number, operands: readonly number[]): number {
    const keyOf = (parts: Omit<Instruction, 'id'>): string => `${parts.op} ${parts.type} ${parts.operands.join()}`;
    this.#shared ??= new Map(
      this.globals.filter(({ id }) => !this.annotations.isDecorated(id)).map((global) => [keyOf(global), global.id]),
    );
    const key = keyOf({ op, type, operands: [...operands] });
    const id = this.#shared.get(key) ?? this.addGlobal(op, type, operands);
    this.#shared.set(key, id);
    return id;
  }

  /** Finds or adds a type, such as `type(Op.TypeVoid)` or `type(Op.TypeArray, element, length)`. */
  type(op: number, ...operands: number[]): number {
    return this.share(op, 0, operands);
  }

  /** A 32-bit scalar or a boolean, or a vector of them. */
  numericType(kind: NumericKind | 'bool', components = 1): number {
    if (components > 1) return this.type(Op.TypeVector, this.numericType(kind), components);
    if (kind === 'bool') return this.type(Op.TypeBool);
    return kind === 'float' ? this.type(Op.TypeFloat, 32) : this.type(Op.TypeInt, 32, kind === 'int' ? 1 : 0);
  }

  pointerType(storageClass: number, pointee: number): number {
    return this.type(Op.TypePointer, storageClass, pointee);
  }

  /** A 32-bit or boolean constant; several values make a vector. */
  constant(kind: NumericKind | 'bool', ...values: number[]): number {
    const type = this.numericType(kind, values.length);
    if (values.length > 1) {
      const components = values.map((value) => this.constant(kind, value));
      return this.share(Op.ConstantComposite, type, components);
    }
    if (kind === 'bool') return this.share(values[0] ? Op.ConstantTrue : Op.ConstantFalse, type, []);
    const [word] = kind === 'float' ? new Uint32Array(Float32Array.from(values).buffer) : Uint32Array.from(values);
    return this.share(Op.Constant, type, [word]);
  }

  /** Whether it has an extended instruction set. */
  imports(name: string): boolean {
    return this.#imports.some(({ operands }) => decodeString(operands, 0) === name);
  }

  /** The id of an extended instruction set, such as `GLSL.std.450`. */
  instructionSet(name: string): number {
    const found = this.#imports.find(({ operands }) => decodeString(operands, 0) === name);
    if (found) return found.id;
    const id = this.newId();
    this.#imports.push(this.define({ op: Op.ExtInstImport, type: 0, id, operands: encodeString(name) }));
    return id;
  }
}
