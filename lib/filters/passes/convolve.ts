import { keyOf } from '../axis.js';
import blendCode from '../glsl/blend.glsl';
import convolveCode from '../glsl/convolve.glsl';
import { type Context, isSource, type Picture, type Size, underKernel, whole } from '../graph.js';
import { type Blend, blendFactors, blends } from './blend.js';
import { copy } from './per-pixel.js';

export interface Convolution extends Size {
  /** Row by row. */
  readonly weights: Float32Array;
  readonly blend: Blend;
}

const CODE = blendCode + convolveCode;
const GROUP_SIDE = 32;
const MAX_RUN = 8;

function weightTable({ width, height, weights }: Convolution, runs: number, rows: number): Float32Array {
  const table = new Float32Array(width * runs * MAX_RUN);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      table[(x * runs + Math.floor(y / rows)) * MAX_RUN + (y % rows)] = weights[y * width + x];
    }
  }
  return table;
}

export function convolve(input: Picture, filter: Convolution, { gpu }: Context): Picture {
  const { width, height, weights, blend } = filter;
  const runs = Math.ceil(height / MAX_RUN);
  const rows = Math.ceil(height / runs);
  // A tile is at least as wide as for a square kernel, so that fewer pipelines are compiled.
  const tile = { TILE_WIDTH: GROUP_SIDE + Math.max(width, runs * rows) - 1, TILE_HEIGHT: GROUP_SIDE + runs * rows - 1 };
  const tiled = tile.TILE_WIDTH * tile.TILE_HEIGHT * 16 <= gpu.adapter.limits.maxComputeSharedMemorySize;
  return whole(input, {
    // Without a tile, a source's pixels would be decoded again for every tap.
    inputs: [tiled || !isSource(input.node) ? input : copy(input)],
    kernel: { name: 'convolve', code: CODE, defines: { ROWS: rows, BLENDS: blends(blend), ...(tiled && tile) } },
    streams: true,
    integers: [width, runs, width >> 1, height >> 1],
    reals: blendFactors(blend),
    needs: (region) => underKernel(region, filter),
    groups: (region) => [Math.ceil(region.width / GROUP_SIDE), Math.ceil(region.height / GROUP_SIDE)],
    bind: (cache) => ({ weights: cache.table(`2d ${width} ${keyOf(weights)}`, () => weightTable(filter, runs, rows)) }),
  });
}
