// A chain whose input is ready, and the two places that its result can go.
import { types } from 'node:util';
import { bytesOf } from '../base/bytes.js';
import { expected, isRecord, lookUp } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import { type Format, type Image, type ImageView } from '../index.js';
import { DeviceCache } from './device-cache.js';
import { type Picture, type Size, whole } from './graph.js';
import { copyImage, createResultImage, writableAs } from './images.js';
import { ARRAY_OF, bitsOf, type ChannelArray, type Opened } from './input.js';
import { FORMAT_LAYOUTS, hasAlpha, type Layout, type Meaning, pixelBytes } from './layout.js';
import type { Settings } from './options.js';
import { canSample, weighted } from './passes/weighted.js';
import { isCompiled, run } from './run.js';
import { type Operation, Schedule } from './schedule.js';
import type { Step } from './steps/step.js';

/** The options of `toImage`. */
export interface ToImageOptions {
  /** An image of the result's size to fill, instead of a new one. It may be the input. */
  into?: Image;
  /** Default: that of `into` or of the input; for plain pixels and files, the RGBA format that holds them. */
  format?: Format;
  /** Of a new image. */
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
  /** The input's, with any channels that the steps add. */
  readonly layout: Layout;

  constructor(
    private readonly settings: Settings,
    readonly input: Opened,
    private readonly steps: readonly Step[],
    /** Overrides what the check found of the hardware's weight sampling. */
    private readonly samples?: boolean,
  ) {
    this.layout = steps.reduce((layout, step) => step.widen?.(layout) ?? layout, input.layout);
  }

  async toMemory(layout: Layout, into?: unknown): Promise<Size & { data: ChannelArray }> {
    const { gpu } = this.settings;
    const { picture, schedule } = this.#build(layout);
    const { width, height } = picture;
    const data =
      into === undefined
        ? new ARRAY_OF[layout.bits](gpu.allocateResult(width * height * pixelBytes(layout)))
        : checkInto(into, layout, picture);
    const { source } = this.input;
    // An early strip of the result could otherwise overwrite rows that a later one has yet to read.
    if (types.isUint8Array(source.data) && source.data.buffer === data.buffer) source.keep?.();
    schedule.toMemory(picture, layout, bytesOf(data, 'into'));
    await run(gpu, schedule.operations);
    return { width, height, data };
  }

  /** The same chain, with one more step. */
  with(step: Step): Chain {
    return new Chain(this.settings, this.input, [...this.steps, step], this.samples);
  }

  /** Gives a new image. It takes the format of `into`, and is checked against it, but leaves it alone. */
  async toNewImage(options: ToImageOptions): Promise<Image> {
    const { gpu } = this.settings;
    const { picture, format, operations } = this.#planImage(options);
    const image = createResultImage(gpu, picture, format, options.label);
    try {
      await run(gpu, operations, { view: writableAs(image) as Image | ImageView });
      return image;
    } catch (error) {
      image.dispose();
      throw error;
    }
  }

  /** Records the write to `into` before it returns. If a pipeline is missing, it does nothing and gives undefined. */
  fillAtOnce(into: Image, options: ToImageOptions): Promise<void> | undefined {
    const { gpu } = this.settings;
    const { picture, format, operations } = this.#planImage(options);
    if (!isCompiled(gpu, operations)) return undefined;
    const view = into === this.input.source.data ? undefined : writableAs(into);
    if (view) return run(gpu, operations, { view });
    const image = createResultImage(gpu, picture, format);
    const after = (): Promise<unknown> => copyImage(gpu, image, into);
    const done = run(gpu, operations, { view: writableAs(image) as Image | ImageView, after });
    image.dispose();
    return done;
  }

  #planImage({ into, format: wanted }: ToImageOptions): { picture: Picture; format: Format; operations: Operation[] } {
    const format = wanted ?? into?.format ?? this.layout.format ?? IMAGE_FORMATS[this.layout.bits];
    const stored = lookUp(format, 'format', FORMAT_LAYOUTS) as Layout;
    // A unorm format says nothing of its values' meaning, so they keep the input's, whatever the steps work in.
    const transfer = stored.transfer === 'none' ? this.layout.transfer : stored.transfer;
    const layout = { ...stored, transfer, premultiplied: this.layout.premultiplied };
    const { picture, schedule } = this.#build(layout);
    this.#checkImage(picture, format, into);
    schedule.toImage(picture, layout);
    return { picture, format, operations: schedule.operations };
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

  #working(target: Layout): Meaning {
    const { layout } = this;
    const dropsAlpha = hasAlpha(layout) && !hasAlpha(target);
    const mixes = dropsAlpha || this.steps.some((step) => step.mixes);
    if (!mixes && !layout.premultiplied) return layout;
    const wanted = this.settings.space === 'gamma' ? 'srgb' : 'linear';
    return { transfer: layout.transfer === 'none' ? 'none' : wanted, premultiplied: true };
  }

  /** Half floats are enough only from 8 bits to 8 bits, with no other step to magnify their rounding. */
  #maySample(target: Layout): boolean {
    const { sampling } = DeviceCache.of(this.settings.gpu);
    if (!(this.samples ?? (hasAlpha(this.layout) ? sampling.withAlpha : sampling.opaque))) return false;
    return this.layout.bits === 8 && target.bits === 8 && this.steps.filter((step) => step.mixes).length === 1;
  }

  #build(target: Layout): { picture: Picture; schedule: Schedule } {
    const { gpu, maxPixels, budget } = this.settings;
    const { source } = this.input;
    const working = this.#working(target);
    const mayBeInfinite = this.layout.bits === 32 || this.steps.some((step) => step.unbounded);
    const context = { gpu, maxPixels, working, bits: target.bits, mayBeInfinite };
    const samples = this.#maySample(target);
    const apply = (input: Picture, step: Step): Picture => {
      const kernels =
        samples && Math.max(input.width, input.height) <= gpu.adapter.limits.maxImageDimension2D
          ? step.convolutions
          : undefined;
      return kernels?.every((each) => canSample(each, gpu))
        ? kernels.reduce(weighted, input)
        : step.apply(input, context);
    };
    const picture = this.steps.reduce(apply, whole(source, source));
    return { picture, schedule: new Schedule(working, budget) };
  }
}
