// The specification's formulas in 64-bit floats. The emulation shares only the table of phase rules with them.
import { type PhaseRule, placeKernel } from '../phase-rule.js';
import type { BlockMatchWindow, WeightViewOptions } from '../types.js';
import type { Vec2 } from './harness.js';

/** An image, with the sampler that reads it. Coordinates here are always in texels. */
export interface Texture {
  readonly width: number;
  readonly height: number;
  readonly channels: number;
  readonly values: readonly number[];
  readonly border: boolean;
  readonly reduction: 'weighted-average' | 'min' | 'max';
}

const FILLED_IN = [0, 0, 0, 1];

type Term = readonly [value: readonly number[], weight: number];

function texel({ width, height, channels, values, border }: Texture, x: number, y: number): number[] {
  const [i, j] = [Math.min(Math.max(x, 0), width - 1), Math.min(Math.max(y, 0), height - 1)];
  const outside = border && (i !== x || j !== y);
  return FILLED_IN.map((filler, c) => (c >= channels ? filler : outside ? 0 : values[(j * width + i) * channels + c]));
}

function grid<T>([width, height]: Vec2, cell: (i: number, j: number) => T): T[] {
  return Array.from({ length: width * height }, (_, at) => cell(at % width, Math.floor(at / width)));
}

function combine({ reduction }: Texture, terms: readonly Term[]): number[] {
  return FILLED_IN.map((_, c) =>
    reduction === 'weighted-average'
      ? terms.reduce((sum, [value, weight]) => sum + value[c] * weight, 0)
      : Math[reduction](...terms.filter(([, weight]) => weight !== 0).map(([value]) => value[c])),
  );
}

export function weighted(texture: Texture, at: Vec2, kernel: WeightViewOptions, rule: PhaseRule): number[] {
  const { filterSize, filterCenter, numPhases, weights } = kernel;
  const { width, height } = filterSize;
  const phases = Math.sqrt(numPhases);
  const [x, y] = at.map((u) => placeKernel(rule, u, phases));
  const weightOf = (k: number, l: number): number =>
    'horizontal' in weights
      ? weights.horizontal[x.phase * width + k] * weights.vertical[y.phase * height + l]
      : weights[((y.phase * phases + x.phase) * height + l) * width + k];
  const [left, top] = [x.texel - filterCenter.x, y.texel - filterCenter.y];
  return combine(
    texture,
    grid([width, height], (k, l) => [texel(texture, left + k, top + l), weightOf(k, l)]),
  );
}

export function box(texture: Texture, at: Vec2, size: Vec2): number[] {
  const [x, y] = size.map((side, axis) => {
    const first = Math.floor(at[axis] - side / 2);
    const fraction = at[axis] - side / 2 - first;
    const count = Math.ceil(fraction + side);
    const weight = (i: number): number => (i === 0 ? 1 - fraction : i === count - 1 ? (fraction + side) % 1 || 1 : 1);
    return { first, count, weight: (i: number): number => weight(i) / side };
  });
  return combine(
    texture,
    grid([x.count, y.count], (i, j) => [texel(texture, x.first + i, y.first + j), x.weight(i) * y.weight(j)]),
  );
}

export interface Block {
  readonly target: Texture;
  readonly reference: Texture;
  readonly referenceAt: Vec2;
  readonly size: Vec2;
  readonly squared: boolean;
}

export function match({ target, reference, referenceAt: [s, t], size, squared }: Block, [u, v]: Vec2): number[] {
  const terms = grid(size, (i, j): Term => {
    const wanted = texel(reference, s + i, t + j);
    return [texel(target, u + i, v + j).map((value, c) => Math.abs(wanted[c] - value) ** (squared ? 2 : 1)), 1];
  });
  return combine(target, terms).map((error, c) => (c < target.channels ? error : FILLED_IN[c]));
}

export function gather(block: Block, [u, v]: Vec2): number[] {
  return [0, 1, 2, 3].map((x) => match(block, [u + x, v])[0]);
}

export function window(block: Block, [u, v]: Vec2, { windowExtent, windowCompareMode }: BlockMatchWindow): number[] {
  const sign = windowCompareMode === 'max' ? -1 : 1;
  const tries = grid([windowExtent.height, windowExtent.width], (y, x) => [match(block, [u + x, v + y])[0], x, y, 0]);
  // The margin keeps a tie from being broken by rounding.
  return tries.reduce((best, next) => (sign * (next[0] - best[0]) < -1e-9 ? next : best));
}

/** Version 3's modes: how far the origin lies from the coordinate, and each texel's offset from the origin. */
// prettier-ignore
export const GATHER_MODES = {
  '4x1': { shift: 0, offsets: [[0, 0], [1, 0], [2, 0], [3, 0]] },
  D: { shift: 0, offsets: [[0, 1], [1, 0], [0, -1], [-1, 0]] },
  H2: { shift: 0.5, offsets: [[-1, 1], [2, 1], [2, 0], [-1, 0]] },
  V2: { shift: 0.5, offsets: [[0, 2], [1, 2], [1, -1], [0, -1]] },
};

export type GatherMode = keyof typeof GATHER_MODES;

export function gatherTexels(texture: Texture, at: Vec2, mode: GatherMode, channel: number): number[] {
  const { shift, offsets } = GATHER_MODES[mode];
  const [i, j] = at.map((u) => Math.floor(u - shift));
  return offsets.map(([x, y]) => texel(texture, i + x, j + y)[channel]);
}
