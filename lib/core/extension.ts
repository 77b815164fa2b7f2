// The hooks through which an extension adds to the core. The core knows no extension by name: each one declares its
// options and commands by augmenting the core's interfaces, and finds its own state again through WeakMaps.
import type { Commands, FeatureName, Returned, ValidationMessage } from '../binding/index.js';
import type { Shader } from '../shader/index.js';
import type { Adapter, Limits } from './adapter/adapter.js';
import type { Quirks } from './adapter/quirks.js';
import type { CommandHooks } from './encoder.js';
import type { RenderHooks } from './pass/pass-hooks.js';
import type { ComputePipelineOptions, PipelineHooks } from './pipeline/create-pipeline.js';
import type { Recipe } from './pipeline/driver-pipeline.js';
import type { Compiled, ComputePipeline } from './pipeline/pipeline.js';
import type { Buffer, BufferOptions } from './resource/buffer.js';
import type { ImageOptions } from './resource/image-shape.js';
import type { Image, ImageHooks } from './resource/image.js';
import type { SamplerHooks } from './resource/sampler.js';
import type { StorageContext } from './resource/storage.js';

/** What an extension may ask of its device. What it creates here is left out of `liveObjects()`. */
export interface ExtensionHost {
  readonly adapter: Adapter;
  readonly limits: Limits;
  readonly quirks: Quirks;
  /** The features that are enabled. */
  readonly features: ReadonlySet<FeatureName>;
  /** Throws an `UnsupportedError`, which starts with `what`, unless the feature is enabled. */
  requireFeature(feature: FeatureName, what: string): void;
  /** Calls a command whose only argument is the `VkPhysicalDevice`. */
  queryAdapter<Name extends keyof Commands>(name: Name): Returned<Commands[Name]['outputs']>;
  createBuffer(options: BufferOptions): Buffer;
  createImage(options: ImageOptions): Image;
  createComputePipeline(options: ComputePipelineOptions): Promise<ComputePipeline>;
  /** For an extension's own kinds of resource: the driver, the queue and the lifetimes. */
  readonly resources: StorageContext;
  /** @internal Rewrites, checks and lays out the shaders of an extension's own kind of pipeline. */
  compilePipeline(label: string | undefined, shaders: readonly Shader[], recipe: Recipe): Promise<Compiled>;
  /** Has `job` run ahead of every submit, so that it can put work on the queue that it has put off. */
  beforeSubmit(job: () => void): void;
  /** Zeroes the buffer's first word before the next write to the image runs, for a copy that would then be stale. */
  clearWhenWritten(image: Image, buffer: Buffer): void;
  /**
   * A buffer of `size` bytes, by default one word, to bind as a derived value. If a submit's shaders store anything but 0
   * in its first word, `onRaised` gets all the words before the submit settles, and may return an error for it.
   */
  createAlarm(onRaised: (words: Uint32Array) => Error | undefined, size?: number): Buffer;
}

/** Each group of hooks is described beside the code that calls it. */
export interface Extension extends ImageHooks, SamplerHooks, PipelineHooks, RenderHooks, CommandHooks {
  /** The option names that it adds to each call. */
  readonly options?: Partial<Record<'view' | 'sampler' | 'graphicsPipeline' | 'render', readonly string[]>>;
  /** Whether a message of the validation layer is known to be wrong, and so is not passed on. */
  isFalseAlarm?(message: ValidationMessage): boolean;
}
