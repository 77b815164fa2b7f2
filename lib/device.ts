import { bytesOf, type Bytes } from './base/bytes.js';
import { checkInteger, checkOptions } from './base/check.js';
import { withCallerStack } from './base/errors.js';
import type { FeatureName } from './binding/index.js';
import type { Adapter } from './core/adapter.js';
import { Buffer, type BufferOptions } from './core/buffer.js';
import type { CommandList } from './core/command-list.js';
import type { Core } from './core/core.js';
import type { GraphicsPipelineOptions } from './core/graphics-state.js';
import type { ImageOptions } from './core/image-shape.js';
import type { ImageView } from './core/image-view.js';
import { Image } from './core/image.js';
import type { ComputePipeline, ComputePipelineOptions, GraphicsPipeline } from './core/pipeline.js';
import { type Labelled, labelOf } from './core/resource.js';
import { Sampler, type SamplerOptions } from './core/sampler.js';
import type { Recorder, SubmitResult } from './core/submitter.js';
import type { AttachedImageProcessing } from './image-processing/index.js';
import type { ImageProcessing, WeightViewOptions } from './image-processing/types.js';
import type { ShadingRateInfo } from './shading-rate/index.js';

/** An open adapter. It makes every other object, and disposes them with itself. */
export class Device {
  /** The label that it was opened with. */
  readonly label: string | undefined;
  /** How it does shading rates: the path and the limits. */
  readonly shadingRate: ShadingRateInfo;
  readonly #core: Core;
  readonly #imageProcessing: AttachedImageProcessing;

  /** @internal */
  constructor(
    core: Core,
    label: string | undefined,
    imageProcessing: AttachedImageProcessing,
    shadingRate: ShadingRateInfo,
  ) {
    this.shadingRate = shadingRate;
    this.#imageProcessing = imageProcessing;
    this.#core = core;
    this.label = label;
  }

  /** The GPU or software driver that it runs on. */
  get adapter(): Adapter {
    return this.#core.adapter;
  }

  /** How it runs Qualcomm's image-processing instructions: the path, the limits and the kernel builders. */
  get imageProcessing(): ImageProcessing {
    return this.#imageProcessing.info;
  }

  /** The features that are enabled. */
  get features(): Set<FeatureName> {
    return new Set(this.#core.device.features);
  }

  /** The device extensions that are enabled. */
  get extensions(): Set<string> {
    return new Set(this.#core.device.extensions);
  }

  /** Whether `dispose` has been called. */
  get disposed(): boolean {
    return this.#core.disposed;
  }

  /** A description of each object that has been neither disposed nor collected; for finding leaks. */
  liveObjects(): string[] {
    return this.#core.lifetimes.describeLive();
  }

  /**
   * Memory that `read({ into })` fills fastest, whole or in parts. Like `Buffer.allocUnsafe`'s, it is not cleared. It
   * is the caller's, and outlives the device.
   */
  allocateResult(byteLength: number): ArrayBuffer {
    this.#core.checkOpen();
    return this.#core.transfers.host.allocate(checkInteger(byteLength, 'byteLength', 1));
  }

  /**
   * Whether a dispatch can write straight into these bytes, bound in place of a buffer. They must be an aligned part
   * of a large result or of `allocateResult`'s memory, in recent use, on an adapter that can import it.
   */
  isDirect(bytes: Bytes): boolean {
    return this.#core.transfers.host.bindable(bytesOf(bytes, 'bytes')) !== undefined;
  }

  /** Makes a buffer, which reads as zero beyond its `data`. */
  createBuffer(options: BufferOptions): Buffer {
    return new Buffer(this.#core, options);
  }

  /** Makes an image, which reads as zero beyond its `data`. */
  createImage(options: ImageOptions): Image {
    return new Image(this.#core, options);
  }

  /** Makes a sampler. */
  createSampler(options: SamplerOptions = {}): Sampler {
    return new Sampler(this.#core, options);
  }

  /**
   * Makes, packs and uploads an image of weights for `textureWeightedQCOM`, and returns its view.
   * @example gpu.createWeightView(gpu.imageProcessing.kernels.lanczos({ numPhases: 256 }))
   */
  createWeightView(options: WeightViewOptions): ImageView {
    return this.#imageProcessing.createWeightView(options);
  }

  /** Compiles a pipeline for drawing, off the JavaScript thread. */
  createGraphicsPipeline(options: GraphicsPipelineOptions): Promise<GraphicsPipeline> {
    return withCallerStack(() => this.#core.createGraphicsPipeline(options));
  }

  /** Compiles a compute shader, off the JavaScript thread. */
  createComputePipeline(options: ComputePipelineOptions): Promise<ComputePipeline> {
    return withCallerStack(() => this.#core.createComputePipeline(options));
  }

  /** Records commands once, to be submitted many times. They see their resources as they are at each submit. */
  createCommandList(record: Recorder, options: Labelled = {}): CommandList {
    return this.#core.submitter.createList(record, labelOf(checkOptions(options, '', ['label'])));
  }

  /**
   * Runs commands, in call order with writes and reads, and resolves when the GPU has finished them. If the callback
   * throws, this rejects and none of its commands run.
   */
  submit(commands: Recorder | CommandList): Promise<SubmitResult> {
    try {
      return this.#core.submitter.submit(commands);
    } catch (error) {
      return Promise.reject(error as Error);
    }
  }

  /** Resolves when the GPU has finished every write, submit and read so far. */
  async idle(): Promise<void> {
    this.#core.checkOpen();
    // Making an object can draw a message from the layer with no batch to deliver it.
    await this.#core.track(this.#core.queue.idle());
  }

  /** Waits for the work under way, then frees the device and all that it made. Calling this again does nothing. */
  dispose(): Promise<void> {
    return this.#core.dispose();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }
}
