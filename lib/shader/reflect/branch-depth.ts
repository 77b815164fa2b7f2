// How deep a shader's `if`s nest once Mesa has lowered it. Mesa inlines every call, and turns an early `return`,
// `continue` or `break` from a `switch` into an `else` around all that follows.
import { Op } from '../../binding/generated/spirv.js';
import { callTree } from '../spirv/calls.js';
import type { Instruction } from '../spirv/instruction.js';
import type { SpirvModule } from '../spirv/module.js';

interface Construct {
  readonly kind: 'if' | 'switch' | 'loop';
  readonly merge: number;
  /** Where a branch leaves the constructs inside this one early. */
  readonly earlyExit: number | undefined;
  readonly depthOutside: number;
  /** Whether it can skip the code that follows it. */
  skipsRest: boolean;
}

function constructAt(body: readonly Instruction[], at: number, depthOutside: number): Construct {
  const [merge, continueTarget] = body[at].operands;
  const kind = body[at].op === Op.LoopMerge ? 'loop' : body[at + 1].op === Op.Switch ? 'switch' : 'if';
  const earlyExit = { loop: continueTarget, switch: merge, if: undefined }[kind];
  return { kind, merge, earlyExit, depthOutside, skipsRest: false };
}

function deepestIn(body: readonly Instruction[], callees: ReadonlyMap<number, number>): number {
  const open: Construct[] = [];
  let [depth, deepest] = [0, 0];
  for (const [at, { op, id, operands }] of body.entries()) {
    if (op === Op.SelectionMerge || op === Op.LoopMerge) {
      open.push(constructAt(body, at, depth++));
    } else if (op === Op.Label && id === open.at(-1)?.merge) {
      const { depthOutside, skipsRest } = open.pop()!;
      depth = depthOutside + Number(skipsRest);
    } else if (op === Op.Return || op === Op.ReturnValue) {
      // Inside a loop, a return becomes a break, which nests nothing there.
      const loop = open.findIndex(({ kind }) => kind === 'loop');
      for (const construct of loop < 0 ? open : open.slice(0, loop + 1)) construct.skipsRest = true;
      if (loop < 0 && open.at(-1)?.kind === 'switch') depth++;
    } else if (op === Op.Branch) {
      const left = open.findIndex(({ earlyExit }) => earlyExit === operands[0]);
      if (left >= 0) for (const construct of open.slice(left + 1)) construct.skipsRest = true;
    }
    deepest = Math.max(deepest, depth + (op === Op.FunctionCall ? (callees.get(operands[0]) ?? 0) : 0));
  }
  return deepest;
}

export function branchDepthOf(module: SpirvModule): number {
  const depths = new Map<number, number>();
  for (const { header, body } of callTree(module)) depths.set(header.id, deepestIn(body, depths));
  return depths.get(module.entryPoint.id) ?? 0;
}
