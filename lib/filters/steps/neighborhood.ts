// The steps that make each pixel from those around it.
import { types } from 'node:util';
import { checkInteger, checkNumber, checkOptions, expected, isRecord } from '../../base/check.js';
import { gaussian, sumOf } from '../../base/curves.js';
import { keyOf, normalized, uniformAxis } from '../axis.js';
import { FILTER_LIMITS } from '../limits.js';
import { type Blend, FILTERED } from '../passes/blend.js';
import { type Convolution, convolve as convolvePass } from '../passes/convolve.js';
import { separable, type SeparableFilter } from '../passes/separable.js';
import type { Step } from './step.js';

/** The options of `blur`. */
export interface BlurOptions {
  /** The Gaussian's standard deviation, in pixels. It reaches ceil(3 sigma) pixels. */
  sigma: number;
}

/** The options of `sharpen`. */
export interface SharpenOptions {
  /** Of the blur that is subtracted. Default: 1. */
  sigma?: number;
  /** How much of the difference from that blur is added. Default: 1. */
  amount?: number;
}

/** The options of `boxBlur`, `dilate` and `erode`. */
export interface RadiusOptions {
  /** How many pixels the box reaches from its centre: one number, or one for each axis. */
  radius: number | { x: number; y: number };
}

/** The options of `convolve`. The centre is at (floor(width / 2), floor(height / 2)). */
export type ConvolveOptions =
  | { width: number; height: number; /** Row by row. */ weights: ArrayLike<number> }
  | { width?: number; height?: number; weights: { horizontal: ArrayLike<number>; vertical: ArrayLike<number> } };

const MAX_WEIGHT = 2 ** 32;
const MAX_TAPS = 2 * FILTER_LIMITS.radius + 1;
// A kernel whose weights sum to less than this share of their magnitudes finds edges, and averages nothing.
const LEAST_SUM = 1e-4;

type AxisWeights = readonly [horizontal: Float32Array, vertical: Float32Array];

/** `weights` is called only to make a plan, which most runs of a filter find ready. */
function separableStep(
  key: string,
  weights: () => AxisWeights,
  { extreme, blend = FILTERED }: Pick<SeparableFilter, 'extreme' | 'blend'> = {},
): Step {
  const convolutions = (): Convolution[] => {
    const [horizontal, vertical] = weights();
    return [
      { width: horizontal.length, height: 1, weights: horizontal, blend: FILTERED },
      { width: 1, height: vertical.length, weights: vertical, blend },
    ];
  };
  return {
    key,
    mixes: true,
    convolutions: extreme ? undefined : convolutions,
    apply(input, context) {
      const [horizontal, vertical] = weights();
      const [across, down] = [uniformAxis(input.width, horizontal), uniformAxis(input.height, vertical)];
      return separable(input, { across, down, extreme, blend }, context);
    },
  };
}

function checkSigma(sigma: unknown): number {
  return checkNumber(sigma, 'sigma', 0, FILTER_LIMITS.sigma);
}

function gaussianWeights(sigma: number): AxisWeights {
  const { radius, weight } = gaussian(sigma);
  // The centre is set apart because a sigma of 0 would make it NaN.
  const weights = normalized(new Float64Array(2 * radius + 1).map((_, i) => (i === radius ? 1 : weight(i - radius))));
  return [weights, weights];
}

export function blur(options: BlurOptions): Step {
  const sigma = checkSigma(checkOptions(options, '', ['sigma']).sigma);
  return separableStep(`blur ${sigma}`, () => gaussianWeights(sigma));
}

export function sharpen(options: SharpenOptions): Step {
  const { sigma = 1, amount = 1 } = checkOptions(options, '', ['sigma', 'amount']);
  checkSigma(sigma);
  checkNumber(amount, 'amount', 0, 100);
  const blend: Blend = { filtered: [-amount, -amount], unfiltered: [1 + amount, 1 + amount] };
  return separableStep(`sharpen ${sigma} ${amount}`, () => gaussianWeights(sigma), { blend });
}

function checkRadius(options: RadiusOptions): [x: number, y: number] {
  const { radius } = checkOptions(options, '', ['radius']);
  const check = (value: unknown, path: string): number => checkInteger(value, path, 0, FILTER_LIMITS.radius);
  if (!isRecord(radius)) return [check(radius, 'radius'), check(radius, 'radius')];
  checkOptions(radius, 'radius', ['x', 'y']);
  return [check(radius.x, 'radius.x'), check(radius.y, 'radius.y')];
}

function boxWeights(radius: number): Float32Array {
  const taps = 2 * radius + 1;
  return new Float32Array(taps).fill(1 / taps);
}

/** The mean of a box around each pixel, or else its least or greatest value. */
export function box(options: RadiusOptions, extreme?: 'min' | 'max'): Step {
  const [x, y] = checkRadius(options);
  return separableStep(`box ${x} ${y} ${extreme}`, () => [boxWeights(x), boxWeights(y)], { extreme });
}

function checkWeights(value: unknown, path: string, min: number, max: number): Float32Array {
  const isList = Array.isArray(value) || types.isTypedArray(value);
  if (!isList || value.length < min || value.length > max) {
    throw expected(path, `an array of ${min === max ? min : `${min} to ${max}`} numbers`, value);
  }
  return new Float32Array(value.length).map((_, i) => checkNumber(value[i], `${path}[${i}]`, -MAX_WEIGHT, MAX_WEIGHT));
}

/**
 * A kernel's gain brightens or darkens the colour. It is kept from alpha, so that what was opaque stays so. A separable
 * kernel is given as its two factors.
 */
function keepingAlpha(...factors: Float32Array[]): Blend {
  const sum = factors.reduce((product, weights) => product * sumOf(weights), 1);
  const magnitude = factors.reduce((product, weights) => product * sumOf(weights.map(Math.abs)), 1);
  if (sum > magnitude * LEAST_SUM) return { ...FILTERED, filtered: [1, 1 / sum] };
  return { filtered: [1, 0], unfiltered: [0, 1] };
}

function convolve2d(options: ConvolveOptions): Step {
  const width = checkInteger(options.width, 'width', 1, FILTER_LIMITS.kernelSide);
  const height = checkInteger(options.height, 'height', 1, FILTER_LIMITS.kernelSide);
  const weights = checkWeights(options.weights, 'weights', width * height, width * height);
  const kernel = (): Convolution => ({ width, height, weights, blend: keepingAlpha(weights) });
  return {
    key: `convolve ${width} ${keyOf(weights)}`,
    mixes: true,
    convolutions: () => [kernel()],
    apply: (input, context) => convolvePass(input, kernel(), context),
  };
}

export function convolve(options: ConvolveOptions): Step {
  const { weights } = checkOptions(options, '', ['width', 'height', 'weights']);
  if (!isRecord(weights)) return convolve2d(options);
  const given: Record<string, unknown> = checkOptions(weights, 'weights', ['horizontal', 'vertical']);
  const checkAxis = (name: string, side: 'width' | 'height'): Float32Array => {
    const values = checkWeights(given[name], `weights.${name}`, 1, MAX_TAPS);
    if ((options[side] ?? values.length) === values.length) return values;
    throw expected(side, `${values.length}, the length of weights.${name}`, options[side]);
  };
  const [horizontal, vertical] = [checkAxis('horizontal', 'width'), checkAxis('vertical', 'height')];
  const key = `separable ${horizontal.length} ${keyOf(horizontal)}${keyOf(vertical)}`;
  return separableStep(key, () => [horizontal, vertical], { blend: keepingAlpha(horizontal, vertical) });
}
