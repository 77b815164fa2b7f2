// Images and their views. Each refers to the other, so they share this file.
import type { Bytes } from '../../base/bytes.js';
import { checkBoolean, checkOptions, expected } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import type { ChainedStruct, VkImageViewCreateInfo } from '../../binding/index.js';
import { ordinaryUsageFlags, unservedUsageFlags } from '../adapter/format-support.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import type { Format, PixelArray, PixelArrayOf } from '../format/formats.js';
import { checkInto, type Pixels } from '../format/pixels.js';
import { type Region, REGION_OPTIONS, resolveRegion } from '../format/region.js';
import { DEVICE_MEMORY } from '../memory/memory-types.js';
import type { Allocation } from '../memory/resource-pool.js';
import { Claim, type Lifetimes } from '../queue/lifetimes.js';
import { ImageContents } from './image-contents.js';
import { type AddsImageUsages, imageCreateInfo } from './image-create-info.js';
import {
  byteSize,
  checkShape,
  IMAGE_OPTIONS,
  type ImageOptions,
  type ImageShape,
  type ImageUsage,
} from './image-shape.js';
import { type AddsOptions, CLAIM, type Draft, labelOf, optionChecker, Resource, uncheckedChain } from './resource.js';
import type { StorageContext } from './storage.js';
import {
  checkViewRange,
  isSameRange,
  rangeKey,
  VIEW_OPTIONS,
  viewCreateInfo,
  type ViewDimension,
  type ViewOptions,
  type ViewRange,
} from './view-range.js';

/** The options of `image.read`. */
export interface ImageReadOptions extends Region {
  /** An earlier result of the same size and type, or its array, whose memory is filled again. */
  into?: Pixels | PixelArray;
}

export interface ViewDraft extends Draft<ImageView> {
  readonly image: Image;
  readonly range: ViewRange;
  readonly info: VkImageViewCreateInfo & { pNext: ChainedStruct[] };
}

export interface ImageHooks extends AddsImageUsages, AddsOptions<'view'> {
  /** May fill in a view's options, before the core reads them. */
  viewOptions?(image: Image, options: ViewOptions): ViewOptions;
  view?(draft: ViewDraft, options: ViewOptions): void;
}

export interface ImageContext extends StorageContext {
  readonly extensions: readonly ImageHooks[];
}

const READ_OPTIONS = [...REGION_OPTIONS, 'into'];
const checkViewOptions = optionChecker('view', VIEW_OPTIONS);

/** A texture, render target or storage image. */
export class Image<F extends Format = Format> extends Resource {
  /** @internal */
  static readonly noun = 'an image from createImage';
  /** Only a type, so that `instanceof Image` narrows to an image of some format, and not of `any`. */
  declare static [Symbol.hasInstance]: (value: unknown) => value is Image;
  readonly #context: ImageContext;
  readonly #shape: ImageShape;
  readonly #usageFlags: number;
  readonly #contents: ImageContents;
  /** By first layer, which keeps each list short. */
  readonly #ownViews: (ImageView[] | undefined)[] = [];

  private constructor(
    context: ImageContext,
    claim: Claim,
    shape: ImageShape,
    usageFlags: number,
    contents: ImageContents,
  ) {
    super(context, claim);
    this.#context = context;
    this.#shape = shape;
    this.#usageFlags = usageFlags;
    this.#contents = contents;
  }

  /** @internal */
  static create<F extends Format>(context: ImageContext, options: ImageOptions<F>): Image<F> {
    const { data, uninitialized = false } = checkOptions(options, '', IMAGE_OPTIONS);
    const { device, lifetimes, pool, extensions } = context;
    checkBoolean(uninitialized, 'uninitialized');
    const label = labelOf(options);
    const shape = checkShape(device, options);
    const { kind, fields, chain, usage } = imageCreateInfo(device, extensions, shape, options);
    lifetimes.checkOpen();
    const bytes = byteSize(shape);
    const allocation = pool.obtain(kind, bytes, () =>
      device.vulkan.createImage(Uint32Array.from(fields), chain, DEVICE_MEMORY),
    );
    const claim = new Claim(lifetimes, 'image', label, { handle: allocation.handle, trash: [allocation], bytes });
    const image = new Image<F>(
      context,
      claim,
      shape,
      usage,
      new ImageContents(context, claim, shape, allocation, uninitialized),
    );
    try {
      if (data !== undefined) image.write(data);
    } catch (error) {
      image.dispose();
      throw error;
    }
    return image;
  }

  get [Symbol.toStringTag](): 'Image' {
    return 'Image';
  }

  /** @internal */
  get shape(): ImageShape {
    return this.#shape;
  }

  /** @internal Its `VkImageUsageFlags`, extensions' included. */
  get usageFlags(): number {
    return this.#usageFlags;
  }

  /** In texels, at mip level 0. */
  get width(): number {
    return this.shape.width;
  }

  /** In texels, at mip level 0. */
  get height(): number {
    return this.shape.height;
  }

  /** In texels, at mip level 0; 1 unless the image is 3D. */
  get depth(): number {
    return this.shape.depth;
  }

  /** The number of array layers; six for each cube. */
  get layers(): number {
    return this.shape.layers;
  }

  /** The number of mip levels. */
  get mipLevels(): number {
    return this.shape.mipLevels;
  }

  /** The number of samples in each texel. */
  get samples(): number {
    return this.shape.samples;
  }

  /** The format that it was created with. */
  get format(): F {
    return this.shape.format as F;
  }

  /** The dimension that it was created with. */
  get dimension(): ImageShape['dimension'] {
    return this.shape.dimension;
  }

  /** The other formats that its views may have. */
  get viewFormats(): Format[] {
    return [...this.shape.viewFormats];
  }

  /** The uses that it serves. */
  get usage(): ImageUsage[] {
    return [...this.shape.usage];
  }

  /** A view of some levels or layers, or in another format. It is disposed with the image. */
  createView(options: ViewOptions = {}): ImageView {
    const { extensions } = this.#context;
    checkViewOptions(extensions, options);
    this.checkAlive('image');
    const all = extensions.reduce((given, each) => each.viewOptions?.(this, given) ?? given, options);
    return ImageView.create(this.#context, this, this.#contents.allocation, checkViewRange(this, all), all);
  }

  /**
   * Copies texels in, in call order with submits; the array may be reused as soon as this returns. `data` has tight
   * rows, in the array type that `read` gives or as raw bytes.
   */
  write(data: Bytes, region: Region = {}): void {
    const box = resolveRegion(this.shape, checkOptions(region, '', REGION_OPTIONS), '');
    this.checkSingleSampled('image');
    this.checkAlive('image');
    this.#contents.write(data, box);
  }

  /** The texels after everything submitted so far, in the array type of its format. */
  read(options?: ImageReadOptions & { aspect?: 'depth' }): Promise<Pixels<PixelArrayOf<F>>>;
  read(options: ImageReadOptions & { aspect: 'stencil' }): Promise<Pixels<Uint8Array>>;
  read(options?: ImageReadOptions): Promise<Pixels>;
  async read(options: ImageReadOptions = {}): Promise<Pixels> {
    const { into } = checkOptions(options, '', READ_OPTIONS);
    const region = resolveRegion(this.shape, options, '');
    const given = into === undefined ? undefined : checkInto(into, region);
    this.checkSingleSampled('image');
    this.checkAlive('image');
    return this.#contents.read(region, given);
  }

  /** @internal A view that the library keeps for as long as the image. */
  ownView(range: ViewRange): ImageView {
    const alike = (this.#ownViews[range.layer] ??= []);
    let view = alike.find((each) => isSameRange(each.range, range));
    if (!view)
      alike.push(
        (view = ImageView.create(this.#context, this, this.#contents.allocation, range, { label: this.label }).hide()),
      );
    return view;
  }

  /** @internal */
  checkSingleSampled(path: string): void {
    if (this.samples === 1) return;
    throw new ValidationError(path, `${this.description} is multisampled; resolve it into another image, and use that`);
  }
}

/** Some of an image's levels and layers, to bind or to render into. */
export class ImageView extends Resource {
  readonly #image: Image;
  readonly #range: ViewRange;

  private constructor(context: ImageContext, claim: Claim, watched: boolean, { image, range }: ViewDraft) {
    super(context, claim, watched);
    this.#image = image;
    this.#range = range;
  }

  /** @internal */
  static create(
    context: ImageContext,
    image: Image,
    allocation: Allocation,
    range: ViewRange,
    options: ViewOptions,
  ): ImageView {
    const { device, lifetimes, extensions } = context;
    const label = labelOf(options);
    if (range.dimension === 'cube-array') device.requireFeature('imageCubeArray', 'A view of several cubes');
    const info = { ...viewCreateInfo(image.handle, image.shape, range), pNext: uncheckedChain(options) };
    const draft: ViewDraft = { image, range, info, created: [] };
    for (const extension of extensions) extension.view?.(draft, options);
    const usage = image.usageFlags & ~unservedUsageFlags(device, range.format);
    if (usage === 0) {
      const vuids = ['VUID-VkImageViewCreateInfo-image-04441'];
      throw new ValidationError('image', `${image.description} has no usage that a view of it could serve`, vuids);
    }
    const isPlain = info.pNext.length === 0 && !(device.validation && label !== undefined);
    if (image.shape.viewFormats.length > 0) info.pNext.push({ sType: 'VkImageViewUsageCreateInfo', usage });
    const create = (): number => device.vulkan.call('vkCreateImageView', { pCreateInfo: info }).pView;
    const shared = isPlain ? allocation.sharedView(rangeKey(range), create) : undefined;
    const handle = shared ?? create();
    const trash = shared === undefined ? [handle] : [];
    const claim = new Claim(lifetimes, 'view', label, { handle, trash, parent: image[CLAIM] });
    // A nameless view that shares its image's handle has nothing to free or to list, so dropping it costs nothing.
    const watched = shared === undefined || label !== undefined || draft.created.length > 0;
    const view = new ImageView(context, claim, watched, draft);
    for (const created of draft.created) created(view);
    return view;
  }

  get [Symbol.toStringTag](): 'ImageView' {
    return 'ImageView';
  }

  /** @internal */
  get range(): ViewRange {
    return this.#range;
  }

  /** The image that it shows. */
  get image(): Image {
    return this.#image;
  }

  /** How a shader sees it. */
  get dimension(): ViewDimension {
    return this.#range.dimension;
  }

  /** The format that it shows the image in. */
  get format(): Format {
    return this.#range.format;
  }
}

/** A live image or view, from the device that has these lifetimes. */
export function checkImageOrView(value: unknown, lifetimes: Lifetimes, path: string): Image | ImageView {
  if (!(value instanceof Image || value instanceof ImageView)) throw expected(path, 'an image or a view', value);
  value[CLAIM].check(lifetimes, path);
  return value;
}

/** A live image or view, from the device that `sibling` belongs to. */
export function checkImageOrViewBeside(value: unknown, sibling: Resource, path: string): Image | ImageView {
  return checkImageOrView(value, sibling[CLAIM].lifetimes, path);
}

/** Checks that an image, seen in `format`, serves `usage`. */
export function checkImageUsage(
  device: VulkanDevice,
  image: Image,
  format: Format,
  usage: ImageUsage,
  path: string,
): void {
  if (ordinaryUsageFlags(device, format, usage) === 0) {
    throw new ValidationError(path, `${image.description} is ${format}, which does not allow the usage '${usage}'`);
  }
  if (!image.shape.usage.includes(usage)) {
    throw new ValidationError(path, `${image.description} was created without the usage '${usage}'`);
  }
}
