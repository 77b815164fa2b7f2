// Validators and drivers take far more than linear time or memory on some shapes of code. These checks refuse such a
// shader before either sees it.
import { Op } from '../binding/generated/spirv.js';
import { SHADER_LIMITS } from './limits.js';
import { callTree } from './spirv/calls.js';
import { SpirvFault } from './spirv/instruction.js';
import type { SpirvModule } from './spirv/module.js';

/** Drivers copy this many instructions in well under a second. */
const CHEAP_TO_COPY = 100_000;

function checkLimit(what: string, amount: number, limit: number): void {
  if (amount > limit) throw new SpirvFault(`${what} is ${amount}, past the limit of ${limit}`);
}

/** Limits the functions, the basic blocks and their nesting. The module need not have been validated. */
export function checkControlFlow(module: SpirvModule): void {
  checkLimit('the number of functions', module.functions.length, SHADER_LIMITS.functions);
  for (const { header, body } of module.functions) {
    const unmerged = new Set<number>();
    let [depth, blocks] = [0, 0];
    for (const { op, id, operands } of body) {
      if (op === Op.SelectionMerge || op === Op.LoopMerge) depth = Math.max(depth, unmerged.add(operands[0]).size);
      if (op !== Op.Label) continue;
      unmerged.delete(id);
      blocks++;
    }
    const name = module.annotations.name(header.id).split('(')[0] || header.id;
    checkLimit(`the depth of nested branches and loops in '${name}'`, depth, SHADER_LIMITS.nestingDepth);
    checkLimit(`the number of basic blocks in '${name}'`, blocks, SHADER_LIMITS.basicBlocks);
  }
}

/**
 * Drivers inline every call, so this checks the size that results. Mesa also keeps an inlined copy of each function on
 * the way, which for a long chain of calls is quadratic: `inlineFirst` says that scoria should do the inlining.
 */
export function checkInlinedSize(module: SpirvModule): { inlineFirst: boolean } {
  const sizes = new Map<number, number>();
  let [size, allCopies] = [0, 0];
  for (const { header, body } of callTree(module)) {
    size = body.length;
    for (const { op, operands } of body) if (op === Op.FunctionCall) size += sizes.get(operands[0]) ?? 0;
    checkLimit('the number of instructions, with every call inlined,', size, SHADER_LIMITS.inlinedInstructions);
    sizes.set(header.id, size);
    allCopies += size;
  }
  return { inlineFirst: allCopies > CHEAP_TO_COPY + 8 * size };
}
