// The table from which banded.glsl reads an axis, as a list of vec4s.
//
// The result's pixels go in blocks of eight, and each block reads a band of source pixels. The table starts with
// (first, end, start of weights) for each block. The weights follow: for every four source pixels, a vec4 for each of
// the block's pixels. Bands start and end on multiples of four, and are padded with zeros.
import { alignUp } from '../../base/bytes.js';
import type { Axis } from '../axis.js';

export const BLOCK = 8;
const TAPS_AT_ONCE = 4;

/** The source pixels that the first `pixels` of a row of blocks read, padding included; exact for a uniform axis. */
export function bandLength(axis: Axis, pixels: number): number {
  const padding = axis.isUniform ? axis.first(0) & (TAPS_AT_ONCE - 1) : TAPS_AT_ONCE;
  return alignUp(padding + (pixels - 1) * axis.step + axis.taps, TAPS_AT_ONCE);
}

export function bandTable(axis: Axis): Float32Array {
  const blocks = Math.ceil(axis.size / BLOCK);
  const lastOf = (block: number): number =>
    (axis.isUniform ? block * BLOCK + BLOCK : Math.min(block * BLOCK + BLOCK, axis.size)) - 1;
  let length = blocks;
  const bands = Array.from({ length: blocks }, (_, block) => {
    const first = axis.first(block * BLOCK) & -TAPS_AT_ONCE;
    const end = alignUp(axis.last(lastOf(block)) + 1, TAPS_AT_ONCE);
    // The blocks of a uniform axis all share the first one's weights.
    const start = axis.isUniform ? blocks : length;
    length = start + ((end - first) / TAPS_AT_ONCE) * BLOCK;
    return [first, end, start];
  });

  const table = new Float32Array(length * 4);
  bands.forEach(([first, end, start], block) => {
    table.set([first, end, start], block * 4);
    if (axis.isUniform && block > 0) return;
    for (let index = block * BLOCK; index <= lastOf(block); index++) {
      const weights = axis.weights(index);
      for (let i = 0, tap = axis.first(index) - first; i < weights.length; i++, tap++) {
        table[(start + (tap >> 2) * BLOCK + (index % BLOCK)) * 4 + (tap & 3)] = weights[i];
      }
    }
  });
  return table;
}
