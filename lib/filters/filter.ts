import { realpath } from 'node:fs/promises';
import { types } from 'node:util';
import { isBytes } from '../base/bytes.js';
import { checkOptions, checkPath, expected, isRecord } from '../base/check.js';
import { ValidationError, withCallerStack } from '../base/errors.js';
import { replaceFile } from '../base/files.js';
import { type Device, Image, type Pixels } from '../index.js';
import { hasWaitingCalls, inTurn } from './call-order.js';
import { Chain, type ToImageOptions } from './chain.js';
import { checkEncoding, encode, type EncodeOptions, type Encoding, type FileFormat, fileLayout } from './encode.js';
import type { Size } from './graph.js';
import { checkNotDisposed, copyImage } from './images.js';
import { type ChannelArray, type FilterInput, isEncoded, type Opened, type PlainPixels } from './input.js';
import { hasAlpha } from './layout.js';
import { FILTER_LIMITS } from './limits.js';
import { withInputs } from './open.js';
import { checkSettings, type FilterOptions, type Settings } from './options.js';
import { pendingSamplingCheck } from './sampling-check.js';
import { flatten } from './steps/background.js';
import { crop, type CropOptions, resize, type ResizeOptions } from './steps/geometry.js';
import { glsl, type GlslOptions } from './steps/glsl.js';
import {
  blur,
  type BlurOptions,
  box,
  convolve,
  type ConvolveOptions,
  type RadiusOptions,
  sharpen,
  type SharpenOptions,
} from './steps/neighborhood.js';
import type { Step } from './steps/step.js';

/** The options of `toPixels`. */
export interface ToPixelsOptions {
  /** An earlier result of the same size and type, or its array, whose memory is filled again. */
  into?: Pixels | PlainPixels | ChannelArray;
}

/** What `toFile` wrote. */
export interface FileInfo {
  width: number;
  height: number;
  format: FileFormat;
  /** In bytes. */
  size: number;
  /** Only if the input has several frames or pages: how many came after the first, which is all that was written. */
  droppedFrames?: number;
}

/** What `toPixels` gives for an input: `Pixels` for one that has a format, and else plain pixels. */
export type FilteredPixels<Input> = Input extends Image
  ? Pixels
  : Input extends Pixels<infer Data>
    ? Pixels<Data>
    : Required<Input extends PlainPixels<infer Data> ? PlainPixels<Data> : PlainPixels>;

/** The same memory in the class of the input's array, so that `ImageData` gives back what `ImageData` takes. */
function inClassOf(input: unknown, data: ChannelArray): ChannelArray {
  const given = isRecord(input) ? input.data : undefined;
  if (Buffer.isBuffer(given)) return Buffer.from(data.buffer);
  return types.isUint8ClampedArray(given) ? new Uint8ClampedArray(data.buffer) : data;
}

async function isSameFile(input: FilterInput, file: string): Promise<boolean> {
  if (!isEncoded(input) || isBytes(input)) return false;
  const [read, written] = await Promise.all([input, file].map((path) => realpath(path).catch(() => undefined)));
  return read === written;
}

/**
 * An input and a list of steps. Each step returns a new filter, so one can be the start of several. Nothing runs, and
 * the input is not read, until `toPixels`, `toImage`, `toFile` or `toBuffer`.
 */
export class Filter<Result = Pixels | Required<PlainPixels>> {
  readonly #settings: Settings;
  readonly #input: FilterInput;
  readonly #steps: readonly Step[];

  /** @internal */
  constructor(settings: Settings, input: FilterInput, steps: readonly Step[]) {
    this.#settings = settings;
    this.#input = input;
    this.#steps = steps;
  }

  /** Scales up or down by any factor, without aliasing. */
  resize(options: ResizeOptions): Filter<Result> {
    return this.#with(resize(options));
  }

  /** Keeps a rectangle. Later steps see nothing outside it. */
  crop(options: CropOptions): Filter<Result> {
    return this.#with(crop(options));
  }

  /** A Gaussian blur. */
  blur(options: BlurOptions): Filter<Result> {
    return this.#with(blur(options));
  }

  /** The mean of a box around each pixel. */
  boxBlur(options: RadiusOptions): Filter<Result> {
    return this.#with(box(options));
  }

  /** An unsharp mask: it adds `amount` times the difference between the picture and its blur. */
  sharpen(options: SharpenOptions = {}): Filter<Result> {
    return this.#with(sharpen(options));
  }

  /** Applies a 2D or a separable kernel, neither mirrored nor normalised. What was opaque stays so. */
  convolve(options: ConvolveOptions): Filter<Result> {
    return this.#with(convolve(options));
  }

  /** Each channel's greatest value in a box around each pixel, which grows what is bright or opaque. */
  dilate(options: RadiusOptions): Filter<Result> {
    return this.#with(box(options, 'max'));
  }

  /** Each channel's least value in a box around each pixel, which grows what is dark or transparent. */
  erode(options: RadiusOptions): Filter<Result> {
    return this.#with(box(options, 'min'));
  }

  /**
   * A step of your own.
   * @example picture.glsl({ code: 'vec4 apply(ivec2 p) { return source(p).bgra; }', radius: 0 })
   */
  glsl(options: GlslOptions): Filter<Result> {
    return this.#with(glsl(options));
  }

  /** Runs the steps, and gives pixels in the input's layout. They are the caller's, and outlive the device. */
  toPixels(options: ToPixelsOptions = {}): Promise<Result> {
    return withCallerStack(() => {
      const { into } = checkOptions(options, '', ['into']);
      return this.#run(async (chain) => {
        const { format, order } = chain.layout;
        const { width, height, data } = await chain.toMemory(chain.layout, into);
        const kind = format ? { format } : { channels: order.length };
        return { width, height, ...kind, data: into ? data : inClassOf(this.#input, data) } as Result;
      });
    });
  }

  /** Runs the steps, and leaves the result on the GPU, in an image that is the caller's to dispose. */
  toImage(options: ToImageOptions = {}): Promise<Image> {
    return withCallerStack(() => {
      const { into, format, label } = checkOptions(options, '', ['into', 'format', 'label']);
      if (into !== undefined && !(into instanceof Image)) throw expected('into', 'an image', into);
      return into ? this.#fill(into, { into, format }) : this.#run((chain) => chain.toNewImage({ format, label }));
    });
  }

  /** Runs the steps, and gives the bytes of an image file. */
  toBuffer(options: EncodeOptions = {}): Promise<Buffer> {
    return withCallerStack(() => this.#encode(checkEncoding(options), async (bytes) => bytes));
  }

  /** Runs the steps, and writes an image file. If that fails, a file that was there is left as it was. */
  toFile(path: string | URL, options: EncodeOptions = {}): Promise<FileInfo> {
    return withCallerStack(() => {
      const file = checkPath(path, 'path');
      const encoding = checkEncoding(options, file);
      return this.#encode(encoding, async (bytes, { width, height }, { frames = 1 }) => {
        if (frames > 1 && (await isSameFile(this.#input, file))) {
          throw new ValidationError(
            'path',
            `${file} is the input, and would lose all but the first of its ${frames} frames`,
          );
        }
        await replaceFile(file, bytes);
        return {
          width,
          height,
          format: encoding.format,
          size: bytes.length,
          ...(frames > 1 && { droppedFrames: frames - 1 }),
        };
      });
    });
  }

  #with(step: Step): Filter<Result> {
    if (this.#steps.length === FILTER_LIMITS.steps) {
      throw new ValidationError('filter', `a chain has at most ${FILTER_LIMITS.steps} steps`);
    }
    return new Filter(this.#settings, this.#input, [...this.#steps, step]);
  }

  /**
   * Writes `into` in call order. If the work can be recorded during this call, that is all. Otherwise the result goes to
   * a new image, which is copied into `into` in its turn, and later calls on `into` wait for that.
   */
  async #fill(into: Image, options: ToImageOptions): Promise<Image> {
    const { gpu } = this.#settings;
    checkNotDisposed(into, 'into');
    const call = { mayRecord: !hasWaitingCalls(into), recorded: false };
    const made = this.#run((chain) => {
      const filled = call.mayRecord ? chain.fillAtOnce(into, options) : undefined;
      call.recorded = filled !== undefined;
      return filled ? filled.then(() => into) : chain.toNewImage(options);
    });
    // If the callback has not run by now, it runs after later calls on `into`.
    call.mayRecord = false;
    if (call.recorded) return made;
    let image: Image | undefined;
    const ready = made.then((result) => (image = result));
    try {
      await inTurn<unknown>(gpu, into, () => (image ? copyImage(gpu, image, into) : ready), ready);
      return into;
    } finally {
      image?.dispose();
    }
  }

  /** `use` runs while the file still counts among the few in progress, so that encoded files do not pile up. */
  #encode<T>(encoding: Encoding, use: (bytes: Buffer, size: Size, input: Opened) => Promise<T>): Promise<T> {
    const background = encoding.background ?? this.#steps.findLast((step) => step.background)?.background;
    return this.#run(async (given) => {
      // With no background, dropping alpha leaves the picture over black.
      const flattens = background && hasAlpha(given.layout) && !hasAlpha(fileLayout(given.layout, encoding));
      const chain = flattens ? given.with(flatten(background)) : given;
      const layout = fileLayout(chain.layout, encoding);
      const pixels = await chain.toMemory(layout);
      const bytes = await encode({ ...pixels, channels: layout.order.length }, encoding, chain.input.density);
      return use(bytes, pixels, chain.input);
    });
  }

  /** Opens the input, and calls `finish`: during this call, unless something has to be waited for. */
  #run<T>(finish: (chain: Chain) => Promise<T>): Promise<T> {
    const settings = this.#settings;
    const finishWith = (input: Opened): Promise<T> => finish(new Chain(settings, input, input.steps ?? this.#steps));
    const start = ([input]: Opened[]): Promise<T> => {
      const check = this.#steps.some((step) => step.convolutions) ? pendingSamplingCheck(settings) : undefined;
      if (!check) return finishWith(input);
      input.source.snapshot?.();
      return check.then(() => finishWith(input));
    };
    return withInputs(settings, { input: this.#input }, start, this.#steps);
  }
}

/**
 * Starts a chain of filters. They work in linear light on premultiplied alpha, and clamp at the edges.
 * @example await filter(gpu, 'photo.jpg').resize({ width: 1600 }).sharpen().toFile('small.jpg');
 */
export function filter<Input extends FilterInput>(
  gpu: Device,
  input: Input,
  options: FilterOptions = {},
): Filter<FilteredPixels<Input>> {
  return new Filter(checkSettings(gpu, options), input, []);
}
