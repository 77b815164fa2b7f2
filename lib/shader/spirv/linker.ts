import { Decoration, Op } from '../../binding/generated/spirv.js';
import { raiseVersion } from './edit.js';
import { decodeString, type Instruction, SpirvFault, statement } from './instruction.js';
import { SpirvModule } from './module.js';

/**
 * Copies functions and variables from `loadRoutines` into a module, each when it is first asked for or needed.
 * A built-in variable that the module already has is shared. Execution modes are not copied.
 */
export class Linker {
  readonly #library: SpirvModule;
  readonly #named = new Map<string, number>();
  readonly #copies = new Map<number, number>();

  /** `replacements` gives the module's own functions or variables to use in place of the library's, by name. */
  constructor(
    private readonly module: SpirvModule,
    routines: Uint32Array,
    replacements: Readonly<Record<string, number>> = {},
  ) {
    const library = (this.#library = new SpirvModule(routines));
    const { annotations } = library;
    for (const { header } of library.functions) this.#named.set(annotations.name(header.id).split('(')[0], header.id);
    for (const { id } of library.variables()) {
      this.#named.set(annotations.name(id) || annotations.name(library.pointeeOf(id).id), id);
    }
    for (const [name, id] of Object.entries(replacements)) this.#copies.set(this.#find(name), id);
    raiseVersion(module, library.version);
    for (const capability of library.capabilities) module.capabilities.add(capability);
    for (const extension of library.extensions) module.extensions.add(extension);
  }

  /** The module's id for a function or a global variable. A block with no instance name goes by its block name. */
  get(name: string): number {
    return this.#copy(this.#find(name));
  }

  #find(name: string): number {
    const id = this.#named.get(name);
    if (id === undefined) throw new SpirvFault(`the routines have no function or variable named '${name}'`);
    return id;
  }

  #copy(id: number): number {
    let copy = this.#copies.get(id);
    if (copy === undefined) this.#copies.set(id, (copy = this.#copyGlobal(this.#library.get(id))));
    return copy;
  }

  #copyGlobal(original: Instruction): number {
    const { module } = this;
    if (original.op === Op.ExtInstImport) return module.instructionSet(decodeString(original.operands, 0));
    if (original.op === Op.Function) return this.#copyFunction(original.id);
    const { op, type, operands } = this.#translate(original);
    const { annotations } = this.#library;
    // A constant is decorated only to give the workgroup's size, which is the module's to say.
    const distinct = op === Op.Variable || (type === 0 && annotations.isDecorated(original.id));
    if (!distinct) return module.share(op, type, operands);
    const builtIn = annotations.get(original.id, Decoration.BuiltIn)?.[0];
    const isSame = (other: Instruction): boolean =>
      other.type === type && module.annotations.get(other.id, Decoration.BuiltIn)?.[0] === builtIn;
    const existing = builtIn === undefined ? undefined : module.variables().find(isSame);
    return existing?.id ?? this.#annotate(original.id, module.addGlobal(op, type, operands));
  }

  #copyFunction(id: number): number {
    const { module } = this;
    const { header, parameters, body } = this.#library.functions.find((each) => each.header.id === id)!;
    for (const local of [header, ...parameters, ...body]) {
      if (local.id !== 0) this.#copies.set(local.id, this.#annotate(local.id, module.newId()));
    }
    const copy = (local: Instruction): Instruction =>
      module.define({ ...this.#translate(local), id: local.id && this.#copy(local.id) });
    module.functions.push({ header: copy(header), parameters: parameters.map(copy), body: body.map(copy) });
    return this.#copy(id);
  }

  #translate(original: Instruction): Omit<Instruction, 'id'> {
    const type = original.type && this.#copy(original.type);
    const operands = [...original.operands];
    for (const at of this.#library.idPositions(original)) operands[at] = this.#copy(operands[at]);
    return { op: original.op, type, operands };
  }

  #annotate(original: number, copy: number): number {
    for (const { op, operands } of this.#library.annotations.of(original)) {
      this.module.annotations.add(statement(op, copy, ...operands.slice(1)));
    }
    return copy;
  }
}
