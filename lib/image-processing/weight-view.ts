// `createWeightView`: checks plain weights, and lays them out as the extension wants them.
import { types } from 'node:util';
import { checkNumber, checkOneOf, checkOptions, expected, isRecord } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import { type ExtensionHost, type ImageOptions, type ImageView, labelOf } from '../core/index.js';
import { PHASE_RULE_NAMES } from './phase-rule.js';
import { roundCarrying, roundToHalf } from './rounding.js';
import { isNative, type Support } from './support.js';
import type { SampleWeight, Weights, WeightViewOptions } from './types.js';
import { checkSampleWeight, SAMPLE_WEIGHT_OPTIONS, separableWidth, weightStates } from './views.js';
import { createWeightTable, type KernelWeights } from './weight-table.js';

const OPTIONS = [...SAMPLE_WEIGHT_OPTIONS, 'weights', 'format', 'phaseRule', 'label'];
const FORMATS = {
  r16float: { min: -65504, max: 65504, round: roundToHalf },
  r8unorm: { min: 0, max: 1, round: (weight: number): number => Math.round(weight * 255) / 255 },
};

type WeightFormat = keyof typeof FORMATS;
type Layout = Pick<ImageOptions, 'dimension' | 'width' | 'height' | 'layers'> & { texels: Float32Array };

function readWeights(
  weights: Weights,
  path: string,
  counts: Record<string, number>,
  format: WeightFormat,
): Float32Array {
  const length = Object.values(counts).reduce((product, count) => product * count);
  if (!(Array.isArray(weights) || types.isTypedArray(weights)) || weights.length !== length) {
    const shape = Object.entries(counts).map(([name, count]) => `${count} ${name}`);
    throw expected(path, `a flat array of ${length} numbers (${shape.join(' x ')})`, weights);
  }
  const { min, max, round } = FORMATS[format];
  const rounded = new Float32Array(length);
  for (let at = 0; at < length; at++) {
    const weight: unknown = weights[at];
    const fits = typeof weight === 'number' && weight >= min && weight <= max;
    rounded[at] = round(fits ? weight : checkNumber(weight, `${path}[${at}]`, min, max));
  }
  return rounded;
}

function layOut2d(texels: Float32Array, { filterSize: { width, height }, numPhases }: SampleWeight): Layout {
  return { dimension: '2d', width, height, layers: numPhases, texels };
}

function layOutSeparable(axes: readonly Float32Array[], weight: SampleWeight): Layout {
  const phases = Math.sqrt(weight.numPhases);
  const width = separableWidth(weight);
  const texels = new Float32Array(2 * width);
  for (const [layer, axis] of axes.entries()) {
    const taps = axis.length / phases;
    for (const [at, value] of axis.entries()) {
      const [phase, tap] = [Math.floor(at / taps), at % taps];
      texels[layer * width + 4 * (phases * (tap >> 2) + phase) + (tap % 4)] = value;
    }
  }
  return { dimension: '1d', width, layers: 2, texels };
}

/** The 2D form of separable weights, in halves that keep each phase's sum. */
function multiplyOut([horizontal, vertical]: readonly Float32Array[], weight: SampleWeight): Float32Array {
  const { width, height } = weight.filterSize;
  const phases = Math.sqrt(weight.numPhases);
  const weights = new Float32Array(weight.numPhases * width * height);
  const kernel = new Float64Array(width * height);
  for (let phase = 0; phase < weight.numPhases; phase++) {
    const [left, top] = [(phase % phases) * width, Math.floor(phase / phases) * height];
    for (let at = 0; at < kernel.length; at++) {
      kernel[at] = horizontal[left + (at % width)] * vertical[top + Math.floor(at / width)];
    }
    roundCarrying(kernel, kernel.keys());
    weights.set(kernel, phase * kernel.length);
  }
  if (weights.every(Number.isFinite)) return weights;
  throw new ValidationError('weights', 'the products of the two axes are too large for 16-bit floats');
}

function checkPhaseRule(options: WeightViewOptions, numPhases: number, { phaseRule: inForce }: Support): void {
  const phaseRule = checkOneOf(options.phaseRule ?? 'specification', 'phaseRule', PHASE_RULE_NAMES);
  if (numPhases === 1 || inForce === 'unknown' || inForce === phaseRule) return;
  throw new ValidationError(
    'phaseRule',
    `the weights are laid out for the rule '${phaseRule}', but this device follows '${inForce}'; ` +
      'the kernel builders in gpu.imageProcessing.kernels lay them out for the device',
  );
}

export function createWeightView(host: ExtensionHost, support: Support, options: WeightViewOptions): ImageView {
  const { weights } = checkOptions(options, '', OPTIONS);
  const label = labelOf(options);
  const sampleWeight = checkSampleWeight(options, '', support.limits);
  const { filterSize, numPhases } = sampleWeight;
  checkPhaseRule(options, numPhases, support);
  let format = checkOneOf<WeightFormat>(options.format ?? 'r16float', 'format', ['r16float', 'r8unorm']);
  const { width, height } = filterSize;
  let layout: Layout;
  let separable: KernelWeights | undefined;
  if (isRecord(weights)) {
    const given = checkOptions(weights, 'weights', ['horizontal', 'vertical']);
    const phases = Math.sqrt(numPhases);
    const axes = [
      readWeights(given.horizontal, 'weights.horizontal', { phases, taps: width }, format),
      readWeights(given.vertical, 'weights.vertical', { phases, taps: height }, format),
    ] as const;
    if (separableWidth(sampleWeight) <= host.limits.maxImageDimension1D) {
      layout = layOutSeparable(axes, sampleWeight);
      separable = axes;
    } else {
      layout = layOut2d(multiplyOut(axes, sampleWeight), sampleWeight);
      format = 'r16float';
    }
  } else {
    const counts = { phases: numPhases, rows: height, columns: width };
    layout = layOut2d(readWeights(weights, 'weights', counts, format), sampleWeight);
  }

  const { texels, ...shape } = layout;
  const data = format === 'r8unorm' ? Uint8Array.from(texels, (weight) => Math.round(weight * 255)) : texels;
  const image = host.createImage({ ...shape, format, data, label, usage: ['sample-weight'] });
  const view = image.createView({ label, sampleWeight });
  // The caller holds only the view, so the image is disposed with it.
  view.own(image);
  const state = weightStates.get(view)!;
  state.binary = texels.every((weight) => weight === 0 || weight === 1);
  if (!isNative(support, 'textureSampleWeighted'))
    state.table = createWeightTable(host, image, sampleWeight, separable ?? texels);
  return view;
}
