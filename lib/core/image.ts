import type { Bytes } from '../base/bytes.js';
import { checkBoolean, checkOptions } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import { fromHalves } from '../base/half.js';
import * as vk from '../binding/vk.js';
import { recordClear } from './clear-value.js';
import type { Core } from './core.js';
import { type Format, isCompressed, type PixelArray } from './formats.js';
import { imageCreateInfo } from './image-create-info.js';
import {
  byteSize,
  checkShape,
  IMAGE_OPTIONS,
  type ImageOptions,
  type ImageShape,
  type ImageUsage,
} from './image-shape.js';
import {
  checkViewRange,
  ImageView,
  isSameRange,
  VIEW_OPTIONS,
  type ViewOptions,
  type ViewRange,
} from './image-view.js';
import { checkInto, elementCount, encodePixels, type Pixels } from './pixels.js';
import { type Region, REGION_OPTIONS, resolveRegion } from './region.js';
import { checkResource, labelOf, Resource } from './resource.js';
import type { Allocation } from './spares.js';

/** The options of `image.read`. */
export interface ImageReadOptions extends Region {
  /** An earlier result of the same size and type, or its array, whose memory is filled again. */
  into?: Pixels | PixelArray;
}

const READ_OPTIONS = [...REGION_OPTIONS, 'into'];

/** A texture, render target or storage image. */
export class Image extends Resource {
  /** @internal */
  static readonly noun = 'an image from createImage';
  /** @internal */
  readonly shape: ImageShape;
  /** @internal Its `VkImageUsageFlags`, extensions' included. */
  readonly usageFlags: number;
  /** @internal */
  readonly allocation: Allocation;
  readonly #uninitialized: boolean;
  /** By first layer, which keeps each list short. */
  readonly #ownViews: (ImageView[] | undefined)[] = [];

  /** @internal */
  constructor(core: Core, options: ImageOptions) {
    const { data, uninitialized = false } = checkOptions(options, '', IMAGE_OPTIONS);
    checkBoolean(uninitialized, 'uninitialized');
    const label = labelOf(options);
    const shape = checkShape(core, options);
    const info = imageCreateInfo(core, shape, options);
    core.checkOpen();
    const bytes = byteSize(shape);
    const allocation = core.spares.obtain(info.kind, bytes, () =>
      core.vulkan.createImage(Uint32Array.from(info.fields), info.chain, vk.MEMORY_PROPERTY_DEVICE_LOCAL_BIT),
    );
    super(core, 'image', label, { handles: [allocation], bytes }, allocation.handle);
    this.allocation = allocation;
    this.shape = shape;
    this.usageFlags = info.usage;
    this.#uninitialized = uninitialized;
    this.fresh = true;
    try {
      if (data !== undefined) this.write(data);
    } catch (error) {
      this.dispose();
      throw error;
    }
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
  get format(): Format {
    return this.shape.format;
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
    this.core.checkOptions('view', options, VIEW_OPTIONS);
    this.checkAlive('image');
    const all = this.core.extensions.reduce((given, each) => each.viewOptions?.(this, given) ?? given, options);
    return new ImageView(this, checkViewRange(this, all), all);
  }

  /**
   * Copies texels in, in call order with submits; the array may be reused as soon as this returns. `data` has tight
   * rows, in the array type that `read` gives or as raw bytes.
   */
  write(data: Bytes, region: Region = {}): void {
    const box = resolveRegion(this, checkOptions(region, '', REGION_OPTIONS), '');
    this.checkSingleSampled('image');
    const bytes = encodePixels(data, box, this.format);
    this.checkAlive('image');
    this.core.submitter.recording.checkNotRecorded(this, true, 'image');
    const coversAll = box.aspectMask === this.shape.info.aspects && box.byteLength === byteSize(this.shape);
    const skipsClear = this.fresh && coversAll;
    if (skipsClear) this.#enterLayout();
    try {
      this.core.transfers.writeImage(this, box, bytes);
    } catch (error) {
      if (skipsClear) this.#clear();
      throw error;
    }
  }

  /** The texels after everything submitted so far. */
  async read(options: ImageReadOptions = {}): Promise<Pixels> {
    const { into } = checkOptions(options, '', READ_OPTIONS);
    const region = resolveRegion(this, options, '');
    const given = into === undefined ? undefined : checkInto(into, region);
    this.checkSingleSampled('image');
    this.checkAlive('image');
    this.core.submitter.recording.checkNotRecorded(this, false, 'image');
    const { transfers } = this.core;
    const { width, height, block, byteLength } = region;
    const data =
      given ?? new block.array(transfers.host.allocate(elementCount(region) * block.array.BYTES_PER_ELEMENT));
    const bytes = block.half ? new Uint8Array(byteLength) : new Uint8Array(data.buffer, data.byteOffset, byteLength);
    await transfers.readImage(this, region, bytes);
    if (block.half) fromHalves(new Uint16Array(bytes.buffer), data as Float32Array);
    const format = region.aspectMask === vk.IMAGE_ASPECT_STENCIL_BIT ? 'stencil8' : this.format;
    const slices = region.depth * region.layers;
    return slices > 1 ? { width, height, slices, format, data } : { width, height, format, data };
  }

  /** @internal Checks that the caller's value is a live image of the same device. */
  checkSibling(value: unknown, path: string): Image {
    return checkResource(value, Image, this.core, path);
  }

  /** @internal A view that the library keeps for as long as the image. */
  ownView(range: ViewRange): ImageView {
    const alike = (this.#ownViews[range.layer] ??= []);
    let view = alike.find((each) => isSameRange(each.range, range));
    if (!view) alike.push((view = new ImageView(this, range, { label: this.label }).hide()));
    return view;
  }

  /** @internal */
  checkSingleSampled(path: string): void {
    if (this.samples === 1) return;
    throw new ValidationError(path, `${this.description} is multisampled; resolve it into another image, and use that`);
  }

  /** @internal */
  override initialize(): void {
    this.#enterLayout();
    if (!this.#uninitialized) this.#clear();
  }

  #clear(): void {
    const { queue, transfers } = this.core;
    const { info, mipLevels: levelCount, layers: layerCount } = this.shape;
    if (isCompressed(info)) {
      for (let mipLevel = 0; mipLevel < levelCount; mipLevel++) {
        transfers.writeImage(this, resolveRegion(this, { mipLevel }, ''), undefined);
      }
    } else {
      queue.hazards.use(this, true);
      recordClear(queue.stream, this.handle, info, [0, 0, 0, 0], { aspectMask: info.aspects, levelCount, layerCount });
      queue.commit();
    }
  }

  #enterLayout(): void {
    this.fresh = false;
    if (!this.allocation.inLayout) this.core.queue.enterLayout(this.handle, this.shape.info.aspects);
    this.allocation.inLayout = true;
  }
}
