// Builders that turn a filter's function into the phases of a weight view.
import { checkNumber, checkOptions, expected } from '../base/check.js';
import * as curves from '../base/curves.js';
import { ValidationError } from '../base/errors.js';
import { assumedRule, phaseOffsets } from './phase-rule.js';
import { normalizeToHalves } from './rounding.js';
import type { Support } from './support.js';
import type { WeightViewOptions } from './types.js';
import { checkNumPhases } from './views.js';

/** What every kernel builder takes. */
export interface KernelOptions {
  /** The phases of both axes, multiplied: 1, 4, 16, 64, 256 or 1024. More place the kernel more finely. Default: 1. */
  numPhases?: number;
  /** Widens the kernel. To shrink an image, give the source's size over the result's. Default: 1. */
  stretch?: number | { x: number; y: number };
}

/** A kernel as a function of the distance in texels from the sampled point to a texel's centre. */
export interface KernelFunction<Weight> extends KernelOptions {
  /** The function is zero further away than this along either axis. */
  radius: number;
  weight: Weight;
}

const COMMON = ['numPhases', 'stretch'];
const SMALLEST = 1e-3;
const NEGLIGIBLE = 1e-9;

/** One axis of a kernel: for each phase, the distance to each tap, in the function's own units. */
interface Axis {
  readonly center: number;
  readonly taps: number;
  readonly distances: readonly (readonly number[])[];
}

function stretchOf({ stretch = 1 }: KernelOptions): { x: number; y: number } {
  if (typeof stretch !== 'object') return { x: checkNumber(stretch, 'stretch', SMALLEST), y: stretch };
  const { x, y } = checkOptions(stretch, 'stretch', ['x', 'y']);
  return { x: checkNumber(x, 'stretch.x', SMALLEST), y: checkNumber(y, 'stretch.y', SMALLEST) };
}

/** `closed` says whether a tap at exactly `radius` counts. */
function layOutAxis(offsets: readonly number[], radius: number, stretch: number, closed: boolean, limit: number): Axis {
  const reach = radius * stretch + (closed ? NEGLIGIBLE : -NEGLIGIBLE);
  const center = Math.max(Math.floor(reach - Math.min(...offsets)), 0);
  const taps = center + 1 + Math.max(Math.floor(reach + Math.max(...offsets)), 0);
  if (taps > limit) {
    throw new ValidationError(
      'options',
      `the kernel needs ${taps} taps, past the limit of ${limit}; use several passes`,
    );
  }
  const distances = offsets.map((offset) =>
    Array.from({ length: taps }, (_, tap) => (tap - center - offset) / stretch),
  );
  return { center, taps, distances };
}

function packPhases(phases: readonly (readonly number[])[]): Float32Array {
  const packed = new Float32Array(phases.length * phases[0].length);
  for (const [index, values] of phases.entries()) {
    const weights = Float64Array.from(values);
    if (!(Math.abs(curves.sumOf(weights)) > NEGLIGIBLE * weights.reduce((sum, each) => sum + Math.abs(each), 0))) {
      throw new ValidationError('options', `the weights of phase ${index} sum to zero, so they cannot be normalised`);
    }
    normalizeToHalves(weights);
    packed.set(weights, index * weights.length);
  }
  return packed;
}

/** Each method returns what `createWeightView` takes, laid out for the device, with every phase summing to one. */
export class Kernels {
  readonly #support: Support;

  /** @internal */
  constructor(support: Support) {
    this.#support = support;
  }

  /** A Gaussian that reaches ceil(3 sigma) texels. */
  gaussian(options: KernelOptions & { sigma: number }): WeightViewOptions {
    const sigma = checkNumber(checkOptions(options, '', [...COMMON, 'sigma']).sigma, 'sigma', 0.05);
    return this.#separable(options, true, curves.gaussian(sigma));
  }

  /** The mean over a box that is `stretch` texels wide. A texel that is partly inside counts in part. */
  box(options: KernelOptions = {}): WeightViewOptions {
    const { x, y } = stretchOf(checkOptions(options, '', COMMON));
    return this.#separable({ numPhases: options.numPhases }, false, curves.box(x), curves.box(y));
  }

  /** Bilinear interpolation. */
  triangle(options: KernelOptions = {}): WeightViewOptions {
    return this.#separable(checkOptions(options, '', COMMON), false, curves.TRIANGLE);
  }

  /** The sharp cubic that passes through every texel. */
  catmullRom(options: KernelOptions = {}): WeightViewOptions {
    return this.#separable(checkOptions(options, '', COMMON), false, curves.CATMULL_ROM);
  }

  /** Mitchell and Netravali's softer cubic, which rings less. */
  mitchell(options: KernelOptions = {}): WeightViewOptions {
    return this.#separable(checkOptions(options, '', COMMON), false, curves.MITCHELL);
  }

  /** A windowed sinc of `lobes` lobes; by default 3. */
  lanczos(options: KernelOptions & { lobes?: number } = {}): WeightViewOptions {
    const lobes = checkNumber(checkOptions(options, '', [...COMMON, 'lobes']).lobes ?? 3, 'lobes', 1);
    return this.#separable(options, false, curves.lanczos(lobes));
  }

  /** A separable kernel from any function, which serves both axes. */
  fromFunction(options: KernelFunction<(x: number) => number>): WeightViewOptions {
    return this.#separable(options, true, checkFunction(options));
  }

  /** A kernel from any function of both axes. */
  fromFunction2d(options: KernelFunction<(x: number, y: number) => number>): WeightViewOptions {
    const { radius, weight } = checkFunction(options);
    const [shape, across, down] = this.#layOut(options, true, radius, radius);
    const at = (x: number, y: number): number =>
      Math.max(Math.abs(x), Math.abs(y)) > radius + NEGLIGIBLE ? 0 : weight(x, y);
    const phases = down.distances.flatMap((ys) =>
      across.distances.map((xs) => ys.flatMap((y) => xs.map((x) => at(x, y)))),
    );
    return { ...shape, weights: packPhases(phases) };
  }

  #separable(options: KernelOptions, closed: boolean, across: curves.Curve, down = across): WeightViewOptions {
    const [shape, ...axes] = this.#layOut(options, closed, across.radius, down.radius);
    const [horizontal, vertical] = [across, down].map(({ radius, weight }, axis) => {
      const reach = radius + (closed ? NEGLIGIBLE : -NEGLIGIBLE);
      return packPhases(axes[axis].distances.map((xs) => xs.map((x) => (Math.abs(x) > reach ? 0 : weight(x)))));
    });
    return { ...shape, weights: { horizontal, vertical } };
  }

  #layOut(
    options: KernelOptions,
    closed: boolean,
    radiusX: number,
    radiusY: number,
  ): [Omit<WeightViewOptions, 'weights'>, Axis, Axis] {
    const { limits } = this.#support;
    const phaseRule = assumedRule(this.#support.phaseRule);
    const numPhases = checkNumPhases(options.numPhases ?? 1, 'numPhases', limits);
    const offsets = phaseOffsets(phaseRule, Math.sqrt(numPhases));
    const stretch = stretchOf(options);
    const across = layOutAxis(offsets, radiusX, stretch.x, closed, limits.maxWeightFilterDimension.width);
    const down = layOutAxis(offsets, radiusY, stretch.y, closed, limits.maxWeightFilterDimension.height);
    const filterSize = { width: across.taps, height: down.taps };
    return [{ filterSize, filterCenter: { x: across.center, y: down.center }, numPhases, phaseRule }, across, down];
  }
}

function checkFunction<Point extends number[]>(
  options: KernelFunction<(...point: Point) => number>,
): KernelFunction<(...point: Point) => number> {
  const { radius, weight } = checkOptions(options, '', [...COMMON, 'radius', 'weight']);
  if (typeof weight !== 'function') throw expected('weight', 'a function', weight);
  return {
    radius: checkNumber(radius, 'radius', 0),
    weight: (...point) => {
      const value = weight(...point);
      return Number.isFinite(value) ? value : checkNumber(value, `weight(${point.join(', ')})`);
    },
  };
}
