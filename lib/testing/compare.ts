// Compares two pictures of one size, and draws where they differ.
import { Differences } from './differences.js';
import type { Rgba } from './rgba.js';

/** When a pixel counts as different. */
export interface Criteria {
  /** In 8-bit levels. */
  readonly tolerance: number;
  /** pixelmatch's threshold. A pixel past the tolerance then counts only if pixelmatch sees it too. */
  readonly threshold: number | undefined;
}

export interface Comparison {
  readonly differences: Differences;
  /** A picture of where they differ. */
  draw(): Rgba;
}

const FAILING = [255, 0, 64];
const TOLERATED = [255, 200, 0];

function wordsOf({ data }: Rgba): Int32Array {
  return new Int32Array(data.buffer, data.byteOffset, data.length / 4);
}

function largestDifference(a: Uint8Array, b: Uint8Array, at: number): number {
  return Math.max(
    Math.abs(a[at] - b[at]),
    Math.abs(a[at + 1] - b[at + 1]),
    Math.abs(a[at + 2] - b[at + 2]),
    Math.abs(a[at + 3] - b[at + 3]),
  );
}

/** Opaque where a difference is visible and is not an antialiased edge. */
async function visibleMask(actual: Rgba, golden: Rgba, threshold: number): Promise<Uint8Array> {
  const { default: pixelmatch } = await import('pixelmatch');
  const mask = new Uint8Array(actual.data.length);
  pixelmatch(actual.data, golden.data, mask, actual.width, actual.height, { threshold, diffMask: true });
  return mask;
}

function findDifferences(actual: Rgba, golden: Rgba, tolerance: number, mask: Uint8Array | undefined): Differences {
  const { width, height, data } = actual;
  const [a, b] = [wordsOf(actual), wordsOf(golden)];
  const differences = new Differences();
  for (let y = 0, pixel = 0; y < height; y++) {
    for (let x = 0; x < width; x++, pixel++) {
      if (a[pixel] === b[pixel] || mask?.[pixel * 4 + 3] === 0) continue;
      const amount = largestDifference(data, golden.data, pixel * 4);
      if (amount > tolerance) differences.add(x, y, amount);
    }
  }
  return differences;
}

/** The golden, faded, under the pixels that fail and those that differ but are tolerated. */
function drawDifferences(actual: Rgba, golden: Rgba, tolerance: number, mask: Uint8Array | undefined): Rgba {
  const data = new Uint8Array(actual.data.length).fill(255);
  for (let at = 0; at < data.length; at += 4) {
    const amount = largestDifference(actual.data, golden.data, at);
    const color = amount > tolerance && mask?.[at + 3] !== 0 ? FAILING : TOLERATED;
    const faded = 160 + (golden.data[at] + 2 * golden.data[at + 1] + golden.data[at + 2]) / 12;
    for (let c = 0; c < 3; c++) data[at + c] = amount === 0 ? faded : color[c];
  }
  return { ...actual, data };
}

export function isIdentical(a: Rgba, b: Rgba): boolean {
  return a.width === b.width && Buffer.compare(a.data, b.data) === 0;
}

export async function compare(actual: Rgba, golden: Rgba, { tolerance, threshold }: Criteria): Promise<Comparison> {
  const mask = threshold === undefined ? undefined : await visibleMask(actual, golden, threshold);
  return {
    differences: findDifferences(actual, golden, tolerance, mask),
    draw: () => drawDifferences(actual, golden, tolerance, mask),
  };
}
