// Every pixel of a coarse fragment runs the shader, but only one elected lane makes its stores and atomics.
import {
  addFunction,
  type Code,
  type Instruction,
  isAccessChain,
  Op,
  optimize,
  replaceInstructions,
  type Shader,
  type SpirvFunction,
  SpirvModule,
  statement,
} from '../../shader/index.js';
import { REMOVE_DEAD_CODE } from '../rewrite/dead-code.js';
import { isQuadOperation, isStore } from '../rewrite/fragment-shader.js';
import type { Wrapper } from '../rewrite/wrapper.js';

/**
 * Moves each store into a function that only the elected lane runs; with `prints`, each `debugPrintfEXT` too. Those
 * functions take pointers, so the module is valid only once they are inlined.
 */
export function guardStores(wrapper: Wrapper, functions: readonly SpirvFunction[], prints: boolean): void {
  const { module } = wrapper;
  const printSet = prints ? module.instructionSet('NonSemantic.DebugPrintf') : undefined;
  const replace = (store: Instruction, code: Code): number | null | undefined => {
    const isPrint = store.op === Op.ExtInst && store.operands[0] === printSet;
    if (!isPrint && !isStore(module, store)) return undefined;
    const hasResult = !isPrint && store.id !== 0;
    // A print's instruction set and format string are not values, so they cannot be parameters.
    const positions = module.idPositions(store).filter((at) => module.get(store.operands[at]).type !== 0);
    const args = positions.map((at) => store.operands[at]);
    const types = args.map((id) => module.get(id).type);
    // if (mayStore()) return store(…); return 0;
    const guarded = addFunction(module, types, (body, ...parameters) => {
      const [then, end] = [0, 1].map(() => module.define({ ...statement(Op.Label), id: module.newId() }));
      const mayStore = wrapper.call(body, 'mayStore');
      const operands = store.operands.map((word, at) => parameters[positions.indexOf(at)] ?? word);
      const copy = module.define({ ...store, id: store.id && module.newId(), operands });
      body.do(Op.SelectionMerge, end.id, 0);
      body.do(Op.BranchConditional, mayStore, then.id, end.id);
      body.instructions.push(then, copy, hasResult ? statement(Op.ReturnValue, copy.id) : statement(Op.Return), end);
      return hasResult ? module.share(Op.ConstantNull, store.type, []) : undefined;
    });
    const result = code.call(guarded, ...args);
    return hasResult ? result : null;
  };
  replaceInstructions(module, replace, functions);
}

/** What a pointer refers to: a variable, and its member if it is a block. Memory behind an address has neither. */
type Place = readonly [variable?: number, member?: number];

function placeOf(module: SpirvModule, id: number): Place {
  const { op, operands } = module.get(id);
  if (op === Op.Variable) return [id];
  const loadsImage = op === Op.Load && module.typeOf(id).op === Op.TypeImage;
  if (loadsImage || op === Op.CopyObject || op === Op.ImageTexelPointer) return placeOf(module, operands[0]);
  const place: Place = isAccessChain(module.get(id)) ? placeOf(module, operands[0]) : [];
  const choosesMember = place.length === 1 && module.pointeeOf(operands[0]).op === Op.TypeStruct;
  return choosesMember ? [place[0], module.integerValue(operands[1])] : place;
}

interface StoreEffects {
  /** Whether the picture depends on memory that the shader stores to, which only the elected lane could know. */
  readonly affectsPicture: boolean;
  /** Whether it depends on any part of a buffer or image that the shader stores to. */
  readonly readsStoredBuffer: boolean;
}

/** Finds what a shader's picture depends on, by taking its stores out and seeing which reads the optimiser keeps. */
export async function traceStores({ code }: Shader): Promise<StoreEffects> {
  const module = new SpirvModule(await optimize(code, REMOVE_DEAD_CODE));
  const targets: Place[] = [];
  replaceInstructions(module, (instruction, probe) => {
    const { op, type, operands } = instruction;
    // Loops and derivatives count as part of the picture, since all lanes must agree on them. EmitVertex serves as a
    // marker with a side effect, so the optimiser keeps whatever decides if it runs.
    if (op === Op.LoopMerge || isQuadOperation(op)) probe.do(Op.EmitVertex);
    if (!isStore(module, instruction)) return undefined;
    targets.push(placeOf(module, operands[0]));
    return type === 0 ? null : probe.value(Op.Load, type, operands[0]);
  });
  // The optimiser leaves a module alone if it has an extension that it does not know.
  module.extensions.clear();
  const rest = new SpirvModule(await optimize(module.write(), ['--eliminate-dead-code-aggressive']));
  const isRead = ({ op, type }: Instruction): boolean =>
    op === Op.ImageRead || op === Op.AtomicLoad || (op === Op.Load && rest.get(type).op !== Op.TypeImage);
  const reads = rest.functions
    .flatMap(({ body }) => body.filter(isRead))
    .map(({ operands }) => placeOf(rest, operands[0]));
  const meet = (test: (read: Place, target: Place) => boolean): boolean =>
    reads.some((read) => targets.some((target) => read[0] === target[0] && test(read, target)));
  return {
    affectsPicture: meet(([, read], [, target]) => read === undefined || target === undefined || read === target),
    readsStoredBuffer: meet(() => true),
  };
}
