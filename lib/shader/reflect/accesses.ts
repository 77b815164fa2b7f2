// Traces what an entry point does to each global variable. Each function is summarised in terms of its parameters
// and each call fills those in, so a helper that is called with two textures does not mix up their samplers.
import { Op } from '../../binding/generated/spirv.js';
import { calleesOf, callTree } from '../spirv/calls.js';
import { hasImageBias, imageOffsetOf, type Instruction, namesOf } from '../spirv/instruction.js';
import type { SpirvFunction, SpirvModule } from '../spirv/module.js';

/** A part of a variable, as a pointer or a loaded image or sampler refers to it. */
export interface Reference {
  /** A global variable or, inside a summary, a parameter. */
  readonly root: number;
  /** The leading indices; null for one that is not constant. */
  readonly path: readonly (number | null)[];
  /** For an image that `OpSampledImage` paired with one. */
  readonly sampler?: Reference;
}

export interface Access {
  readonly kind: 'read' | 'image-read' | 'write' | 'atomic' | 'sample';
  readonly target: Reference;
  readonly sampling?: { readonly opcode: number; readonly operand: number; readonly offsetOrBias: boolean };
}

interface Summary {
  readonly parameters: readonly number[];
  readonly accesses: readonly Access[];
  readonly returned: readonly Reference[];
}

// Enough for an element of an array of blocks, and then its member.
const PATH_LENGTH = 2;

const REFERENCE_TYPES: readonly number[] = [Op.TypePointer, Op.TypeImage, Op.TypeSampler, Op.TypeSampledImage];
/** The instructions that only read through the pointers that they are given. */
const READERS = /^(Load$|Ptr(Equal|NotEqual|Diff)$|Cooperative(Matrix|Vector)Load|CooperativeVectorMatrixMul)/;

function distinct<T>(items: readonly T[]): readonly T[] {
  return items.length < 2 ? items : [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}

function extend(reference: Reference, path: Reference['path']): Reference {
  return { ...reference, path: [...reference.path, ...path].slice(0, PATH_LENGTH) };
}

class FunctionTracer {
  readonly #values = new Map<number, readonly Reference[]>();
  readonly #accesses: Access[] = [];
  readonly #returned: Reference[] = [];

  constructor(
    private readonly module: SpirvModule,
    private readonly globals: ReadonlySet<number>,
    private readonly summaries: ReadonlyMap<number, Summary>,
  ) {}

  summarise({ parameters, body }: SpirvFunction): Summary {
    for (const { id, type } of parameters) {
      if (this.#isReferenceType(type)) this.#values.set(id, [{ root: id, path: [] }]);
    }
    const phis = body.filter(({ op, type }) => op === Op.Phi && this.#isReferenceType(type));
    const reached = (): number => phis.reduce((sum, { id }) => sum + this.#valueOf(id).length, 0);
    // A loop can carry a pointer backwards, so go round until no phi learns more.
    let before;
    do {
      before = reached();
      for (const instruction of body) {
        const value = this.#step(instruction);
        if (value !== undefined && value.length > 0) this.#values.set(instruction.id, distinct(value));
      }
    } while (reached() > before);
    return {
      parameters: parameters.map(({ id }) => id),
      accesses: distinct(this.#accesses),
      returned: distinct(this.#returned),
    };
  }

  #isReferenceType(id: number): boolean {
    return REFERENCE_TYPES.includes(this.module.innermost(this.module.get(id)).op);
  }

  #valueOf(id: number): readonly Reference[] {
    return this.globals.has(id) ? [{ root: id, path: [] }] : (this.#values.get(id) ?? []);
  }

  #record(kind: Access['kind'], targets: readonly Reference[], sampling?: Access['sampling']): void {
    for (const target of targets) this.#accesses.push({ kind, target, sampling });
  }

  /** Records what an instruction does, and returns what its result refers to. */
  #step(instruction: Instruction): readonly Reference[] | undefined {
    const { op, type, operands } = instruction;
    if (op === Op.FunctionCall) return this.#call(operands[0], operands.slice(1));
    for (const callback of calleesOf(instruction)) this.#call(callback, []);
    if (!operands.some((id) => this.globals.has(id) || this.#values.has(id))) return undefined;
    const first = this.#valueOf(operands[0]);
    const ids = this.module.idPositions(instruction).map((at) => operands[at]);
    switch (op) {
      case Op.AccessChain:
      case Op.InBoundsAccessChain: {
        const path = operands.slice(1).map((index) => this.module.integerValue(index) ?? null);
        return first.map((reference) => extend(reference, path));
      }
      case Op.CompositeExtract:
        return first.map((reference) => extend(reference, operands.slice(1)));
      case Op.ArrayLength:
        this.#record(
          'read',
          first.map((reference) => extend(reference, [operands[1]])),
        );
        return undefined;
      case Op.SampledImage:
        return first.flatMap((image) => this.#valueOf(operands[1]).map((sampler) => ({ ...image, sampler })));
      case Op.ReturnValue:
        this.#returned.push(...first);
        return undefined;
      case Op.PtrAccessChain:
      case Op.ImageTexelPointer:
      case Op.Image:
      case Op.CopyObject:
      case Op.Select:
      case Op.Phi:
        return ids.flatMap((id) => this.#valueOf(id));
      default:
        this.#consume(instruction, ids);
        return op === Op.Load && this.#isReferenceType(type) && this.module.get(type).op !== Op.TypePointer
          ? first
          : undefined;
    }
  }

  #consume(instruction: Instruction, ids: readonly number[]): void {
    const { op, operands } = instruction;
    const [name] = namesOf(Op, op);
    let operand = 0;
    for (const [position, id] of ids.entries()) {
      const targets = this.#valueOf(id);
      if (targets.length === 0) continue;
      const type = this.module.typeOf(id).op;
      if (type === Op.TypeSampledImage && name.startsWith('Image')) {
        this.#record('sample', targets, {
          opcode: op,
          operand: operand++,
          offsetOrBias: hasImageBias(instruction) || imageOffsetOf(instruction) !== undefined,
        });
      } else if (type !== Op.TypePointer) {
        this.#record(op === Op.ImageWrite ? 'write' : op === Op.ImageRead ? 'image-read' : 'read', targets);
      } else if (name.startsWith('Atomic')) {
        this.#record('atomic', targets);
        if (op !== Op.AtomicLoad) this.#record('write', targets);
      } else {
        // Any other use of a pointer may store through it, or let it escape.
        const reads = READERS.test(name) || (op === Op.CopyMemory && position === 1 && id !== operands[0]);
        this.#record(reads ? 'read' : 'write', targets);
      }
    }
  }

  #call(callee: number, args: readonly number[]): readonly Reference[] | undefined {
    const summary = this.summaries.get(callee);
    if (summary === undefined) return undefined;
    const fillIn = ({ root, path, sampler }: Reference): Reference[] => {
      const parameter = summary.parameters.indexOf(root);
      const bases = parameter < 0 ? [{ root, path: [] }] : this.#valueOf(args[parameter]);
      const images = bases.map((base) => extend(base, path));
      return sampler ? images.flatMap((image) => fillIn(sampler).map((each) => ({ ...image, sampler: each }))) : images;
    };
    for (const { kind, target, sampling } of summary.accesses) this.#record(kind, fillIn(target), sampling);
    return summary.returned.flatMap(fillIn);
  }
}

/** Every distinct access that the entry point may make to one of these global variables. */
export function traceAccesses(module: SpirvModule, variables: readonly Instruction[]): readonly Access[] {
  const globals = new Set(variables.map(({ id }) => id));
  const summaries = new Map<number, Summary>();
  for (const each of callTree(module)) {
    summaries.set(each.header.id, new FunctionTracer(module, globals, summaries).summarise(each));
  }
  return summaries.get(module.entryPoint.id)?.accesses ?? [];
}
