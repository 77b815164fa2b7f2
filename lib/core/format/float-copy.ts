// Copies a vector or a matrix from a `Float32Array` into a block. It is written out number by number, as V8 checks both
// arrays again in each turn of a loop, which costs five times what the copy does.
import type { NumericType } from '../../shader/index.js';

/** A vector or a column-major matrix of 32-bit floats. */
export interface FloatColumns {
  readonly count: number;
  readonly rows: number;
  /** From one column of the block to the next, in words. */
  readonly stride: number;
}

/** Undefined for any other type. */
export function floatColumnsOf(type: NumericType): FloatColumns | undefined {
  const { kind, bits, rows, columns, rowStride, columnStride } = type;
  const fits = kind === 'float' && bits === 32 && rows >= 2 && rows <= 4 && rowStride === 4;
  return fits ? { count: rows * columns, rows, stride: columnStride / 4 } : undefined;
}

function copyThree(target: Float32Array, at: number, source: Float32Array, first: number): void {
  target[at] = source[first];
  target[at + 1] = source[first + 1];
  target[at + 2] = source[first + 2];
}

function copyFour(target: Float32Array, at: number, source: Float32Array, first: number): void {
  copyThree(target, at, source, first);
  target[at + 3] = source[first + 3];
}

/** `at` is in words. `source` has `count` numbers, column by column. */
export function copyColumns(target: Float32Array, at: number, source: Float32Array, columns: FloatColumns): void {
  const { count, rows, stride } = columns;
  if (count === 16) {
    copyFour(target, at, source, 0);
    copyFour(target, at + stride, source, 4);
    copyFour(target, at + 2 * stride, source, 8);
    copyFour(target, at + 3 * stride, source, 12);
  } else if (count === 9) {
    copyThree(target, at, source, 0);
    copyThree(target, at + stride, source, 3);
    copyThree(target, at + 2 * stride, source, 6);
  } else if (count === 4 && rows === 4) {
    copyFour(target, at, source, 0);
  } else if (count === 3) {
    copyThree(target, at, source, 0);
  } else {
    for (let i = 0; i < count; i++) target[at + Math.floor(i / rows) * stride + (i % rows)] = source[i];
  }
}
