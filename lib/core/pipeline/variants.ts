// A pipeline is usually one pipeline to the driver. On one with the quirk `allocatesWholeArrays`, its open arrays start
// short, and it is made again for each size of array that is bound to it.
import type { SetLayout, SetShape } from './set-layouts.js';

export interface Variant {
  /** The `VkPipeline`. */
  readonly handle: number;
  /** The `VkPipelineLayout`. */
  readonly layout: number;
  readonly sets: readonly SetLayout[];
}

export interface Variants {
  readonly first: Variant;
  /** Undefined where `first` takes arrays of every length. */
  readonly find: VariantFinder | undefined;
}

const [FIRST_CAPACITY, GROWTH] = [256, 4];

/** Leaves room for one descriptor more than the elements, which stray indices read. */
export function capacityFor({ isOpen, maxLength }: SetShape, length: number): number {
  let capacity = FIRST_CAPACITY;
  while (capacity <= length) capacity *= GROWTH;
  return isOpen ? Math.min(capacity, maxLength) : maxLength;
}

/** Gives the variant whose sets have room for arrays of these lengths. */
export type VariantFinder = (lengthOf: (set: SetShape) => number) => Variant;

/** `create` takes a capacity for each set, and runs once for each combination. */
export function variantFinder(first: Variant, create: (capacities: readonly number[]) => Variant): VariantFinder {
  const byCapacities = new Map([[first.sets.map(({ capacity }) => capacity).join(), first]]);
  return (lengthOf) => {
    const capacities = first.sets.map((set) => capacityFor(set, lengthOf(set)));
    const key = capacities.join();
    let variant = byCapacities.get(key);
    if (variant === undefined) byCapacities.set(key, (variant = create(capacities)));
    return variant;
  };
}
