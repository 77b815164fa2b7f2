import { bytesOf, type Bytes } from './base/bytes.js';
import { checkInteger, checkOptions } from './base/check.js';
import { withCallerStack } from './base/errors.js';
import type { FeatureName } from './binding/index.js';
import type { MatrixShape } from './cooperative-matrix/shapes.js';
import type { Adapter } from './core/adapter/adapter.js';
import { Buffer, type BufferOptions } from './core/resource/buffer.js';
import { BufferView, type BufferViewOptions } from './core/resource/buffer-view.js';
import { Table, type TableOptions } from './core/bind/table.js';
import type { Format } from './core/format/formats.js';
import type { CommandList } from './core/command/command-list.js';
import type { Core } from './core/core.js';
import type { GraphicsPipelineOptions } from './core/pipeline/graphics-state.js';
import type { ImageOptions } from './core/resource/image-shape.js';
import { Image, type ImageView } from './core/resource/image.js';
import type { ComputePipelineOptions } from './core/pipeline/create-pipeline.js';
import type { ComputePipeline, GraphicsPipeline } from './core/pipeline/pipeline.js';
import type { Joined, ShaderTypes, StageInput, StageOption } from './core/pipeline/typed.js';
import { type Labelled, labelOf } from './core/resource/resource.js';
import { Sampler, type SamplerOptions } from './core/resource/sampler.js';
import type { Recorder, SubmitResult } from './core/submitter.js';
import type { AttachedImageProcessing } from './image-processing/index.js';
import type { ImageProcessing } from './image-processing/info.js';
import type { WeightViewOptions } from './image-processing/types.js';
import type { RayTracing } from './ray-tracing/index.js';
import type {
  AccelerationStructure,
  AccelerationStructureOptions,
  RayTracingPipeline,
  RayTracingPipelineOptions,
} from './ray-tracing/public.js';
import type { HitGroups, RayTracingTypes, TypedRayTracingOptions } from './ray-tracing/typed.js';
import type { ShaderStage } from './shader/index.js';
import type { ShadingRateInfo } from './shading-rate/index.js';

/** @internal What the extensions give a device. */
interface DeviceParts {
  readonly imageProcessing: AttachedImageProcessing;
  readonly shadingRate: ShadingRateInfo;
  readonly rayTracing: RayTracing | undefined;
  readonly matrixShapes: readonly MatrixShape[];
}

/** An open adapter. It makes every other object, and disposes them with itself. */
export class Device {
  /** The label that it was opened with. */
  readonly label: string | undefined;
  /** How it does shading rates: the path and the limits. */
  readonly shadingRate: ShadingRateInfo;
  readonly #core: Core;
  readonly #parts: DeviceParts;

  private constructor(core: Core, label: string | undefined, parts: DeviceParts) {
    this.shadingRate = parts.shadingRate;
    this.#parts = parts;
    this.#core = core;
    this.label = label;
  }

  /** @internal */
  static create(core: Core, label: string | undefined, parts: DeviceParts): Device {
    return new Device(core, label, parts);
  }

  /** The GPU or software driver that it runs on. */
  get adapter(): Adapter {
    return this.#core.resources.device.adapter;
  }

  /** How it runs Qualcomm's image-processing instructions: the path, the limits and the kernel builders. */
  get imageProcessing(): ImageProcessing {
    return this.#parts.imageProcessing.info;
  }

  /** The products of cooperative matrices that it can do; none without the feature `cooperativeMatrix`. */
  get matrixShapes(): readonly MatrixShape[] {
    return this.#parts.matrixShapes;
  }

  /** The features that are enabled. */
  get features(): Set<FeatureName> {
    return new Set(this.#core.resources.device.features);
  }

  /** The device extensions that are enabled. */
  get extensions(): Set<string> {
    return new Set(this.#core.resources.device.extensions);
  }

  /** Whether `dispose` has been called. */
  get disposed(): boolean {
    return this.#core.resources.lifetimes.closed;
  }

  /** A description of each object that has been neither disposed nor collected; for finding leaks. */
  liveObjects(): string[] {
    return this.#core.resources.lifetimes.describeLive();
  }

  /**
   * Memory that `read({ into })` fills fastest, whole or in parts. Like `Buffer.allocUnsafe`'s, it is not cleared. It
   * is the caller's, and outlives the device.
   */
  allocateResult(byteLength: number): ArrayBuffer {
    this.#core.resources.lifetimes.checkOpen();
    return this.#core.resources.transfers.host.allocate(checkInteger(byteLength, 'byteLength', 1));
  }

  /**
   * Whether a dispatch can write straight into these bytes, bound in place of a buffer. They must be an aligned part
   * of a large result or of `allocateResult`'s memory, in recent use, on an adapter that can import it.
   */
  isDirect(bytes: Bytes): boolean {
    return this.#core.resources.transfers.host.bindable(bytesOf(bytes, 'bytes')) !== undefined;
  }

  /** Makes a buffer, which reads as zero beyond its `data`. */
  createBuffer(options: BufferOptions): Buffer {
    return Buffer.create(this.#core.resources, options);
  }

  /**
   * Makes a view of a buffer as a row of texels. It is disposed with the buffer.
   * @example gpu.createBufferView(buffer, { format: 'rgba8unorm' })
   */
  createBufferView(buffer: Buffer, options: BufferViewOptions): BufferView {
    return BufferView.create(this.#core.resources, buffer, options);
  }

  /** Makes an image, which reads as zero beyond its `data`. */
  createImage<F extends Format>(options: ImageOptions<F>): Image<F> {
    return Image.create(this.#core.resources, options);
  }

  /** Makes a sampler. */
  createSampler(options: SamplerOptions = {}): Sampler {
    return Sampler.create(this.#core.resources, options);
  }

  /**
   * Makes an empty table, to bind to an array of descriptors such as `uniform sampler2D textures[]`.
   * @example const textures = gpu.createTable({ length: 100_000 });
   */
  createTable(options: TableOptions): Table {
    return Table.create(this.#core.resources, options);
  }

  /**
   * Makes, packs and uploads an image of weights for `textureWeightedQCOM`, and returns its view.
   * @example gpu.createWeightView(gpu.imageProcessing.kernels.lanczos({ numPhases: 256 }))
   */
  createWeightView(options: WeightViewOptions): ImageView {
    return this.#parts.imageProcessing.createWeightView(options);
  }

  /**
   * Compiles a pipeline for drawing, off the JavaScript thread. It has the types of any shaders from `scoria types`.
   * @signature createGraphicsPipeline(options: GraphicsPipelineOptions): Promise<GraphicsPipeline>
   */
  createGraphicsPipeline<
    Given extends keyof GraphicsPipelineOptions,
    Vertex extends ShaderTypes<'vertex'> = ShaderTypes<'vertex'>,
    Task extends ShaderTypes<'task'> = ShaderTypes<'task'>,
    Mesh extends ShaderTypes<'mesh'> = ShaderTypes<'mesh'>,
    Control extends ShaderTypes<'tessellationControl'> = ShaderTypes<'tessellationControl'>,
    Evaluation extends ShaderTypes<'tessellationEvaluation'> = ShaderTypes<'tessellationEvaluation'>,
    Geometry extends ShaderTypes<'geometry'> = ShaderTypes<'geometry'>,
    Fragment extends ShaderTypes<'fragment'> = ShaderTypes<'fragment'>,
  >(
    options: Partial<Record<Given, unknown>> &
      Omit<GraphicsPipelineOptions, ShaderStage> &
      StageOption<GraphicsPipelineOptions, 'vertex', Vertex> &
      StageOption<GraphicsPipelineOptions, 'task', Task> &
      StageOption<GraphicsPipelineOptions, 'mesh', Mesh> &
      StageOption<GraphicsPipelineOptions, 'tessellationControl', Control> &
      StageOption<GraphicsPipelineOptions, 'tessellationEvaluation', Evaluation> &
      StageOption<GraphicsPipelineOptions, 'geometry', Geometry> &
      StageOption<GraphicsPipelineOptions, 'fragment', Fragment>,
  ): Promise<
    GraphicsPipeline<
      Joined<
        {
          vertex: Vertex;
          task: Task;
          mesh: Mesh;
          tessellationControl: Control;
          tessellationEvaluation: Evaluation;
          geometry: Geometry;
          fragment: Fragment;
        },
        Given
      >
    >
  >;
  createGraphicsPipeline(options: GraphicsPipelineOptions): Promise<GraphicsPipeline> {
    return withCallerStack(() => this.#core.createGraphicsPipeline(options));
  }

  /**
   * Compiles a compute shader, off the JavaScript thread. It has the types of a shader from `scoria types`.
   * @signature createComputePipeline(options: ComputePipelineOptions): Promise<ComputePipeline>
   */
  createComputePipeline<T extends ShaderTypes<'compute'> = ShaderTypes<'compute'>>(
    options: Omit<ComputePipelineOptions, 'shader'> & { shader: StageInput<T> },
  ): Promise<ComputePipeline<Joined<{ compute: T }>>>;
  createComputePipeline(options: ComputePipelineOptions): Promise<ComputePipeline> {
    return withCallerStack(() => this.#core.createComputePipeline(options));
  }

  /**
   * Builds a structure to trace rays against, in call order like a write. Open the device with the feature
   * `rayTracingPipeline` or `rayQuery`.
   * @example
   * const shape = gpu.createAccelerationStructure({ triangles: [{ vertices, indices }] });
   * const scene = gpu.createAccelerationStructure({ instances: [{ structure: shape, transform }] });
   */
  createAccelerationStructure(options: AccelerationStructureOptions): AccelerationStructure {
    return this.#rayTracing('accelerationStructure', 'An acceleration structure').createStructure(options);
  }

  /**
   * Compiles a pipeline for `cmd.traceRays`, off the JavaScript thread. It needs the feature `rayTracingPipeline`, and
   * has the types of any shaders from `scoria types`.
   * @signature createRayTracingPipeline(options: RayTracingPipelineOptions): Promise<RayTracingPipeline>
   */
  createRayTracingPipeline<
    Generation,
    Miss extends readonly unknown[] = [],
    const Hit extends HitGroups = [],
    Callable extends readonly unknown[] = [],
  >(
    options: TypedRayTracingOptions<Generation, Miss, Hit, Callable>,
  ): Promise<RayTracingPipeline<RayTracingTypes<Generation, Miss, Hit, Callable>>>;
  createRayTracingPipeline(options: RayTracingPipelineOptions): Promise<RayTracingPipeline> {
    return withCallerStack(async () =>
      this.#rayTracing('rayTracingPipeline', 'A ray-tracing pipeline').createPipeline(options),
    );
  }

  #rayTracing(feature: FeatureName, what: string): RayTracing {
    this.#core.resources.device.requireFeature(feature, what);
    return this.#parts.rayTracing as RayTracing;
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
    this.#core.resources.lifetimes.checkOpen();
    // Making an object can draw a message from the layer with no batch to deliver it.
    await this.#core.track(this.#core.resources.queue.idle());
  }

  /** Waits for the work under way, then frees the device and all that it made. Calling this again does nothing. */
  dispose(): Promise<void> {
    return this.#core.dispose();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }
}
