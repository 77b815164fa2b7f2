// The steps that make each pixel from those around it.
import { types } from 'node:util';
import { checkInteger, checkNumber, checkOptions, expected, isRecord } from '../../base/check.js';
import { gaussian, sumOf } from '../../base/curves.js';
import { fixedAxis, normalized } from '../axis.js';
import { FILTER_LIMITS } from '../limits.js';
import { type Blend, FILTERED } from '../passes/blend.js';
import { convolve as convolvePass } from '../passes/convolve.js';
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

function separableStep(
  [horizontal, vertical]: readonly Float32Array[],
  rest: Omit<SeparableFilter, 'across' | 'down'> = {},
): Step {
  const convolutions = [
    { width: horizontal.length, height: 1, weights: horizontal, blend: FILTERED },
    { width: 1, height: vertical.length, weights: vertical, blend: rest.blend ?? FILTERED },
  ];
  return {
    mixes: true,
    convolutions: rest.extreme ? undefined : convolutions,
    apply: (input, context) =>
      separable(
        input,
        { across: fixedAxis(input.width, horizontal), down: fixedAxis(input.height, vertical), ...rest },
        context,
      ),
  };
}

function gaussianWeights(sigma: number): Float32Array[] {
  const { radius, weight } = gaussian(checkNumber(sigma, 'sigma', 0, FILTER_LIMITS.sigma));
  const weights = normalized(new Float64Array(2 * radius + 1).map((_, i) => (i === radius ? 1 : weight(i - radius))));
  return [weights, weights];
}

function boxWeights(options: RadiusOptions): Float32Array[] {
  const { radius } = checkOptions(options, '', ['radius']);
  const box = (reach: unknown, path: string): Float32Array => {
    const taps = 2 * checkInteger(reach, path, 0, FILTER_LIMITS.radius) + 1;
    return new Float32Array(taps).fill(1 / taps);
  };
  if (!isRecord(radius)) return [box(radius, 'radius'), box(radius, 'radius')];
  checkOptions(radius, 'radius', ['x', 'y']);
  return [box(radius.x, 'radius.x'), box(radius.y, 'radius.y')];
}

export function blur(options: BlurOptions): Step {
  return separableStep(gaussianWeights(checkOptions(options, '', ['sigma']).sigma));
}

export function sharpen(options: SharpenOptions): Step {
  const { sigma = 1, amount = 1 } = checkOptions(options, '', ['sigma', 'amount']);
  checkNumber(amount, 'amount', 0, 100);
  const blend: Blend = { filtered: [-amount, -amount], unfiltered: [1 + amount, 1 + amount] };
  return separableStep(gaussianWeights(sigma), { blend });
}

export function boxBlur(options: RadiusOptions): Step {
  return separableStep(boxWeights(options));
}

export function morphology(options: RadiusOptions, extreme: 'min' | 'max'): Step {
  return separableStep(boxWeights(options), { extreme });
}

function checkWeights(value: unknown, path: string, min: number, max: number): Float32Array {
  const isList = Array.isArray(value) || types.isTypedArray(value);
  if (!isList || value.length < min || value.length > max) {
    throw expected(path, `an array of ${min === max ? min : `${min} to ${max}`} numbers`, value);
  }
  return new Float32Array(value.length).map((_, i) => checkNumber(value[i], `${path}[${i}]`, -MAX_WEIGHT, MAX_WEIGHT));
}

/** A kernel's gain brightens or darkens the colour. It is kept from alpha, so that what was opaque stays so. */
function keepingAlpha(factors: readonly Float32Array[]): Blend {
  const [sum, magnitude] = [(value: number): number => value, Math.abs].map((measure) =>
    factors.reduce((product, weights) => product * sumOf(weights.map(measure)), 1),
  );
  if (sum > magnitude * LEAST_SUM) return { ...FILTERED, filtered: [1, 1 / sum] };
  return { filtered: [1, 0], unfiltered: [0, 1] };
}

export function convolve(options: ConvolveOptions): Step {
  const { weights } = checkOptions(options, '', ['width', 'height', 'weights']);
  if (!isRecord(weights)) {
    const width = checkInteger(options.width, 'width', 1, FILTER_LIMITS.kernelSide);
    const height = checkInteger(options.height, 'height', 1, FILTER_LIMITS.kernelSide);
    const values = checkWeights(weights, 'weights', width * height, width * height);
    const filter = { width, height, weights: values, blend: keepingAlpha([values]) };
    return { mixes: true, convolutions: [filter], apply: (input, context) => convolvePass(input, filter, context) };
  }
  const given: Record<string, unknown> = checkOptions(weights, 'weights', ['horizontal', 'vertical']);
  const axes = (['width', 'height'] as const).map((side) => {
    const name = side === 'width' ? 'horizontal' : 'vertical';
    const values = checkWeights(given[name], `weights.${name}`, 1, MAX_TAPS);
    if ((options[side] ?? values.length) === values.length) return values;
    throw expected(side, `${values.length}, the length of weights.${name}`, options[side]);
  });
  return separableStep(axes, { blend: keepingAlpha(axes) });
}
