// A second copy of a kernel's weights, in a buffer, for paths/emulated/weighted.glsl. Reading them from the image takes
// as many texture fetches again as the taps do.
//
// After a header, each row of the table holds the weights of four columns. The phase varies fastest, which keeps close
// together what neighbouring pixels load at one time:
//
//   2D         [strip][y][phase]
//   separable  [strip][phase] of horizontal weights, then [y][phase] with a vertical weight at the start of each row
import type { Buffer, ExtensionHost, Image } from '../core/index.js';
import type { SampleWeight } from './types.js';

/** The header's first word, as weighted.glsl names it. IMAGE means that the table is not to be used. */
const FORMS = { IMAGE: 0, ONE_PHASE: 1, PHASED: 2, SEPARABLE: 3 };
/** With the header, the 16 KiB that every device allows a uniform block. */
const UNIFORM_ROWS = 1023;

/** The table in GLSL. Its start is also bound as a uniform block, which is faster where all invocations load one row. */
export const TABLE_BLOCKS = {
  whole: '{ int form; vec4 rows[]; }',
  start: `{ int form; vec4 rows[${UNIFORM_ROWS}]; }`,
};

/** 2D, as [phase][row][column], or the two axes, each as [phase][tap]. */
export type KernelWeights = Float32Array | readonly [horizontal: Float32Array, vertical: Float32Array];

/** Returns a table with its header filled in, and a view of the rows that follow. */
function allocate(form: number, rows: number): [Float32Array, Float32Array] {
  const table = new Float32Array(4 * (1 + Math.max(rows, UNIFORM_ROWS)));
  new Int32Array(table.buffer)[0] = form;
  return [table, table.subarray(4)];
}

function pack2d(
  { filterSize, numPhases }: SampleWeight,
  weightAt: (phase: number, x: number, y: number) => number,
): Float32Array {
  const { width, height } = filterSize;
  const count = Math.ceil(width / 4) * height * numPhases;
  const [table, rows] = allocate(numPhases === 1 && count <= UNIFORM_ROWS ? FORMS.ONE_PHASE : FORMS.PHASED, count);
  for (let phase = 0; phase < numPhases; phase++) {
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++)
        rows[4 * (((x >> 2) * height + y) * numPhases + phase) + (x % 4)] = weightAt(phase, x, y);
    }
  }
  return table;
}

function pack(shape: SampleWeight, weights: KernelWeights): Float32Array {
  const { width, height } = shape.filterSize;
  if (ArrayBuffer.isView(weights)) return pack2d(shape, (phase, x, y) => weights[(phase * height + y) * width + x]);
  const [horizontal, vertical] = weights;
  if (shape.numPhases === 1) return pack2d(shape, (_, x, y) => horizontal[x] * vertical[y]);
  const [phases, strips] = [Math.sqrt(shape.numPhases), Math.ceil(width / 4)];
  const [table, rows] = allocate(FORMS.SEPARABLE, (strips + height) * phases);
  for (let phase = 0; phase < phases; phase++) {
    for (let x = 0; x < width; x++) rows[4 * ((x >> 2) * phases + phase) + (x % 4)] = horizontal[phase * width + x];
    for (let y = 0; y < height; y++) rows[4 * ((strips + y) * phases + phase)] = vertical[phase * height + y];
  }
  return table;
}

/** A table for the views that have none. */
export function createEmptyTable(host: ExtensionHost): Buffer {
  return host.createBuffer({ data: allocate(FORMS.IMAGE, 0)[0] });
}

/** The table lives as long as `image`. A write to the image clears the table, which sends shaders back to the image. */
export function createWeightTable(
  host: ExtensionHost,
  image: Image,
  shape: SampleWeight,
  weights: KernelWeights,
): Buffer {
  const table = host.createBuffer({ data: pack(shape, weights) });
  image.own(table);
  host.clearWhenWritten(image, table);
  return table;
}
