import { checkInteger, checkOneOf, expected } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import * as vk from '../binding/vk.js';
import type { ImageType } from '../shader/index.js';
import type { Core } from './core.js';
import type { ViewDraft } from './extension.js';
import { ordinaryUsageFlags, unservedUsageFlags } from './format-support.js';
import { type Format, FORMATS } from './formats.js';
import type { ImageUsage } from './image-shape.js';
import type { Image } from './image.js';
import { type Aspect, aspectOf } from './region.js';
import { type Extensible, type Labelled, labelOf, Resource, uncheckedChain } from './resource.js';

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
  mipLevel?: number;
  /** Default: one if `mipLevel` is given, else all. */
  mipLevels?: number;
  layer?: number;
  /** Default: as many as a dimension that is no array takes; else one if `layer` is given, else all. */
  layers?: number;
}

export const VIEW_OPTIONS = [
  ...['label', 'dimension', 'format', 'aspect'],
  ...['mipLevel', 'mipLevels', 'layer', 'layers', 'uncheckedNext'],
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
}

export function isSameRange(a: ViewRange, b: ViewRange): boolean {
  const sameTexels =
    a.mipLevel === b.mipLevel && a.mipLevels === b.mipLevels && a.layer === b.layer && a.layers === b.layers;
  return sameTexels && a.dimension === b.dimension && a.format === b.format && a.aspectMask === b.aspectMask;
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

/** Undefined for an array, which has any number. */
export function layersOf(dimension: ViewDimension): number | undefined {
  if (dimension.endsWith('array')) return undefined;
  return dimension === 'cube' ? 6 : 1;
}

function defaultDimension(image: Image, layers: number): ViewDimension {
  if (image.dimension === 'cube' && layers % 6 === 0) return layers > 6 ? 'cube-array' : 'cube';
  if (image.dimension === '3d') return '3d';
  const base = image.dimension === '1d' ? '1d' : '2d';
  return layers > 1 ? `${base}-array` : base;
}

export function checkViewRange(image: Image, options: ViewOptions): ViewRange {
  const { shape } = image;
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
  const dimension = asked ?? defaultDimension(image, layers);
  if (layers !== (layersOf(dimension) ?? layers) || (dimension === 'cube-array' && layers % 6 !== 0)) {
    throw expected('layers', `${layersOf(dimension) ?? 'a multiple of 6'} for a ${dimension} view`, layers);
  }
  if (dimension === 'cube-array') image.core.requireFeature('imageCubeArray', 'A view of several cubes');
  const format = checkOneOf(options.format ?? shape.format, 'format', [shape.format, ...shape.viewFormats]);
  const aspectMask = aspectOf(shape.info, options.aspect, 'aspect');
  return { dimension, format, aspectMask, mipLevel, mipLevels, layer, layers };
}

/** Some of an image's levels and layers, to bind or to render into. */
export class ImageView extends Resource {
  /** @internal */
  readonly range: ViewRange;
  readonly #image: Image;

  /** @internal */
  constructor(image: Image, range: ViewRange, options: ViewOptions) {
    const { core, shape } = image;
    const label = labelOf(options);
    const {
      aspectMask,
      mipLevel: baseMipLevel,
      mipLevels: levelCount,
      layer: baseArrayLayer,
      layers: layerCount,
    } = range;
    const info: ViewDraft['info'] = {
      pNext: uncheckedChain(options),
      image: image.handle,
      viewType: VIEW_TYPES[range.dimension],
      format: FORMATS[range.format].vkFormat,
      subresourceRange: { aspectMask, baseMipLevel, levelCount, baseArrayLayer, layerCount },
    };
    const draft: ViewDraft = { image, range, info, created: [] };
    for (const extension of core.extensions) extension.view?.(draft, options);
    const usage = image.usageFlags & ~unservedUsageFlags(core, range.format);
    if (usage === 0) {
      const vuids = ['VUID-VkImageViewCreateInfo-image-04441'];
      throw new ValidationError('image', `${image.description} has no usage that a view of it could serve`, vuids);
    }
    const isPlain = info.pNext.length === 0 && !(core.validation && label !== undefined);
    if (shape.viewFormats.length > 0) info.pNext.push({ sType: 'VkImageViewUsageCreateInfo', usage });
    const create = (): number => core.vulkan.call('vkCreateImageView', { pCreateInfo: info }).pView;
    const shared = isPlain ? image.allocation.sharedView(range, create) : undefined;
    const handles = shared === undefined ? [create()] : [];
    super(core, 'view', label, { handles, bytes: 0, parent: image.claim }, shared ?? handles[0]);
    this.#image = image;
    this.range = range;
    for (const created of draft.created) created(this);
  }

  /** The image that it shows. */
  get image(): Image {
    return this.#image;
  }

  /** How a shader sees it. */
  get dimension(): ViewDimension {
    return this.range.dimension;
  }

  /** The format that it shows the image in. */
  get format(): Format {
    return this.range.format;
  }

  /** @internal */
  override checkUsable(core: Core, path: string): void {
    this.#image.checkUsable(core, path);
    super.checkUsable(core, path);
  }

  /** @internal Whether both show some texel. A 3D view shows every slice. */
  overlaps({ image, range: other }: ImageView): boolean {
    const { range } = this;
    const meet = (a: number, aCount: number, b: number, bCount: number): boolean => a < b + bCount && b < a + aCount;
    return (
      image === this.#image &&
      meet(range.mipLevel, range.mipLevels, other.mipLevel, other.mipLevels) &&
      ([range.dimension, other.dimension].includes('3d') || meet(range.layer, range.layers, other.layer, other.layers))
    );
  }
}

/** Checks that an image, seen in `format`, serves `usage`. */
export function checkImageUsage(image: Image, format: Format, usage: ImageUsage, path: string): void {
  if (ordinaryUsageFlags(image.core, format, usage) === 0) {
    throw new ValidationError(path, `${image.description} is ${format}, which does not allow the usage '${usage}'`);
  }
  if (!image.shape.usage.includes(usage)) {
    throw new ValidationError(path, `${image.description} was created without the usage '${usage}'`);
  }
}
