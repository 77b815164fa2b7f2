// Opens a device: picks the adapter and one path for each extension, and joins them to the core.
import { join } from 'node:path';
import { checkArray, checkBoolean, checkOptions, checkString, expected } from './base/check.js';
import { withCallerStack } from './base/errors.js';
import type { FeatureName, ValidationMessage } from './binding/index.js';
import { type AdapterSelector, chooseAdapter } from './core/adapter-choice.js';
import type { Adapter } from './core/adapter.js';
import { Buffer, type BufferOptions } from './core/buffer.js';
import type { CommandList } from './core/command-list.js';
import { Core, type CoreOptions } from './core/core.js';
import { createLogicalDevice } from './core/device-features.js';
import type { GraphicsPipelineOptions } from './core/graphics-state.js';
import type { ImageOptions } from './core/image-shape.js';
import { Image } from './core/image.js';
import {
  type ComputePipeline,
  type ComputePipelineOptions,
  createComputePipeline,
  createGraphicsPipeline,
  type GraphicsPipeline,
} from './core/pipeline.js';
import { type Labelled, labelOf } from './core/resource.js';
import { Sampler, type SamplerOptions } from './core/sampler.js';
import type { Recorder, SubmitResult } from './core/submitter.js';
import { cacheDirectory } from './runtime/index.js';

/** The options of `openDevice`. */
export interface DeviceOptions extends Labelled {
  /** Default: the variable `SCORIA_ADAPTER`, or else the best adapter. */
  adapter?: AdapterSelector;
  /** Loads Khronos' layer, with its synchronization checks, and rejects if that cannot be done. Default: false. */
  validation?: boolean;
  /** Receives the layer's messages. Default: print them. */
  onValidationMessage?: (message: ValidationMessage) => void;
  /** Device extensions to enable beyond scoria's own. */
  extensions?: readonly string[];
  /** Features to enable, with the extensions that they belong to. Those of Vulkan 1.3 itself are on by default. */
  features?: readonly FeatureName[];
  /** The folder for compiled pipelines, or false to keep none. Default: the user's cache. */
  pipelineCache?: string | false;
}

const OPTIONS = [
  ...['label', 'adapter', 'validation', 'onValidationMessage', 'extensions', 'features', 'pipelineCache'],
  ...['shadingRate', 'imageProcessing'],
];

/** An open adapter. It makes every other object, and disposes them with itself. */
export class Device {
  /** The label that it was opened with. */
  readonly label: string | undefined;
  readonly #core: Core;

  /** @internal */
  constructor(core: Core, label: string | undefined) {
    this.#core = core;
    this.label = label;
  }

  /** The GPU or software driver that it runs on. */
  get adapter(): Adapter {
    return this.#core.adapter;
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

  /** Compiles a pipeline for drawing, off the JavaScript thread. */
  createGraphicsPipeline(options: GraphicsPipelineOptions): Promise<GraphicsPipeline> {
    return withCallerStack(() => this.#core.track(createGraphicsPipeline(this.#core, options)));
  }

  /** Compiles a compute shader, off the JavaScript thread. */
  createComputePipeline(options: ComputePipelineOptions): Promise<ComputePipeline> {
    return withCallerStack(() => this.#core.track(createComputePipeline(this.#core, options)));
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
    await this.#core.queue.idle();
  }

  /** Waits for the work under way, then frees the device and all that it made. Calling this again does nothing. */
  dispose(): Promise<void> {
    return this.#core.dispose();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }
}

function printMessage({ severity, id, text }: ValidationMessage): void {
  console.error(`Vulkan validation ${severity} ${id}: ${text}`);
}

function coreOptions(options: DeviceOptions): CoreOptions {
  const { validation = false, onValidationMessage = printMessage } = options;
  const { pipelineCache = join(cacheDirectory(), 'pipelines') } = options;
  if (typeof onValidationMessage !== 'function')
    throw expected('onValidationMessage', 'a function', onValidationMessage);
  return {
    onMessage: checkBoolean(validation, 'validation') ? onValidationMessage : undefined,
    cacheDirectory: pipelineCache === false ? undefined : checkString(pipelineCache, 'pipelineCache'),
  };
}

function checkNames(names: readonly string[] = [], path: string): string[] {
  return checkArray(names, path, 0, 1024).map((name, i) => checkString(name, `${path}[${i}]`));
}

/**
 * Opens a GPU, or the software driver where there is none.
 * @example const gpu = await openDevice();
 */
export function openDevice(options: DeviceOptions = {}): Promise<Device> {
  return withCallerStack(async () => {
    checkOptions(options, '', OPTIONS);
    const label = labelOf(options);
    const settings = coreOptions(options);
    const requested = {
      extensions: checkNames(options.extensions, 'extensions'),
      features: checkNames(options.features, 'features'),
    };
    const chosen = await chooseAdapter(options.adapter, settings.onMessage !== undefined);
    try {
      const core = new Core(await createLogicalDevice(chosen, [requested]), settings);
      core.start([]);
      return new Device(core, label);
    } catch (error) {
      await chosen.vulkan.close();
      throw error;
    }
  });
}
