// The matrix that takes linear light from any RGB primaries to those of sRGB.

/** Three rows of three. */
export type Matrix = readonly (readonly number[])[];

/** The CIE x and y of white, red, green and blue, in the order of a PNG's cHRM chunk. */
export type Chromaticities = readonly number[];

export const D65 = [0.3127, 0.329];
export const SRGB: Chromaticities = [...D65, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06];

/** From XYZ to cone responses, in which one white is adapted to another, as ICC profiles do it. */
const BRADFORD: Matrix = [
  [0.8951, 0.2664, -0.1614],
  [-0.7502, 1.7135, 0.0367],
  [0.0389, -0.0685, 1.0296],
];

// Programs round sRGB's own chromaticities in different ways.
const SAME_AS_SRGB = 2e-3;

function matrixOf(element: (row: number, column: number) => number): Matrix {
  return [0, 1, 2].map((row) => [0, 1, 2].map((column) => element(row, column)));
}

function dot(a: readonly number[], b: readonly number[]): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

function multiply(a: Matrix, b: Matrix): Matrix {
  return matrixOf((row, column) => dot(a[row], [b[0][column], b[1][column], b[2][column]]));
}

function invert(m: Matrix): Matrix {
  const at = (row: number, column: number): number => m[row % 3][column % 3];
  const cofactors = matrixOf((i, j) => at(i + 1, j + 1) * at(i + 2, j + 2) - at(i + 1, j + 2) * at(i + 2, j + 1));
  return matrixOf((row, column) => cofactors[column][row] / dot(m[0], cofactors[0]));
}

/** From RGB to cone responses, scaled so that RGB's white gives (1, 1, 1). */
function toCones(xy: Chromaticities): Matrix {
  const [white, ...primaries] = [0, 2, 4, 6].map((i) =>
    BRADFORD.map((row) => dot(row, [xy[i], xy[i + 1], 1 - xy[i] - xy[i + 1]])),
  );
  const unscaled = matrixOf((cone, primary) => primaries[primary][cone] / white[cone]);
  const strengths = invert(unscaled).map((row) => dot(row, [1, 1, 1]));
  return matrixOf((cone, primary) => unscaled[cone][primary] * strengths[primary]);
}

/** Undefined for sRGB's own primaries, and for ones that span no gamut, which viewers ignore too. */
export function matrixToSrgb(chromaticities: Chromaticities): Matrix | undefined {
  const matrix = multiply(invert(toCones(SRGB)), toCones(chromaticities));
  const offsets = matrixOf((row, column) => Math.abs(matrix[row][column] - Number(row === column))).flat();
  return offsets.every(Number.isFinite) && Math.max(...offsets) > SAME_AS_SRGB ? matrix : undefined;
}
