// Weight images, block-match images, and the rules of VkImageViewSampleWeightCreateInfoQCOM.
import { alignUp } from '../base/bytes.js';
import { checkInteger, checkOptions, checkRule, childPath, expected } from '../base/check.js';
import * as vk from '../binding/vk.js';
import type {
  Buffer,
  Extension,
  Image,
  ImageShape,
  ImageView,
  ViewDimension,
  ViewDraft,
  ViewOptions,
} from '../core/index.js';
import { checkExtent, isNative, type Support, takesFormat } from './support.js';
import type { ImageProcessingLimits, SampleWeight } from './types.js';

export const SAMPLE_WEIGHT_OPTIONS = ['filterSize', 'filterCenter', 'numPhases'];

interface WeightState extends SampleWeight {
  readonly separable: boolean;
  /** Whether every weight is 0 or 1; unknown for an image that the caller filled. */
  binary?: boolean;
  /** The buffer of weight-table.ts. Only a view from `createWeightView` has one, and only on the emulated path. */
  table?: Buffer;
}

export const weightStates = new WeakMap<ImageView, WeightState>();

const structRule = (rule: string): string => `VUID-VkImageViewSampleWeightCreateInfoQCOM-${rule}`;

export function checkNumPhases(value: unknown, path: string, { maxWeightFilterPhases }: ImageProcessingLimits): number {
  if (typeof value !== 'number' || value < 1 || value !== 4 ** Math.round(Math.log2(value) / 2) || value === Infinity) {
    throw expected(path, 'a power of two, squared: 1, 4, 16, 64 and so on', value, structRule('numPhases-06962'));
  }
  return checkInteger(value, path, 1, maxWeightFilterPhases, structRule('numPhases-06963'));
}

export function checkSampleWeight(given: SampleWeight, path: string, limits: ImageProcessingLimits): SampleWeight {
  const [sizePath, centerPath] = [childPath(path, 'filterSize'), childPath(path, 'filterCenter')];
  const sizeRules = [structRule('filterSize-06958'), structRule('filterSize-06959')] as const;
  const filterSize = checkExtent(given.filterSize, sizePath, limits.maxWeightFilterDimension, sizeRules);
  const center = checkOptions(given.filterCenter, centerPath, ['x', 'y']);
  function checkCenter(axis: 'x' | 'y', size: number, rule: string): number {
    const value = center[axis];
    return checkInteger(value, `${centerPath}.${axis}`, 0, size - 1, value >= size ? structRule(rule) : undefined);
  }
  return {
    filterSize,
    filterCenter: {
      x: checkCenter('x', filterSize.width, 'filterCenter-06960'),
      y: checkCenter('y', filterSize.height, 'filterCenter-06961'),
    },
    numPhases: checkNumPhases(given.numPhases, childPath(path, 'numPhases'), limits),
  };
}

/** The width that Vulkan asks of a separable weight image, which is more than the weights fill. */
export function separableWidth({ filterSize, numPhases }: SampleWeight): number {
  return numPhases * Math.max(alignUp(filterSize.width, 4), filterSize.height);
}

function rule(holds: boolean, path: string, problem: string, number: string): void {
  checkRule(holds, path, problem, `VUID-VkImageViewCreateInfo-pNext-${number}`);
}

/** A view of weights is an array, even where it has one layer. */
function weightDimension(image: Image, options: ViewOptions): ViewDimension {
  const own = ({ '1d': '1d-array', '2d': '2d-array', cube: '2d-array', '3d': '3d' } as const)[image.dimension];
  const { dimension = own } = options;
  const arrayed = dimension === '1d-array' || dimension === '2d-array';
  rule(arrayed, 'dimension', "a view of weights is a '1d-array' or a '2d-array'", '06949');
  const problem = `${image.description} is ${image.dimension}, so it has no ${dimension} view`;
  rule(dimension === own, 'dimension', problem, dimension === '1d-array' ? '06950' : '06953');
  return dimension;
}

function checkView({ image, range }: ViewDraft, weight: SampleWeight, limits: ImageProcessingLimits): void {
  const { description, width, height, dimension } = image;
  const { filterSize, numPhases } = weight;
  const usable = image.usage.includes('sample-weight');
  rule(usable, 'image', `${description} was created without the usage 'sample-weight'`, '06945');
  rule(range.aspectMask === vk.IMAGE_ASPECT_COLOR_BIT, 'image', `weights cannot be ${range.format}`, '06947');
  rule(range.mipLevels === 1, 'mipLevels', `a view of weights has one mip level, not ${range.mipLevels}`, '06948');
  // Vulkan measures the image, but the weights must fit in the level that the view shows.
  const [across, down] = [width, height].map((size) => Math.max(size >> range.mipLevel, 1));
  const needs = (least: number, what: string, has: number): string =>
    `these weights need ${what} of at least ${least}, and the view of ${description} has ${has}`;
  if (dimension === '1d') {
    rule(range.layers === 2, 'layers', 'separable weights have two layers: horizontal, then vertical', '06951');
    rule(across >= separableWidth(weight), 'image', needs(separableWidth(weight), 'a width', across), '06952');
  } else {
    rule(range.layers >= numPhases, 'layers', needs(numPhases, 'a layer count', range.layers), '06954');
    rule(across >= filterSize.width, 'image', needs(filterSize.width, 'a width', across), '06955');
    rule(down >= filterSize.height, 'image', needs(filterSize.height, 'a height', down), '06956');
    const largest = limits.maxWeightFilterDimension;
    checkRule(
      across <= largest.width && down <= largest.height,
      'image',
      `the view of ${description} is ${across} x ${down}, past maxWeightFilterDimension, ${largest.width} x ${largest.height}`,
    );
  }
}

export function viewHooks(support: Support): Pick<Extension, 'imageUsages' | 'viewOptions' | 'view'> {
  // The driver gets the extension's usages and structs only for formats that it takes. Others are refused when bound.
  const driverWeighs = (format: ImageShape['format']): boolean =>
    isNative(support, 'textureSampleWeighted') && takesFormat(support, 'textureSampleWeighted', 'weights', format);
  const driverMatches = (format: ImageShape['format']): boolean =>
    (['textureBlockMatch', 'textureBlockMatch2'] as const).some(
      (feature) => isNative(support, feature) && takesFormat(support, feature, 'block', format),
    );
  const formatsOf = ({ format, viewFormats }: ImageShape): ImageShape['format'][] => [format, ...viewFormats];

  return {
    imageUsages: {
      'sample-weight'(shape) {
        if (shape.samples > 1) throw expected('samples', "1 for the usage 'sample-weight'", shape.samples);
        const own = formatsOf(shape).some(driverWeighs) ? vk.IMAGE_USAGE_SAMPLE_WEIGHT_BIT_QCOM : 0;
        return vk.IMAGE_USAGE_SAMPLED_BIT | own;
      },
      'block-match'(shape) {
        const required = { dimension: '2d', mipLevels: 1, layers: 1, samples: 1 } as const;
        for (const [key, value] of Object.entries(required)) {
          const given = shape[key as keyof typeof required];
          if (given !== value) throw expected(key, `${value} for the usage 'block-match'`, given);
        }
        const own = formatsOf(shape).some(driverMatches) ? vk.IMAGE_USAGE_SAMPLE_BLOCK_MATCH_BIT_QCOM : 0;
        return vk.IMAGE_USAGE_SAMPLED_BIT | own;
      },
    },

    viewOptions(image, options) {
      return options.sampleWeight === undefined ? options : { ...options, dimension: weightDimension(image, options) };
    },

    view(draft, options) {
      if (options.sampleWeight === undefined) return;
      const given = checkOptions(options.sampleWeight, 'sampleWeight', SAMPLE_WEIGHT_OPTIONS);
      const weight = checkSampleWeight(given, 'sampleWeight', support.limits);
      checkView(draft, weight, support.limits);
      const separable = draft.image.dimension === '1d';
      if (driverWeighs(draft.range.format)) {
        draft.info.pNext.push({ sType: 'VkImageViewSampleWeightCreateInfoQCOM', ...weight });
      }
      draft.created.push((view) => weightStates.set(view, { ...weight, separable }));
    },
  };
}
