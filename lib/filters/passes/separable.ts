import type { Buffer } from '../../index.js';
import { type Axis, identityAxis } from '../axis.js';
import blendCode from '../glsl/blend.glsl';
import separableCode from '../glsl/separable.glsl';
import { type Context, type Kernel, type Picture, type Rect, whole } from '../graph.js';
import { bandLength, bandTable, BLOCK } from './bands.js';
import { type Blend, blendFactors, blends, FILTERED } from './blend.js';

export interface SeparableFilter {
  readonly across: Axis;
  readonly down: Axis;
  /** Takes the least or the greatest of the taps instead of their sum. */
  readonly extreme?: 'min' | 'max';
  readonly blend?: Blend;
}

const CODE = blendCode + separableCode;
// Past this, neighbouring workgroups would repeat more of each other's work than a second dispatch costs.
const MAX_FUSED_TAPS = 128;
const COLUMN_BYTES = BLOCK * 16;

function columnsFor({ gpu }: Context): number {
  const { maxComputeSharedMemorySize, maxComputeWorkGroupInvocations, maxComputeWorkGroupSize } = gpu.adapter.limits;
  const most = Math.min(
    maxComputeSharedMemorySize / COLUMN_BYTES,
    maxComputeWorkGroupInvocations,
    maxComputeWorkGroupSize[0],
  );
  return most >= 256 ? 256 : 128;
}

/** The number that takes the fewest steps for each block. */
function blocksPerGroup({ across, down }: SeparableFilter, columns: number): number {
  const cost = (blocks: number): number =>
    (Math.ceil(bandLength(across, blocks * BLOCK) / columns) * bandLength(down, BLOCK) + bandLength(across, BLOCK)) /
    blocks;
  let best = 1;
  for (let blocks = 2; blocks <= columns / BLOCK; blocks++) if (cost(blocks) < cost(best)) best = blocks;
  return best;
}

function slides({ across, down }: SeparableFilter): boolean {
  return across.fixed !== undefined && down.fixed !== undefined;
}

function kernelFor(filter: SeparableFilter, hasOther: boolean, context: Context): Kernel {
  const { across, down, extreme, blend = FILTERED } = filter;
  const defines = {
    COLUMNS: columnsFor(context),
    COMPENSATED: Math.max(across.taps, down.taps) > (context.bits === 8 ? 2048 : 32),
    SLIDING: slides(filter),
    BLENDS: blends(blend),
    ...(hasOther && { UNFILTERED: 'other' }),
    ...(extreme && { EXTREME: extreme, EXTREME_START: `uintBitsToFloat(0x${extreme === 'min' ? 7 : 'f'}f800000u)` }),
  };
  return { name: 'separable', code: CODE, defines };
}

function blocksIn(start: number, length: number): number {
  return Math.ceil((start + length) / BLOCK) - Math.floor(start / BLOCK);
}

function fused(inputs: Picture[], filter: SeparableFilter, context: Context): Picture {
  const { across, down, blend = FILTERED } = filter;
  const perGroup = blocksPerGroup(filter, columnsFor(context));
  return whole(
    { width: across.size, height: down.size },
    {
      inputs,
      kernel: kernelFor(filter, inputs.length > 1, context),
      integers: [perGroup, 0, 0, 0],
      reals: blendFactors(blend),
      needs(region, input): Rect {
        if (input > 0) return region;
        const x = across.first(region.x);
        const y = down.first(region.y);
        const width = across.last(region.x + region.width - 1) - x + 1;
        return { x, y, width, height: down.last(region.y + region.height - 1) - y + 1 };
      },
      groups: ({ x, y, width, height }) => [Math.ceil(blocksIn(x, width) / perGroup), blocksIn(y, height)],
      bind(cache) {
        const sliding = slides(filter);
        const tableOf = (axis: Axis): Buffer => cache.table(`${sliding} ${axis.key}`, () => bandTable(axis, sliding));
        return { across: tableOf(across), down: tableOf(down) };
      },
    },
  );
}

export function separable(input: Picture, filter: SeparableFilter, context: Context): Picture {
  const { across, down, extreme, blend = FILTERED } = filter;
  if (Math.max(across.taps, down.taps) <= MAX_FUSED_TAPS) return fused([input], filter, context);
  // Whichever order leaves the smaller picture in between.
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
