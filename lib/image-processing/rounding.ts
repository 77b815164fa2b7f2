// Rounds a kernel's weights to 16-bit floats without changing their sum.
import { sumOf } from '../base/curves.js';
import { fromHalf, toHalf } from '../base/half.js';

export function roundToHalf(value: number): number {
  return fromHalf(toHalf(value));
}

/** Rounds in place, in the given order, and passes what each rounding loses on to the next weight that is not zero. */
export function roundCarrying(weights: Float64Array, order: Iterable<number>, carried = 0): number {
  let carry = carried;
  for (const at of order) {
    if (weights[at] === 0) continue;
    const wanted = weights[at] + carry;
    weights[at] = roundToHalf(wanted);
    carry = wanted - weights[at];
  }
  return carry;
}

/** Scales and rounds in place, to halves whose sum is exactly one. */
export function normalizeToHalves(weights: Float64Array): void {
  const sum = sumOf(weights);
  for (const at of weights.keys()) weights[at] = roundToHalf(weights[at] / sum);
  // Smaller weights have finer steps. A second round is needed only if the last one grew into coarser steps.
  for (let rounds = 0; rounds < 4 && sumOf(weights) !== 1; rounds++) {
    const largestFirst = [...weights.keys()].sort((a, b) => Math.abs(weights[b]) - Math.abs(weights[a]));
    roundCarrying(weights, largestFirst, 1 - sumOf(weights));
  }
}
