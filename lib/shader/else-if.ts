// Compilers nest each `else if` inside the one before. Khronos' validator takes time that is cubic in that depth, and
// lavapipe cannot run it at all. This pass lays a long chain out flat:
//
//   if (taken = a) { … }   if (!taken) { if (taken = b) { … } }   if (!taken) { if (taken = c) { … } }
//
// It runs before validation, so it assumes nothing of the module, and leaves alone whatever it does not recognise.
import { Op, StorageClass } from '../binding/generated/spirv.js';
import { Code } from './spirv/code.js';
import { type Instruction, statement } from './spirv/instruction.js';
import type { SpirvModule } from './spirv/module.js';

const LONG_CHAIN = 24;

/** One `if`, with indices into its function's body. */
interface Link {
  readonly merge: number;
  readonly headerAt: number;
  readonly elseAt: number;
  readonly mergeAt: number;
}

/** Each chain from its outermost `if` inward. An inner link's merge block is empty, and comes just before the outer's. */
function findChains(body: readonly Instruction[]): Link[][] {
  const labelAt = new Map(body.flatMap(({ op, id }, at) => (op === Op.Label ? [[id, at] as const] : [])));
  const links = new Map<number, Link>();
  for (const [headerAt, { op, operands }] of body.entries()) {
    const branch = body.at(headerAt + 1);
    if (op !== Op.SelectionMerge || branch?.op !== Op.BranchConditional) continue;
    const [merge] = operands;
    const [mergeAt, elseAt] = [labelAt.get(merge), labelAt.get(branch.operands[2])];
    if (mergeAt && elseAt && headerAt < elseAt) links.set(mergeAt, { merge, headerAt, elseAt, mergeAt });
  }

  function innerOf({ merge, elseAt, mergeAt }: Link): Link | undefined {
    const inner = links.get(mergeAt - 2);
    if (inner === undefined || inner.headerAt < elseAt) return undefined;
    const { op, operands } = body[mergeAt - 1];
    return op === Op.Unreachable || (op === Op.Branch && operands[0] === merge) ? inner : undefined;
  }

  const chains: Link[][] = [];
  // A map keeps its order, so each chain is met at its outermost link, and deleting the others skips them.
  for (const outermost of links.values()) {
    const chain = [outermost];
    for (let link = innerOf(outermost); link; link = innerOf(link)) chain.push(link);
    for (const { mergeAt } of chain) links.delete(mergeAt);
    if (chain.length >= LONG_CHAIN) chains.push(chain);
  }
  return chains;
}

/** Once flat, a link no longer dominates what follows it, so nothing there may use its values. Optimisers can do so. */
function canFlatten(module: SpirvModule, body: readonly Instruction[], chain: readonly Link[]): boolean {
  const [{ mergeAt: exitAt }] = chain;
  if (body.at(exitAt + 1)?.op === Op.Phi) return false;
  const passed = new Set<number>();
  const usesPassed = (instruction: Instruction): boolean =>
    module.idPositions(instruction).some((at) => passed.has(instruction.operands[at]));
  for (let at = 1; at < chain.length - 1; at++) {
    const own = body.slice(chain[at - 1].elseAt, chain[at].elseAt);
    if (own.some(usesPassed)) return false;
    for (const { id } of own) passed.add(id);
    passed.add(chain[at].merge);
  }
  return ![...body.slice(chain.at(-2)!.elseAt, chain.at(-1)!.mergeAt), ...body.slice(exitAt)].some(usesPassed);
}

/** Notes in `edits` what takes the place of each instruction. The first and the last link stay as they are. */
function flatten(
  module: SpirvModule,
  body: Instruction[],
  chain: readonly Link[],
  edits: Map<number, Instruction[]>,
): void {
  const bool = module.numericType('bool');
  const pointer = module.pointerType(StorageClass.Function, bool);
  const declaration = new Code(module);
  const taken = declaration.value(Op.Variable, pointer, StorageClass.Function);
  edits.set(0, [...(edits.get(0) ?? [body[0]]), ...declaration.instructions]);

  /** The merge block of the `if (!taken)` that is open. */
  let guardEnd: number | undefined;
  function closeGuard(code: Code): void {
    if (guardEnd === undefined) return;
    code.do(Op.Branch, guardEnd);
    code.label(guardEnd);
  }
  for (const { merge, headerAt, elseAt, mergeAt } of chain.slice(1, -1)) {
    const { operands: branch } = body[headerAt + 1];
    branch[2] = merge;
    edits.set(headerAt, [statement(Op.Store, taken, branch[0]), body[headerAt]]);
    edits.set(mergeAt, []).set(mergeAt + 1, []);
    const code = new Code(module);
    code.label(merge);
    closeGuard(code);
    guardEnd = module.newId();
    const skips = code.load(taken);
    code.do(Op.SelectionMerge, guardEnd, 0);
    code.do(Op.BranchConditional, skips, guardEnd, body[elseAt].id);
    edits.set(elseAt, [...code.instructions, body[elseAt]]);
  }
  const end = new Code(module);
  closeGuard(end);
  end.do(Op.Branch, chain[0].merge);
  edits.set(chain.at(-1)!.mergeAt + 1, end.instructions);
}

/** Returns whether anything changed. */
export function flattenElseIfChains(module: SpirvModule): boolean {
  let changed = false;
  for (const each of module.functions) {
    const { body } = each;
    if (body.filter(({ op }) => op === Op.SelectionMerge).length < LONG_CHAIN) continue;
    const edits = new Map<number, Instruction[]>();
    for (const chain of findChains(body)) if (canFlatten(module, body, chain)) flatten(module, body, chain, edits);
    each.body = body.flatMap((instruction, at) => edits.get(at) ?? instruction);
    changed ||= edits.size > 0;
  }
  return changed;
}
