// Block matching between two pictures.
import { checkInteger, checkOneOf, checkOptions } from '../base/check.js';
import { ValidationError, withCallerStack } from '../base/errors.js';
import type { Device } from '../index.js';
import bestOffsetCode from './glsl/best-offset.glsl';
import blockErrorsCode from './glsl/block-errors.glsl';
import { type Picture, type Rect, type Source, underKernel, whole } from './graph.js';
import { type FilterInput, sourceOf } from './input.js';
import { type ColorSpace, floatLayout } from './layout.js';
import { withInputs } from './open.js';
import { checkSettings, type FilterOptions } from './options.js';
import { perPixel, perPixelKernel } from './passes/per-pixel.js';
import { run } from './run.js';
import { schedule } from './schedule.js';

/** The options of `findMotion`. */
export interface MotionOptions extends Pick<FilterOptions, 'maxPixels' | 'stripBytes'> {
  /** The side of a block, from 1 to 64 pixels. Default: 16. */
  blockSize?: number;
  /** The furthest that a block is looked for along each axis, up to 64 pixels. Default: 16. */
  range?: number;
  /** The sum of absolute differences, or of squared ones. Default: `'sad'`. */
  metric?: 'sad' | 'ssd';
}

/** Where each block of one picture went in another. Blocks go row by row; the last of each row and column may be smaller. */
export interface Motion {
  columns: number;
  rows: number;
  blockSize: number;
  /** For each block, x and y: what to add to its position in the first picture to find it in the second. */
  vectors: Int32Array;
  /** For each block, the error at that offset: summed over RGBA as values from 0 to 1, and averaged over the pixels. */
  errors: Float32Array;
}

type Search = Required<Pick<MotionOptions, 'blockSize' | 'range' | 'metric'>>;

const BLOCK_ERRORS = perPixelKernel('block errors', blockErrorsCode);
const BEST_OFFSET = perPixelKernel('best offset', bestOffsetCode);

/** The cells of a grid that `region` touches, where each is `from` pixels a side there and `to` in the result. */
function cellsUnder(region: Rect, from: number, to: number): Rect {
  const [x, y] = [region.x, region.y].map((start) => Math.floor(start / from) * to);
  const [right, bottom] = [region.x + region.width, region.y + region.height].map((end) => Math.ceil(end / from) * to);
  return { x, y, width: right - x, height: bottom - y };
}

function bestOffsets(first: Source, second: Source, { blockSize, range, metric }: Search): Picture {
  const side = 2 * range + 1;
  const grid = cellsUnder(whole(first, first), blockSize, 1);
  const integers = [blockSize, range, first.width, first.height];
  const errors = perPixel(cellsUnder(grid, 1, side), {
    inputs: [whole(first, first), whole(second, second)],
    kernel: { ...BLOCK_ERRORS, defines: { SQUARED: String(metric === 'ssd') } },
    integers,
    taps: 2 * blockSize * blockSize,
    needs(region, input) {
      const blocks = cellsUnder(region, side, blockSize);
      return input === 0 ? blocks : underKernel(blocks, { width: side, height: side });
    },
  });
  return perPixel(grid, {
    inputs: [errors],
    kernel: BEST_OFFSET,
    integers,
    taps: side * side,
    needs: (region) => cellsUnder(region, 1, side),
  });
}

function toMotion({ width: columns, height: rows }: Picture, blockSize: number, found: Float32Array): Motion {
  const vectors = new Int32Array(columns * rows * 2).map((_, i) => found[(i >> 1) * 4 + (i & 1)]);
  const errors = new Float32Array(columns * rows).map((_, i) => found[i * 4 + 2]);
  return { columns, rows, blockSize, vectors, errors };
}

/**
 * Finds where each block of `first` went in `second`, by trying every whole offset in range. Of equal matches, the
 * shortest wins. Pixels are compared as `first` encodes them, premultiplied.
 * @example const { vectors } = await findMotion(gpu, 'frame1.png', 'frame2.png', { range: 8 });
 */
export function findMotion(
  gpu: Device,
  first: FilterInput,
  second: FilterInput,
  options: MotionOptions = {},
): Promise<Motion> {
  return withCallerStack(() => {
    checkOptions(options, '', ['blockSize', 'range', 'metric', 'maxPixels', 'stripBytes']);
    const { blockSize = 16, range = 16, metric = 'sad', ...rest } = options;
    const settings = checkSettings(gpu, rest);
    const search = {
      blockSize: checkInteger(blockSize, 'blockSize', 1, 64),
      range: checkInteger(range, 'range', 0, 64),
      metric: checkOneOf(metric, 'metric', ['sad', 'ssd']),
    };
    return withInputs(settings, { first, second }, async ([{ source: from }, { source: to }]) => {
      if (from.width !== to.width || from.height !== to.height) {
        throw new ValidationError(
          'second',
          `it is ${to.width}x${to.height}, but the first is ${from.width}x${from.height}`,
        );
      }
      const working: ColorSpace = { transfer: from.layout.transfer, premultiplied: true };
      const picture = bestOffsets(sourceOf(from, 0), sourceOf(to, 1), search);
      const operations = schedule(picture, { layout: floatLayout(working), isImage: false }, working, settings.budget);
      const found = new Float32Array(picture.width * picture.height * 4);
      await run(gpu, operations, [from, to], { result: new Uint8Array(found.buffer) });
      return toMotion(picture, blockSize, found);
    });
  });
}
