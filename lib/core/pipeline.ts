import { checkOptions, checkString } from '../base/check.js';
import type { VkPipelineShaderStageCreateInfo } from '../binding/index.js';
import { loadShader, type Shader, type ShaderInput } from '../shader/index.js';
import type { Core } from './core.js';
import { unknownBinding } from './descriptor-sets.js';
import type { GraphicsDraft, PipelineDraft } from './extension.js';
import {
  checkGraphicsState,
  GRAPHICS_OPTIONS,
  GRAPHICS_STAGES,
  type GraphicsPipelineOptions,
  type GraphicsState,
} from './graphics-state.js';
import { type BlockValues, packBlock } from './pack.js';
import { createLayout, type PipelineLayout, STAGE_BITS } from './pipeline-layout.js';
import { type Extensible, type Labelled, labelOf, Resource, uncheckedChain } from './resource.js';
import { checkShaderSupport } from './shader-support.js';
import { checkStages } from './stage-interface.js';

/** The options of `createComputePipeline`. */
export interface ComputePipelineOptions extends Labelled, Extensible {
  shader: ShaderInput;
}

interface Built {
  readonly handle: number;
  readonly layout: PipelineLayout;
}

/** Compiled shaders, with the layout that reflection found. */
export abstract class Pipeline extends Resource {
  /** @internal */
  readonly layout: PipelineLayout;

  /** @internal */
  protected constructor(core: Core, label: string | undefined, { handle, layout }: Built) {
    super(core, 'pipeline', label, { handles: [handle], bytes: 0 }, handle);
    this.layout = layout;
  }

  /**
   * The bytes of a uniform or storage block, laid out as the shader expects, to keep in a buffer.
   * @example gpu.createBuffer({ data: pipeline.pack('Camera', { view, position: [0, 1, 5] }) })
   */
  pack(block: string, values: BlockValues): Uint8Array {
    const { inputs, inputByName } = this.layout;
    const type = inputs[inputByName.get(checkString(block, 'block')) ?? -1]?.block;
    if (!type) throw unknownBinding(block, [this.layout]);
    return packBlock(type, values, block).slice();
  }
}

/** What a render pass draws with. */
export class GraphicsPipeline extends Pipeline {
  /** @internal */
  static readonly noun = 'a pipeline from `await createGraphicsPipeline()`';
  /** @internal */
  readonly state: GraphicsState;

  /** @internal */
  constructor(core: Core, label: string | undefined, built: Built, state: GraphicsState) {
    super(core, label, built);
    this.state = state;
  }

  /** The number of samples that it rasterizes with. */
  get samples(): number {
    return this.state.samples;
  }
}

/** What `cmd.dispatch` runs. */
export class ComputePipeline extends Pipeline {
  /** @internal */
  static readonly noun = 'a pipeline from `await createComputePipeline()`';
  readonly #workgroupSize: readonly [number, number, number];

  /** @internal */
  constructor(core: Core, label: string | undefined, built: Built, shader: Shader) {
    super(core, label, built);
    this.#workgroupSize = shader.reflection.workgroupSize;
  }

  /** The shader's `local_size`. */
  get workgroupSize(): [number, number, number] {
    return [...this.#workgroupSize];
  }
}

function emptyDraft(): PipelineDraft {
  return {
    shaders: [],
    derived: new Map(),
    descriptorTypes: new Map(),
    checks: [],
    anyDimension: new Set(),
    ownSamplings: new Set(),
    properties: {},
    created: [],
  };
}

type Create = (stages: VkPipelineShaderStageCreateInfo[], layout: number, cache: number) => Promise<readonly number[]>;

async function build(core: Core, original: readonly Shader[], draft: PipelineDraft, create: Create): Promise<Built> {
  draft.shaders.push(...original);
  for (const extension of core.extensions) await extension.shaders?.(draft);
  for (const shader of draft.shaders) checkShaderSupport(core, shader);
  core.checkOpen();
  const layout = createLayout(core, original, draft);
  const stages: (VkPipelineShaderStageCreateInfo & { module: number })[] = [];
  try {
    for (const { code, stage, entryPoint } of draft.shaders) {
      const pCreateInfo = { pCode: code, codeSize: code.byteLength };
      const { pShaderModule } = core.vulkan.call('vkCreateShaderModule', { pCreateInfo });
      stages.push({ stage: STAGE_BITS[stage], module: pShaderModule, pName: entryPoint });
    }
    const [handle] = await core.pipelineCache.use((cache) => create(stages, layout.handle, cache));
    core.checkOpen();
    return { handle, layout };
  } finally {
    for (const { module } of stages) core.vulkan.destroy(module);
  }
}

export async function createGraphicsPipeline(core: Core, options: GraphicsPipelineOptions): Promise<GraphicsPipeline> {
  core.checkOptions('graphicsPipeline', options, GRAPHICS_OPTIONS);
  core.checkOpen();
  const label = labelOf(options);
  const state = checkGraphicsState(core, options);
  const draft: GraphicsDraft = { ...emptyDraft(), info: state.info };
  for (const extension of core.extensions) extension.graphicsPipeline?.(draft, options);
  const required = (stage: string): boolean =>
    stage === 'vertex' || (stage.startsWith('tess') && state.topology === 'patch-list');
  const stages = GRAPHICS_STAGES.filter((stage) => options[stage] !== undefined || required(stage));
  const shaders = await Promise.all(stages.map((stage) => loadShader(options[stage] as ShaderInput, stage, stage)));
  checkStages(core.limits, shaders, state);
  const built = await build(core, shaders, draft, async (pStages, layout, pipelineCache) => {
    const pCreateInfos = [{ ...draft.info, pStages, layout }];
    return (await core.vulkan.callAsync('vkCreateGraphicsPipelines', { pipelineCache, pCreateInfos })).pPipelines;
  });
  const pipeline = new GraphicsPipeline(core, label, built, state);
  for (const [name, value] of Object.entries(draft.properties)) Object.defineProperty(pipeline, name, { value });
  for (const created of draft.created) created(pipeline);
  return pipeline;
}

export async function createComputePipeline(core: Core, options: ComputePipelineOptions): Promise<ComputePipeline> {
  checkOptions(options, '', ['label', 'shader', 'uncheckedNext']);
  core.checkOpen();
  const label = labelOf(options);
  const pNext = uncheckedChain(options);
  const shader = await loadShader(options.shader, 'compute', 'shader');
  const draft = emptyDraft();
  const built = await build(core, [shader], draft, async ([stage], layout, pipelineCache) => {
    const pCreateInfos = [{ pNext, stage, layout }];
    return (await core.vulkan.callAsync('vkCreateComputePipelines', { pipelineCache, pCreateInfos })).pPipelines;
  });
  const pipeline = new ComputePipeline(core, label, built, shader);
  for (const [name, value] of Object.entries(draft.properties)) Object.defineProperty(pipeline, name, { value });
  for (const created of draft.created) created(pipeline);
  return pipeline;
}
