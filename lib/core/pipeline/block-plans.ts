// The plans of a device's blocks, shared between the pipelines that declare a block alike.
import type { StructType } from '../../shader/index.js';
import { BlockPlan } from '../format/block-plan.js';

/** Whether some values would suit both plans, and yet need different bytes for each. */
function areRivals(a: BlockPlan, b: BlockPlan): boolean {
  const covers = ({ names }: BlockPlan, { required }: BlockPlan): boolean =>
    required.every((name) => names.includes(name));
  return a.layout !== b.layout && covers(a, b) && covers(b, a);
}

export class BlockPlans {
  readonly #byType = new Map<string, BlockPlan>();
  /** By the name that a pass binds: the plans that go by it, and whether each has a rival among the others. */
  readonly #byName = new Map<string, Map<BlockPlan, boolean>>();

  planOf(type: StructType): BlockPlan {
    const key = JSON.stringify(type);
    const plan = this.#byType.get(key) ?? new BlockPlan(type);
    this.#byType.set(key, plan);
    return plan;
  }

  /** Notes that a graphics pipeline takes the block by this name. */
  register(name: string, plan: BlockPlan): void {
    const plans = this.#byName.get(name) ?? new Map<BlockPlan, boolean>();
    this.#byName.set(name, plans);
    if (plans.has(plan)) return;
    const rivals = [...plans.keys()].filter((other) => areRivals(plan, other));
    for (const rival of rivals) plans.set(rival, true);
    plans.set(plan, rivals.length > 0);
  }

  /**
   * Whether a pass may pack values for this name at once, and keep no copy of them. It may not if they could outlive a
   * `setPipeline`, to be packed again for another layout.
   */
  mayPackAtOnce(name: string, plan: BlockPlan): boolean {
    return this.#byName.get(name)?.get(plan) === false;
  }
}
