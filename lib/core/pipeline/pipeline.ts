import { checkString } from '../../base/check.js';
import type { Shader } from '../../shader/index.js';
import { BlockMemory, type BlockValues } from '../format/block-plan.js';
import type { Claim } from '../queue/lifetimes.js';
import { addressOf } from '../resource/buffer.js';
import { CLAIM, Resource, type ResourceContext } from '../resource/resource.js';
import type { GraphicsState } from './graphics-state.js';
import { type PipelineLayout, unknownBinding } from './pipeline-layout.js';
import { describeStages, type PipelineReflection, type StageInterface } from './reflection.js';
import type { BlockOf, PipelineTypes } from './typed.js';

/** @internal What the driver has made of a pipeline's shaders. */
export interface Compiled {
  readonly context: ResourceContext;
  readonly claim: Claim;
  readonly layout: PipelineLayout;
  /** The caller's own, before any extension rewrote them. */
  readonly shaders: readonly Shader[];
}

/** Compiled shaders, with the layout that reflection found. */
export abstract class Pipeline<T extends PipelineTypes = PipelineTypes> extends Resource {
  /** For the compiler only; it is never set. */
  declare readonly '~types'?: T;
  readonly #layout: PipelineLayout;
  readonly #interfaces: readonly StageInterface[];

  /** @internal */
  protected constructor({ context, claim, layout, shaders }: Compiled) {
    super(context, claim);
    this.#interfaces = shaders.map(({ stage, reflection, specialization }) => ({ stage, reflection, specialization }));
    this.#layout = layout;
  }

  /** @internal */
  get layout(): PipelineLayout {
    return this.#layout;
  }

  /** What its shaders declare, as plain data that is yours to keep. */
  get reflection(): PipelineReflection {
    return describeStages(this.#interfaces);
  }

  /**
   * The bytes of a uniform or storage block, laid out as the shader expects, to keep in a buffer.
   * @signature pack(block: string, values: BlockValues): Uint8Array
   * @example gpu.createBuffer({ data: pipeline.pack('Camera', { view, position: [0, 1, 5] }) })
   */
  pack<Own extends PipelineTypes, Name extends string>(
    this: Pipeline<Own>,
    block: Name,
    values: BlockOf<Own, Name>,
  ): Uint8Array;
  pack(block: string, values: BlockValues): Uint8Array {
    const plan = this.#layout.inputByName.get(checkString(block, 'block'))?.plan;
    if (!plan) throw unknownBinding(block, [this.#layout]);
    const memory = new BlockMemory(new ArrayBuffer(plan.sizeOf(values)), (value) =>
      addressOf(value, this[CLAIM].lifetimes),
    );
    const problem = plan.pack(memory, 0, values);
    if (problem) throw problem.toError(block);
    return memory.bytes;
  }
}

/** What a render pass draws with. */
export class GraphicsPipeline<T extends PipelineTypes = PipelineTypes> extends Pipeline<T> {
  /** @internal */
  static readonly noun = 'a pipeline from `await createGraphicsPipeline()`';
  readonly #state: GraphicsState;
  readonly #choosesLayer: boolean;
  readonly #hidesGeometry: boolean;

  /** @internal */
  constructor(compiled: Compiled, state: GraphicsState, hidesGeometry: boolean) {
    super(compiled);
    this.#hidesGeometry = hidesGeometry;
    this.#state = state;
    this.#choosesLayer = compiled.shaders.some(
      ({ stage, reflection }) => stage !== 'fragment' && reflection.builtIns.has('Layer'),
    );
  }

  get [Symbol.toStringTag](): 'GraphicsPipeline' {
    return 'GraphicsPipeline';
  }

  /** @internal */
  get state(): GraphicsState {
    return this.#state;
  }

  /** @internal Whether its shaders write `gl_Layer`. */
  get choosesLayer(): boolean {
    return this.#choosesLayer;
  }

  /** @internal Whether it has a geometry stage that an extension added. */
  get hidesGeometry(): boolean {
    return this.#hidesGeometry;
  }

  /** The number of samples that it rasterizes with. */
  get samples(): number {
    return this.#state.samples;
  }
}

/** What `cmd.dispatch` runs. */
export class ComputePipeline<T extends PipelineTypes = PipelineTypes> extends Pipeline<T> {
  /** @internal */
  static readonly noun = 'a pipeline from `await createComputePipeline()`';
  readonly #workgroupSize: readonly [number, number, number];

  /** @internal */
  constructor(compiled: Compiled) {
    super(compiled);
    this.#workgroupSize = compiled.shaders[0].reflection.workgroupSize;
  }

  get [Symbol.toStringTag](): 'ComputePipeline' {
    return 'ComputePipeline';
  }

  /** The shader's `local_size`. */
  get workgroupSize(): [number, number, number] {
    return [...this.#workgroupSize];
  }
}
