// Turns each `discard` into a flag, for shaders that take derivatives. There a lane shades a neighbouring fragment
// (fragment.glsl), so it must not end: other pixels read its result, and its own pixel's fragment may not discard.
import {
  callTree,
  type Instruction,
  Op,
  optimize,
  replaceInstructions,
  type SpirvFunction,
  SpirvModule,
} from '../../shader/index.js';
import { INLINE_WITH_DISCARDS } from '../rewrite/dead-code.js';
import { DISCARDS } from '../rewrite/fragment-shader.js';
import type { Wrapper } from '../rewrite/wrapper.js';
import { cannotEmulate } from '../unsupported.js';

function discardsInCallee(module: SpirvModule): boolean {
  return callTree(module)
    .slice(0, -1)
    .some(({ body }) => body.some(({ op }) => DISCARDS.includes(op)));
}

/** Inlines the functions that discard, so that each `discard` can become a `return` from the entry point. */
export async function withDiscardsInEntry(code: Uint32Array): Promise<SpirvModule> {
  const module = new SpirvModule(code);
  if (!discardsInCallee(module)) return module;
  const inlined = new SpirvModule(await optimize(code, INLINE_WITH_DISCARDS));
  if (discardsInCallee(inlined)) throw cannotEmulate('A discard in a function that cannot be inlined');
  return inlined;
}

/** The last instruction of each block, by its label. */
function terminatorsOf({ body }: SpirvFunction): Map<number, Instruction> {
  const terminators = new Map<number, Instruction>();
  let label = 0;
  for (const instruction of body) {
    if (instruction.op === Op.Label) label = instruction.id;
    else if (instruction.op !== Op.Line && instruction.op !== Op.NoLine) terminators.set(label, instruction);
  }
  return terminators;
}

/**
 * The branch of each `if (…) discard;`, with whether it discards when its condition is true. Those in loops are left
 * out, since a loop may rely on the discard to end.
 */
function guardedDiscards(module: SpirvModule, entry: SpirvFunction): Map<Instruction, boolean> {
  const terminators = terminatorsOf(entry);
  const next = (branch: Instruction): Instruction[] =>
    module.idPositions(branch).flatMap((at) => terminators.get(branch.operands[at]) ?? []);
  const guards = new Map<Instruction, boolean>();
  for (const branch of terminators.values()) {
    const sides = branch.op === Op.BranchConditional ? next(branch).map(({ op }) => DISCARDS.includes(op)) : [];
    if (sides[0] === sides[1]) continue;
    const reached = new Set(next(branch));
    for (const each of reached) for (const later of next(each)) reached.add(later);
    if (!reached.has(branch)) guards.set(branch, sides[0]);
  }
  return guards;
}

/**
 * Has a discarding lane set its flag, and run on until its whole quad has discarded where that is safe. `functions` are
 * the shader's own, with its entry point last.
 */
export function deferDiscards(wrapper: Wrapper, functions: readonly SpirvFunction[]): void {
  const { module } = wrapper;
  const entry = functions[functions.length - 1];
  const guards = guardedDiscards(module, entry);
  const bool = module.numericType('bool');
  // Nothing may come between a branch and the merge instruction before it.
  const starts = new Map(
    [...guards.keys()].map((branch) => {
      const before = entry.body[entry.body.indexOf(branch) - 1];
      return [before.op === Op.SelectionMerge ? before : branch, branch];
    }),
  );
  replaceInstructions(
    module,
    (instruction, code) => {
      const { op } = instruction;
      const branch = starts.get(instruction);
      if (branch) {
        const oriented = (value: number): number =>
          guards.get(branch) ? value : code.value(Op.LogicalNot, bool, value);
        branch.operands[0] = oriented(wrapper.call(code, 'leavesWithQuad', [], oriented(branch.operands[0])));
      }
      if (op === Op.IsHelperInvocationEXT) return wrapper.call(code, 'isHelper');
      if (op !== Op.DemoteToHelperInvocation && !DISCARDS.includes(op)) return undefined;
      wrapper.call(code, 'markDiscarded');
      if (op !== Op.DemoteToHelperInvocation) code.do(Op.Return);
      return null;
    },
    functions,
  );
}
