// Filters that work along each axis in turn: blurs, boxes and resizes.
import { alignUp } from '../../base/bytes.js';
import type { Buffer } from '../../index.js';
import { type Axis, identityAxis } from '../axis.js';
import blendCode from '../glsl/blend.glsl';
import bandedCode from '../glsl/banded.glsl';
import tileCode from '../glsl/tile.glsl';
import unrolledCode from '../glsl/unrolled.glsl';
import { type Context, type Picture, type Rect, whole } from '../graph.js';
import { INPUT_NAMES, type Kernel } from '../shaders.js';
import { bandLength, bandTable, BLOCK } from './bands.js';
import { type Blend, blendFactors, blends, FILTERED } from './blend.js';

export interface SeparableFilter {
  readonly across: Axis;
  readonly down: Axis;
  /** Takes the least or the greatest of the taps instead of their sum. */
  readonly extreme?: 'min' | 'max';
  readonly blend?: Blend;
}

/** One of the two kernels, with the form in which it takes an axis's weights. */
interface Method {
  readonly kernel: Kernel;
  readonly blocksPerGroup: number;
  readonly table: (axis: Axis) => Float32Array;
}

const BANDED = { name: 'banded', code: blendCode + tileCode + bandedCode };
const UNROLLED = { name: 'unrolled', code: blendCode + tileCode + unrolledCode };
// A workgroup has an invocation for each source column. This many fit every device's limits, and more were slower.
const COLUMNS = 128;
// With more taps, neighbouring workgroups would repeat more of each other's work than a second dispatch costs.
const MAX_FUSED_TAPS = 128;
// A workgroup's rows are then three whole cache lines of RGBA8. The columns that are left over bound the taps.
const UNROLLED_BLOCKS = 12;
const MAX_UNROLLED_TAPS = COLUMNS - UNROLLED_BLOCKS * BLOCK + 1;
// A longer sum is compensated, or its rounding would show in 8 bits. Deeper results need that much sooner.
const MAX_PLAIN_SUM_TAPS = 2048;
// A smaller picture would never repay a pipeline of its own.
const MIN_UNROLLED_PIXELS = 2 ** 18;

/** How many blocks of a row one workgroup should make, so that each takes the fewest turns of the kernel's loops. */
function bestBlocksPerGroup({ across, down }: SeparableFilter): number {
  const [stepsAcross, stepsDown] = [across, down].map((axis) => bandLength(axis, BLOCK));
  const cost = (blocks: number): number =>
    (Math.ceil(bandLength(across, blocks * BLOCK) / COLUMNS) * stepsDown + stepsAcross) / blocks;
  let best = 1;
  for (let blocks = 2; blocks <= COLUMNS / BLOCK; blocks++) if (cost(blocks) < cost(best)) best = blocks;
  return best;
}

function paddedWeights(axis: Axis): Float32Array {
  const table = new Float32Array(alignUp(axis.taps, 4));
  table.set(axis.weights(0));
  return table;
}

function methodFor(filter: SeparableFilter, { bits, mayBeInfinite }: Context): Method {
  const { across, down, extreme } = filter;
  const taps = Math.max(across.taps, down.taps);
  const plain = across.isUniform && down.isUniform && !extreme;
  if (plain && taps <= MAX_UNROLLED_TAPS && across.size * down.size >= MIN_UNROLLED_PIXELS) {
    const defines = { TAPS_ACROSS: across.taps, TAPS_DOWN: down.taps };
    return { kernel: { ...UNROLLED, defines }, blocksPerGroup: UNROLLED_BLOCKS, table: paddedWeights };
  }
  const infinity = extreme === 'min' ? '0x7f800000u' : '0xff800000u';
  const defines = {
    COMPENSATED: taps > (bits === 8 ? MAX_PLAIN_SUM_TAPS : MAX_UNROLLED_TAPS),
    ...(mayBeInfinite && { MAY_BE_INFINITE: true }),
    ...(extreme && { EXTREME: extreme, EXTREME_START: `uintBitsToFloat(${infinity})` }),
  };
  return { kernel: { ...BANDED, defines }, blocksPerGroup: bestBlocksPerGroup(filter), table: bandTable };
}

function blocksIn(start: number, length: number): number {
  return Math.ceil((start + length) / BLOCK) - Math.floor(start / BLOCK);
}

/** Both axes in one pass. A second input is the unfiltered picture for the blend, where that is not the first. */
function fused(inputs: Picture[], filter: SeparableFilter, context: Context): Picture {
  const { across, down, blend = FILTERED } = filter;
  const { kernel, blocksPerGroup, table } = methodFor(filter, context);
  const defines = { ...kernel.defines, COLUMNS, BLENDS: blends(blend), UNFILTERED: INPUT_NAMES[inputs.length - 1] };
  return whole(
    { width: across.size, height: down.size },
    {
      inputs,
      kernel: { ...kernel, defines },
      taps: down.taps * across.step + across.taps,
      integers: [blocksPerGroup, 0, 0, 0],
      floats: blendFactors(blend),
      needs(region, input): Rect {
        if (input > 0) return region;
        const x = across.first(region.x);
        const y = down.first(region.y);
        const width = across.last(region.x + region.width - 1) - x + 1;
        return { x, y, width, height: down.last(region.y + region.height - 1) - y + 1 };
      },
      groups: ({ x, y, width, height }) => [Math.ceil(blocksIn(x, width) / blocksPerGroup), blocksIn(y, height)],
      bind(cache) {
        const tableOf = (axis: Axis): Buffer => cache.table(`${kernel.name} ${axis.key}`, () => table(axis));
        return { across: tableOf(across), down: tableOf(down) };
      },
    },
  );
}

export function separable(input: Picture, filter: SeparableFilter, context: Context): Picture {
  const { across, down, extreme, blend = FILTERED } = filter;
  if (Math.max(across.taps, down.taps) <= MAX_FUSED_TAPS) return fused([input], filter, context);
  // A pass for each axis, in whichever order leaves the smaller picture in between.
  const [first, second] =
    across.size * input.height <= input.width * down.size
      ? [
          { across, down: identityAxis(input.height) },
          { across: identityAxis(across.size), down },
        ]
      : [
          { across: identityAxis(input.width), down },
          { across, down: identityAxis(down.size) },
        ];
  const half = fused([input], { ...first, extreme }, context);
  return fused(blends(blend) ? [half, input] : [half], { ...second, extreme, blend }, context);
}
