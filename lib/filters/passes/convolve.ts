// Convolution by a 2D kernel.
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
const GROUP = { width: 32, height: 4 };
// Each column of the kernel is cut into runs of up to this many weights, which the shader loads at once.
const MAX_RUN = 8;
// A kernel that works from a tile in shared memory is unrolled, which for more taps takes too long to compile.
const MAX_TILED_TAPS = 256;
// The pixels that each invocation makes. Small tiles let more workgroups run at once; with no tile, more save loads.
const PIXELS = { tiled: 4, untiled: 8 };

function weightTable({ width, height, weights }: Convolution, runs: number, rows: number): Float32Array {
  const table = new Float32Array(width * runs * MAX_RUN);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      table[(x * runs + Math.floor(y / rows)) * MAX_RUN + (y % rows)] = weights[y * width + x];
    }
  }
  return table;
}

export function convolve(input: Picture, filter: Convolution, context: Context): Picture {
  const { width, height, weights, blend } = filter;
  const runs = Math.ceil(height / MAX_RUN);
  const rows = Math.ceil(height / runs);
  const tileBytes = (GROUP.width + width - 1) * (GROUP.height * PIXELS.tiled + runs * rows - 1) * 16;
  const tiled = width * height <= MAX_TILED_TAPS && tileBytes <= context.gpu.adapter.limits.maxComputeSharedMemorySize;
  const pixels = tiled ? PIXELS.tiled : PIXELS.untiled;
  const defines = {
    ROWS: rows,
    PIXELS: pixels,
    BLENDS: blends(blend),
    ...(tiled && { WIDTH: width, RUNS: runs }),
    ...(context.mayBeInfinite && { MAY_BE_INFINITE: true }),
  };
  const key = `2d ${width} ${keyOf(weights)}`;
  return whole(input, {
    // Without a tile, a source's pixels would be decoded again for every tap.
    inputs: [tiled || !isSource(input.node) ? input : copy(input)],
    kernel: { name: 'convolve', code: CODE, defines },
    taps: width * height,
    integers: [width, runs, width >> 1, height >> 1],
    floats: blendFactors(blend),
    needs: (region) => underKernel(region, filter),
    groups: (region) => [Math.ceil(region.width / GROUP.width), Math.ceil(region.height / GROUP.height / pixels)],
    bind: (cache) => ({ weights: cache.table(key, () => weightTable(filter, runs, rows)) }),
  });
}
