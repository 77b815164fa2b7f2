// A pipeline is usually one pipeline to the driver. On one with the quirk `allocatesWholeArrays`, its open arrays start
// short, and it is made again for each size of array that is bound to it.
import type { SetLayout, SetShape } from './set-layouts.js';

export interface VariantLayout {
  /** The `VkPipelineLayout`. */
  readonly layout: number;
  readonly sets: readonly SetLayout[];
}

export interface Variant extends VariantLayout {
  /** The `VkPipeline`. */
  readonly handle: number;
}

const [FIRST_CAPACITY, GROWTH] = [256, 4];

/** Leaves room for one descriptor more than the elements, which stray indices read. */
export function capacityFor({ isOpen, maxLength }: SetShape, length: number): number {
  let capacity = FIRST_CAPACITY;
  while (capacity <= length) capacity *= GROWTH;
  return isOpen ? Math.min(capacity, maxLength) : maxLength;
}

export class Variants {
  readonly #byCapacities = new Map<string, Variant>();
  readonly areSeveral: boolean;

  /** `create` takes a capacity for each set. It is left out where `first` takes every length. */
  constructor(
    readonly first: Variant,
    private readonly create?: (capacities: readonly number[]) => Variant,
  ) {
    this.areSeveral = create !== undefined;
    this.#byCapacities.set(first.sets.map(({ capacity }) => capacity).join(), first);
  }

  fitting(lengthOf: (set: SetShape) => number): Variant {
    const capacities = this.first.sets.map((set) => capacityFor(set, lengthOf(set)));
    const key = capacities.join();
    const variant = this.#byCapacities.get(key) ?? this.create?.(capacities) ?? this.first;
    this.#byCapacities.set(key, variant);
    return variant;
  }
}
