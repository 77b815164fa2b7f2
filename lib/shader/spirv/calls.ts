import { Op } from '../../binding/generated/spirv.js';
import type { Instruction } from './instruction.js';
import type { SpirvFunction, SpirvModule } from './module.js';

const TAKE_CALLBACKS = new Set<number>(
  Object.entries(Op).flatMap(([name, op]) =>
    /^CooperativeMatrix(LoadTensor|Reduce|PerElementOp)/.test(name) ? op : [],
  ),
);

/** The functions that an instruction calls. For one that takes a callback, its other operands are included too. */
export function calleesOf({ op, operands }: Instruction): readonly number[] {
  return op === Op.FunctionCall ? [operands[0]] : TAKE_CALLBACKS.has(op) ? operands : [];
}

/** The functions that the entry point reaches, each after those that it calls, so the entry point's own is last. */
export function callTree(module: SpirvModule): SpirvFunction[] {
  const unvisited = new Map(module.functions.map((each) => [each.header.id, each]));
  const order: SpirvFunction[] = [];
  // Call chains can outgrow JavaScript's stack. On this one, an id is a function to enter, and an object one to leave.
  const stack: (number | SpirvFunction)[] = [module.entryPoint.id];
  for (let next = stack.pop(); next !== undefined; next = stack.pop()) {
    if (typeof next !== 'number') {
      order.push(next);
      continue;
    }
    const entered = unvisited.get(next);
    if (entered === undefined) continue;
    unvisited.delete(next);
    stack.push(entered);
    for (const instruction of entered.body) stack.push(...calleesOf(instruction));
  }
  return order;
}

/** The global variables that the entry point's call tree refers to: what Vulkan calls static use. */
export function usedVariables(module: SpirvModule): Set<number> {
  const variables = new Set(module.variables().map(({ id }) => id));
  const used = new Set<number>();
  for (const { body } of callTree(module)) {
    for (const instruction of body) {
      if (!instruction.operands.some((operand) => variables.has(operand))) continue;
      for (const at of module.idPositions(instruction)) {
        if (variables.has(instruction.operands[at])) used.add(instruction.operands[at]);
      }
    }
  }
  return used;
}
