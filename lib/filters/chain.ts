// A filter whose input is open, and the two places that its result can go: memory and an image.
import { types } from 'node:util';
import { bytesOf } from '../base/bytes.js';
import { expected, isRecord, lookUp } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import type { Format, Image, ImageView } from '../index.js';
import { DeviceCache } from './device-cache.js';
import type { Size } from './graph.js';
import { copyImage, createResultImage, writableAs } from './images.js';
import { ARRAY_OF, bitsOf, type ChannelArray, type Opened, sourceOf } from './input.js';
import { FORMAT_LAYOUTS, hasAlpha, type Layout, pixelBytes } from './layout.js';
import type { Settings } from './options.js';
import { type Plan, planFor } from './plan.js';
import { isCompiled, run, type RunTarget } from './run.js';
import type { Access } from './shaders.js';
import type { Step } from './steps/step.js';

/** The options of `toImage`. */
export interface ToImageOptions {
  /** An image of the result's size to fill, instead of a new one. It may be the input. */
  into?: Image;
  /** Default: that of `into` or of the input; for plain pixels and files, the RGBA format that holds them. */
  format?: Format;
  /** Names a new image in errors. */
  label?: string;
}

const IMAGE_FORMATS = { 8: 'rgba8unorm-srgb', 16: 'rgba16float', 32: 'rgba32float' } as const;

function checkInto(into: unknown, layout: Layout, { width, height }: Size): ChannelArray {
  const array = (isRecord(into) ? into.data : into) as ChannelArray;
  const length = width * height * layout.order.length;
  if (bitsOf(array) === layout.bits && array.length === length) return array;
  throw expected('into', `an earlier result, or a ${ARRAY_OF[layout.bits].name} of ${length} elements`, array);
}

export class Chain {
  /** The input's layout, with any channels that the steps add. */
  readonly layout: Layout;

  constructor(
    private readonly settings: Settings,
    readonly input: Opened,
    private readonly steps: readonly Step[],
    /** Turns the hardware's weight sampling on or off, for the check that compares it with the compute kernels. */
    private readonly forcesWeightSampling?: boolean,
  ) {
    this.layout = steps.reduce((layout, step) => step.widen?.(layout) ?? layout, input.layout);
  }

  /** The same chain, with one more step. */
  with(step: Step): Chain {
    return new Chain(this.settings, this.input, [...this.steps, step], this.forcesWeightSampling);
  }

  async toMemory(layout: Layout, into?: unknown): Promise<Size & { data: ChannelArray }> {
    const plan = this.#plan({ layout, isImage: false });
    const { width, height } = plan;
    const data =
      into === undefined
        ? new ARRAY_OF[layout.bits](this.settings.gpu.allocateResult(width * height * pixelBytes(layout)))
        : checkInto(into, layout, plan);
    const { source } = this.input;
    // An early strip of the result could otherwise overwrite rows that a later one has yet to read.
    if (types.isUint8Array(source.data) && source.data.buffer === data.buffer) source.snapshot?.();
    await this.#run(plan, { result: bytesOf(data, 'into') });
    return { width, height, data };
  }

  /** Gives a new image. If there is an `into`, the new image has its format and size, and `into` is left alone. */
  async toNewImage(options: ToImageOptions): Promise<Image> {
    const { plan, format } = this.#planImage(options);
    const image = createResultImage(this.settings.gpu, plan, format, options.label);
    try {
      await this.#run(plan, { result: writableAs(image) as Image | ImageView });
      return image;
    } catch (error) {
      image.dispose();
      throw error;
    }
  }

  /** Records the write to `into` before it returns. If a pipeline is missing, it does nothing and gives undefined. */
  fillAtOnce(into: Image, options: ToImageOptions): Promise<void> | undefined {
    const { gpu } = this.settings;
    const { plan, format } = this.#planImage(options);
    if (!isCompiled(gpu, plan.operations)) return undefined;
    const view = into === this.input.source.data ? undefined : writableAs(into);
    if (view) return this.#run(plan, { result: view });
    // A kernel can write neither the image that it reads nor one without storage usage, so the result is copied there.
    const image = createResultImage(gpu, plan, format);
    const after = (): Promise<unknown> => copyImage(gpu, image, into);
    const done = this.#run(plan, { result: writableAs(image) as Image | ImageView, after });
    image.dispose();
    return done;
  }

  #run({ operations }: Plan, target: RunTarget): Promise<void> {
    return run(this.settings.gpu, operations, [this.input.source], target);
  }

  #plan(target: Access): Plan {
    const { gpu, space, maxPixels, budget } = this.settings;
    const { layout } = this;
    const { weightSampling } = DeviceCache.of(gpu);
    const trustsWeightSampling =
      this.forcesWeightSampling ?? (hasAlpha(layout) ? weightSampling.withAlpha : weightSampling.opaque);
    const source = sourceOf(this.input.source);
    return planFor(gpu, { source, layout, target, space, maxPixels, budget, trustsWeightSampling }, this.steps);
  }

  #planImage({ into, format: wanted }: ToImageOptions): { plan: Plan; format: Format } {
    const format = wanted ?? into?.format ?? this.layout.format ?? IMAGE_FORMATS[this.layout.bits];
    const stored = lookUp(format, 'format', FORMAT_LAYOUTS) as Layout;
    // A unorm format names no transfer function, so its values keep the input's, whatever space the steps work in.
    const transfer = stored.transfer === 'none' ? this.layout.transfer : stored.transfer;
    const layout = { ...stored, transfer, premultiplied: this.layout.premultiplied };
    const plan = this.#plan({ layout, isImage: true });
    this.#checkImage(plan, format, into);
    return { plan, format };
  }

  #checkImage({ width, height }: Size, format: Format, into: Image | undefined): void {
    const most = this.settings.gpu.adapter.limits.maxImageDimension2D;
    if (Math.max(width, height) > most) {
      const problem = `the result is ${width}x${height}, and this device's images end at ${most} a side; use toPixels`;
      throw new ValidationError('toImage', problem);
    }
    if (!into) return;
    const flat = into.dimension === '2d' && into.layers === 1 && into.samples === 1;
    if (flat && into.width === width && into.height === height && into.format === format) return;
    throw expected('into', `a 2D ${format} image of ${width}x${height}, with one layer and one sample`, into);
  }
}
