import assert from 'node:assert/strict';
import fc from 'fast-check';

/** Seeded random choices. A step holds only its seed, so it can still run after shrinking has dropped earlier steps. */
export class Dice {
  constructor(seed) {
    this.state = seed;
  }

  below(limit) {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) % limit;
  }

  oneIn(odds) {
    return this.below(odds) === 0;
  }

  pick(list) {
    return list[this.below(list.length)];
  }

  bytes(length) {
    return Buffer.alloc(
      length,
      Uint8Array.from({ length: 61 }, () => this.below(256)),
    );
  }
}

/** Steps of the kinds that `weights` names, each with a seed for its dice and, given `inner`, a list of its own. */
export function stepsOf(weights, maxLength, inner = fc.constant([])) {
  const kinds = Object.entries(weights).flatMap(([kind, weight]) => Array(weight).fill(kind));
  const step = fc.record({
    kind: fc.noBias(fc.constantFrom(...kinds)),
    seed: fc.noShrink(fc.noBias(fc.integer())),
    inner,
  });
  return fc.array(step, { maxLength, size: 'max' });
}

/** The paths to everything in `value` that is not a plain object or an array. */
function leavesOf(value, path = []) {
  const isPlain = Array.isArray(value) || value?.constructor === Object;
  if (!isPlain) return value === undefined ? [] : [path];
  return Object.keys(value).flatMap((key) => leavesOf(value[key], [...path, key]));
}

/** A copy of `args` in which one leaf is `replacement`. */
export function spoil(args, replacement, dice) {
  const replace = (value, [key, ...rest]) =>
    key === undefined
      ? replacement
      : Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: replace(value[key], rest) });
  const leaves = leavesOf(args);
  return leaves.length === 0 ? [replacement] : replace(args, dice.pick(leaves));
}

/** Values that no argument may have. */
export const HOSTILE = [NaN, -1, 1.5, 2 ** 53, Infinity, '1', Symbol('hostile'), () => 1, [[]]];

/** Runs `sequence` on random steps under the layer. SCORIA_FUZZ_RUNS and SCORIA_FUZZ_SEED make a longer or a new run. */
export async function fuzz(context, t, steps, defaultRuns, sequence) {
  const numRuns = Number(process.env.SCORIA_FUZZ_RUNS ?? defaultRuns);
  context.timeout(60_000 + numRuns * 200);
  const counts = { sequences: 0, accepted: 0, refused: 0, compared: 0 };
  const property = fc.asyncProperty(steps, async (list) => {
    t.messages.length = 0;
    counts.sequences++;
    await sequence(list, counts);
    await t.gpu.idle();
    assert.deepEqual(t.messages.splice(0), []);
  });
  await fc.assert(property, { numRuns, seed: Number(process.env.SCORIA_FUZZ_SEED ?? 1), includeErrorInReport: true });
  if (process.env.SCORIA_FUZZ_RUNS) console.log(counts);
  assert.ok(counts.accepted > counts.sequences && counts.refused > counts.sequences / 2, JSON.stringify(counts));
}
