// The hooks through which an extension adds to the core. The core knows no extension by name: each one declares its
// options and commands by augmenting the core's interfaces, and finds its own state again through WeakMaps.
import type {
  ChainedStruct,
  Commands,
  FeatureName,
  Returned,
  RecordedCommands,
  ValidationMessage,
  VkGraphicsPipelineCreateInfo,
  VkImageViewCreateInfo,
  VkSamplerCreateInfo,
} from '../binding/index.js';
import type { Shader } from '../shader/index.js';
import type { Adapter, Limits } from './adapter.js';
import type { Buffer, BufferOptions } from './buffer.js';
import type { Quirks } from './quirks.js';
import type { BindingValue, Bindings, Descriptor } from './descriptor.js';
import type { CommandEncoder } from './encoder.js';
import type { ViewportAndScissor } from './dynamic-state.js';
import type { GraphicsPipelineOptions } from './graphics-state.js';
import type { Image } from './image.js';
import type { ImageOptions, ImageShape } from './image-shape.js';
import type { ImageView, ViewOptions, ViewRange } from './image-view.js';
import type { RenderOptions, RenderTargets } from './attachments.js';
import type { ComputePipeline, ComputePipelineOptions, GraphicsPipeline, Pipeline } from './pipeline.js';
import type { Sampler, SamplerOptions } from './sampler.js';

/** What must be switched on when the device opens. Features go by their Vulkan field names. */
export interface DeviceRequirements {
  readonly extensions: readonly string[];
  readonly features: readonly string[];
}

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
  /** A buffer of one word, to bind as a derived value. A submit whose shaders store anything but 0 there rejects. */
  createAlarm(makeError: () => Error): Buffer;
}

export interface Extension {
  /** The option names that it adds to each call. */
  readonly options?: Partial<Record<'view' | 'sampler' | 'graphicsPipeline' | 'render', readonly string[]>>;
  /** Each usage that it adds checks an image and gives its `VkImageUsageFlags`. */
  readonly imageUsages?: Readonly<Record<string, (shape: ImageShape) => number>>;
  /** The `VkDescriptorType`s that its pipelines use beyond the core's. */
  readonly descriptorTypes?: readonly number[];
  /** May fill in a view's options, before the core reads them. */
  viewOptions?(image: Image, options: ViewOptions): ViewOptions;
  view?(draft: ViewDraft, options: ViewOptions): void;
  sampler?(draft: SamplerDraft, options: SamplerOptions): void;
  /** Runs during the call that creates the pipeline, so that later changes to `options` have no effect. */
  graphicsPipeline?(draft: GraphicsDraft, options: GraphicsPipelineOptions): void;
  /** Runs for every pipeline, once its shaders are compiled. */
  shaders?(draft: PipelineDraft): Promise<void> | void;
  /** Whether a message of the validation layer is known to be wrong, and so is not passed on. */
  isFalseAlarm?(message: ValidationMessage): boolean;
  /** Runs before the pass begins. */
  render?(control: PassControl, options: RenderOptions): PassHooks | undefined;
}

interface Draft<T> {
  /** Callbacks that receive the finished object. */
  readonly created: ((object: T) => void)[];
}

export interface ViewDraft extends Draft<ImageView> {
  readonly image: Image;
  readonly range: ViewRange;
  readonly info: VkImageViewCreateInfo & { pNext: ChainedStruct[] };
}

export interface SamplerDraft extends Draft<Sampler> {
  readonly info: VkSamplerCreateInfo & { pNext: ChainedStruct[] };
}

/** The descriptors that the caller bound at a `'set.binding'`, one for each array element. */
export type BoundDescriptors = (slot: string) => readonly Descriptor[];

export interface PipelineDraft extends Draft<Pipeline> {
  /**
   * In stage order; a hook may replace and insert. Callers bind what the original shaders declare. A binding that
   * only the final shaders have takes its value from `derived`, or else by name from `PassControl.bind`.
   */
  readonly shaders: Shader[];
  /** By `'set.binding'`: values that follow from the caller's. They also override a caller's own binding. */
  readonly derived: Map<string, (bound: BoundDescriptors) => BindingValue>;
  /** By `'set.binding'`: a `VkDescriptorType` in place of the one that reflection gives. */
  readonly descriptorTypes: Map<string, number>;
  /** Rules for a draw or dispatch, run once for each new combination of resources. `nameOf` gives a slot's path. */
  readonly checks: ((bound: BoundDescriptors, nameOf: (slot: string) => string) => void)[];
  /** By `'set.binding'`: the caller's bindings that only `derived` passes on, whose views may have any dimension. */
  readonly anyDimension: Set<string>;
  /** Opcodes whose images and samplers `checks` covers, in place of the core's rules for ordinary sampling. */
  readonly ownSamplings: Set<number>;
  /** These become read-only properties of the pipeline. */
  readonly properties: Record<string, unknown>;
}

/** The same object later reaches the `shaders` hook. */
export interface GraphicsDraft extends PipelineDraft {
  /** Every state struct is present, but for stages and layout. */
  readonly info: VkGraphicsPipelineCreateInfo & { pNext: ChainedStruct[] };
}

/** An extension's access to a render pass in progress. */
export interface PassControl {
  readonly targets: RenderTargets;
  /** As the caller set them, one for each of the current pipeline's viewports. */
  readonly windows: readonly ViewportAndScissor[];
  /** When this changes, the state that `call` has set is lost. */
  readonly part: number;
  /** Records any `vkCmd…` call. */
  call<Name extends keyof RecordedCommands>(name: Name, args: RecordedCommands[Name]): void;
  /** Checks that the caller's value is a live image or view of this device, and notes that the recording needs it. */
  checkImage(value: unknown, path: string): Image | ImageView;
  /** A number that changes whenever a command of this recording writes the image. */
  versionOf(image: Image): number;
  /** Declares that the pass reads a view, for barriers and lifetime. */
  read(view: ImageView, path: string): void;
  /** Binds values that the caller's shaders do not declare. */
  bind(bindings: Bindings): void;
  /** Ends the pass, runs `between` outside it, and resumes with `pNext` on its `VkRenderingInfo` from then on. */
  restart(between: (cmd: CommandEncoder) => void, pNext: readonly ChainedStruct[]): void;
  /** Has `beforeDraw` run again before the next draw. */
  invalidate(): void;
}

export interface PassHooks {
  /** Runs before the first draw, and after the pipeline, the part or a window changes. May replace the windows. */
  beforeDraw(pipeline: GraphicsPipeline): readonly ViewportAndScissor[] | void;
  /** These become methods of the `RenderPass`. */
  readonly commands?: Readonly<Record<string, (...args: never[]) => void>>;
}
