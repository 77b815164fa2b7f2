// The options of `createView`, checked and completed.
import { checkInteger, checkOneOf, checkRule, expected } from '../../base/check.js';
import type { VkImageViewCreateInfo } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import type { ImageType } from '../../shader/index.js';
import { type Format, FORMATS, isColor } from '../format/formats.js';
import { type Aspect, aspectOf } from '../format/region.js';
import type { ImageShape } from './image-shape.js';
import type { Extensible, Labelled } from './resource.js';

/** How a shader sees an image. */
export type ViewDimension = ImageType['dimension'];

/** The options of `image.createView`. What is left out reaches to the end of the image. */
export interface ViewOptions extends Labelled, Extensible {
  /** Default: the image's, as an array if the view has several layers or cubes. */
  dimension?: ViewDimension;
  /** One of the image's `viewFormats`. */
  format?: Format;
  /** For a depth-stencil format, the half that shaders read. Default: depth. */
  aspect?: Aspect;
  /** The first level. Default: 0. */
  mipLevel?: number;
  /** Default: one if `mipLevel` is given, else all. */
  mipLevels?: number;
  /** The first layer. Default: 0. */
  layer?: number;
  /** Default: as many as a dimension that is no array takes; else one if `layer` is given, else all. */
  layers?: number;
  /** What a sampler gives as red, green, blue and alpha: four of `rgba01`, as in `'rrr1'`. Default: `'rgba'`. */
  swizzle?: string;
}

// prettier-ignore
export const VIEW_OPTIONS = [
  'label', 'dimension', 'format', 'aspect', 'swizzle',
  'mipLevel', 'mipLevels', 'layer', 'layers', 'uncheckedNext',
];

/** A view's options, checked and complete. */
export interface ViewRange {
  readonly dimension: ViewDimension;
  readonly format: Format;
  readonly aspectMask: number;
  readonly mipLevel: number;
  readonly mipLevels: number;
  readonly layer: number;
  readonly layers: number;
  /** Undefined where each channel is itself. */
  readonly swizzle?: string;
}

export function isSameRange(a: ViewRange, b: ViewRange): boolean {
  const sameTexels =
    a.mipLevel === b.mipLevel && a.mipLevels === b.mipLevels && a.layer === b.layer && a.layers === b.layers;
  const sameChannels = a.format === b.format && a.aspectMask === b.aspectMask && a.swizzle === b.swizzle;
  return sameTexels && sameChannels && a.dimension === b.dimension;
}

const VIEW_TYPES = {
  '1d': vk.IMAGE_VIEW_TYPE_1D,
  '1d-array': vk.IMAGE_VIEW_TYPE_1D_ARRAY,
  '2d': vk.IMAGE_VIEW_TYPE_2D,
  '2d-array': vk.IMAGE_VIEW_TYPE_2D_ARRAY,
  '3d': vk.IMAGE_VIEW_TYPE_3D,
  cube: vk.IMAGE_VIEW_TYPE_CUBE,
  'cube-array': vk.IMAGE_VIEW_TYPE_CUBE_ARRAY,
};

export const DIMENSIONS_OF = {
  '1d': ['1d', '1d-array'],
  '2d': ['2d', '2d-array'],
  '3d': ['3d'],
  cube: ['cube', 'cube-array', '2d', '2d-array'],
} as const;

/** The layers that a view of this dimension has. Undefined for an array, which has any number. */
export function layersOf(dimension: ViewDimension): number | undefined {
  if (dimension.endsWith('array')) return undefined;
  return dimension === 'cube' ? 6 : 1;
}

function defaultDimension(image: ImageShape, layers: number): ViewDimension {
  if (image.dimension === 'cube' && layers % 6 === 0) return layers > 6 ? 'cube-array' : 'cube';
  if (image.dimension === '3d') return '3d';
  const base = image.dimension === '1d' ? '1d' : '2d';
  return layers > 1 ? `${base}-array` : base;
}

/** In the order of `VkComponentSwizzle`, from `ZERO` on. */
const SWIZZLE_SOURCES = '01rgba';

function checkSwizzle(swizzle: unknown, { info }: ImageShape): string | undefined {
  if (swizzle === undefined || swizzle === 'rgba') return undefined;
  if (typeof swizzle !== 'string' || !/^[rgba01]{4}$/.test(swizzle))
    throw expected('swizzle', "four of the characters 'rgba01'", swizzle);
  // For depth and stencil, Vulkan 1.3 leaves the constant 1 undefined, but their alpha is 1.
  return isColor(info) ? swizzle : swizzle.replaceAll('1', 'a').replace(/[gb]/g, '0');
}

/** Throws if the view has a swizzle, for a `use` in which Vulkan allows none. */
export function checkNoSwizzle({ swizzle }: ViewRange, use: string, path: string, ...vuids: string[]): void {
  checkRule(swizzle === undefined, path, () => `${use} cannot be a view with a swizzle`, ...vuids);
}

export function checkViewRange({ shape }: { readonly shape: ImageShape }, options: ViewOptions): ViewRange {
  const asked =
    options.dimension === undefined
      ? undefined
      : checkOneOf<ViewDimension>(options.dimension, 'dimension', DIMENSIONS_OF[shape.dimension]);
  const mipLevel = checkInteger(options.mipLevel ?? 0, 'mipLevel', 0, shape.mipLevels - 1);
  const levels = options.mipLevels ?? (options.mipLevel === undefined ? shape.mipLevels : 1);
  const mipLevels = checkInteger(levels, 'mipLevels', 1, shape.mipLevels - mipLevel);
  const layer = checkInteger(options.layer ?? 0, 'layer', 0, shape.layers - 1);
  const count = options.layers ?? (asked && layersOf(asked)) ?? (options.layer === undefined ? shape.layers : 1);
  const layers = checkInteger(count, 'layers', 1, shape.layers - layer);
  const dimension = asked ?? defaultDimension(shape, layers);
  if (layers !== (layersOf(dimension) ?? layers) || (dimension === 'cube-array' && layers % 6 !== 0)) {
    throw expected('layers', `${layersOf(dimension) ?? 'a multiple of 6'} for a ${dimension} view`, layers);
  }
  const format = checkOneOf(options.format ?? shape.format, 'format', [shape.format, ...shape.viewFormats]);
  const aspectMask = aspectOf(shape.info, options.aspect, 'aspect');
  const swizzle = checkSwizzle(options.swizzle, shape);
  return { dimension, format, aspectMask, mipLevel, mipLevels, layer, layers, swizzle };
}

/** Whether two views of one image show some texel in common. A 3D view shows every slice. */
export function rangesOverlap(a: ViewRange, b: ViewRange): boolean {
  const meet = (first: number, count: number, other: number, otherCount: number): boolean =>
    first < other + otherCount && other < first + count;
  const has3d = a.dimension === '3d' || b.dimension === '3d';
  return (
    meet(a.mipLevel, a.mipLevels, b.mipLevel, b.mipLevels) && (has3d || meet(a.layer, a.layers, b.layer, b.layers))
  );
}

/** Equal for ranges that are the same. */
export function rangeKey(range: ViewRange): string {
  const { dimension, format, aspectMask, mipLevel, mipLevels, layer, layers, swizzle } = range;
  return `${dimension} ${format} ${aspectMask} ${mipLevel} ${mipLevels} ${layer} ${layers} ${swizzle}`;
}

export function viewCreateInfo(image: number, shape: ImageShape, range: ViewRange): VkImageViewCreateInfo {
  const { dimension, format, aspectMask, mipLevel, mipLevels, layer, layers, swizzle = '' } = range;
  const [r, g, b, a] = Array.from(swizzle, (source) => vk.COMPONENT_SWIZZLE_ZERO + SWIZZLE_SOURCES.indexOf(source));
  return {
    image,
    components: swizzle ? { r, g, b, a } : undefined,
    viewType: VIEW_TYPES[dimension],
    format: (format === shape.format ? shape.info : FORMATS[format]).vkFormat,
    subresourceRange: {
      aspectMask,
      baseMipLevel: mipLevel,
      levelCount: mipLevels,
      baseArrayLayer: layer,
      layerCount: layers,
    },
  };
}
