// From a pipeline's options to the driver's pipeline: compile, let the extensions rewrite, lay out, create.
import { checkOptions } from '../../base/check.js';
import type { VkPipelineShaderStageCreateInfo } from '../../binding/index.js';
import { loadShader, type Shader, type ShaderInput } from '../../shader/index.js';
import { Claim } from '../queue/lifetimes.js';
import {
  type AddsOptions,
  type Draft,
  type Extensible,
  type Labelled,
  labelOf,
  optionChecker,
  type ResourceContext,
  uncheckedChain,
} from '../resource/resource.js';
import type { BindingRules } from './binding-rules.js';
import {
  checkGraphicsState,
  GRAPHICS_OPTIONS,
  GRAPHICS_STAGES,
  type GraphicsInfo,
  type GraphicsPipelineOptions,
} from './graphics-state.js';
import type { PipelineCache } from './pipeline-cache.js';
import type { Layouts, PipelineLayout } from './pipeline-layout.js';
import { type Compiled, ComputePipeline, GraphicsPipeline, type Pipeline } from './pipeline.js';
import { codeWithSets } from './set-placement.js';
import { checkShaderSupport } from './shader-support.js';
import { checkStages } from './stage-interface.js';
import { STAGES } from './stages.js';
import { checkSubgroupSize, subgroupState } from './subgroups.js';

/** The options of `createComputePipeline`. */
export interface ComputePipelineOptions extends Labelled, Extensible {
  shader: ShaderInput;
  /** Makes `gl_SubgroupSize` this, and every subgroup full if `local_size_x` is a multiple. Default: the driver's choice. */
  subgroupSize?: number;
}

export interface PipelineDraft extends Draft<Pipeline>, BindingRules {
  /**
   * In stage order; a hook may replace and insert. Callers bind what the original shaders declare. A binding that
   * only the final shaders have takes its value from `derived`, or else by name from `PassControl.bind`.
   */
  readonly shaders: Shader[];
  /** These become read-only properties of the pipeline. */
  readonly properties: Record<string, unknown>;
}

/** The same object later reaches the `shaders` hook. */
export interface GraphicsDraft extends PipelineDraft {
  readonly info: GraphicsInfo;
}

export interface PipelineHooks extends AddsOptions<'graphicsPipeline'> {
  /** Runs during the call that creates the pipeline, so that later changes to `options` have no effect. */
  graphicsPipeline?(draft: GraphicsDraft, options: GraphicsPipelineOptions): void;
  /** Runs for every pipeline, once its shaders are compiled. */
  shaders?(draft: PipelineDraft): Promise<void> | void;
}

export interface PipelineContext extends ResourceContext {
  readonly layouts: Layouts;
  readonly pipelineCache: PipelineCache;
  readonly extensions: readonly PipelineHooks[];
}

/** Has the driver make the pipeline. */
export type Create = (
  stages: VkPipelineShaderStageCreateInfo[],
  layout: number,
  cache: number,
) => Promise<readonly number[]>;

const checkGraphicsOptions = optionChecker('graphicsPipeline', GRAPHICS_OPTIONS);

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

/** Apart from `compile`, so that the claim's listener keeps nothing of a draft alive, such as the finished pipeline. */
function endWith(claim: Claim, { lifetime }: PipelineLayout): void {
  claim.onRelease(() => (lifetime.live = false));
}

async function compile(
  context: PipelineContext,
  label: string | undefined,
  shaders: readonly Shader[],
  draft: PipelineDraft,
  create: Create,
): Promise<Compiled> {
  const { device, lifetimes, layouts, pipelineCache, extensions } = context;
  const { vulkan } = device;
  draft.shaders.push(...shaders);
  for (const extension of extensions) await extension.shaders?.(draft);
  for (const shader of draft.shaders) checkShaderSupport(device, shader);
  lifetimes.checkOpen();
  const [layout, sets] = layouts.create(shaders, draft.shaders, draft);
  const codes = await Promise.all(draft.shaders.map((shader) => codeWithSets(shader, sets)));
  const stages: (VkPipelineShaderStageCreateInfo & { module: number })[] = [];
  try {
    draft.shaders.forEach(({ stage, entryPoint }, i) => {
      const { pShaderModule } = vulkan.call('vkCreateShaderModule', {
        pCreateInfo: { pCode: codes[i], codeSize: codes[i].byteLength },
      });
      stages.push({ stage: STAGES[stage].bit, module: pShaderModule, pName: entryPoint });
    });
    const [handle] = await pipelineCache.use((cache) => create(stages, layout.handle, cache));
    lifetimes.checkOpen();
    const claim = new Claim(lifetimes, 'pipeline', label, { handle, trash: [handle] });
    endWith(claim, layout);
    return { context, claim, layout, shaders };
  } finally {
    for (const { module } of stages) vulkan.destroy(module);
  }
}

/** @internal For an extension's own kind of pipeline. */
export function compilePipeline(
  context: PipelineContext,
  label: string | undefined,
  shaders: readonly Shader[],
  create: Create,
): Promise<Compiled> {
  return compile(context, label, shaders, emptyDraft(), create);
}

function finish<T extends Pipeline>(pipeline: T, { properties, created }: PipelineDraft): T {
  for (const [name, value] of Object.entries(properties)) Object.defineProperty(pipeline, name, { value });
  for (const callback of created) callback(pipeline);
  return pipeline;
}

export async function createGraphicsPipeline(
  context: PipelineContext,
  options: GraphicsPipelineOptions,
): Promise<GraphicsPipeline> {
  const { device, lifetimes, layouts, extensions } = context;
  checkGraphicsOptions(extensions, options);
  lifetimes.checkOpen();
  const label = labelOf(options);
  const state = checkGraphicsState(device, options);
  const draft: GraphicsDraft = { ...emptyDraft(), info: state.info };
  for (const extension of extensions) extension.graphicsPipeline?.(draft, options);
  const required = (stage: string): boolean =>
    stage === 'vertex' || (stage.startsWith('tess') && state.topology === 'patch-list');
  const stages = GRAPHICS_STAGES.filter((stage) => options[stage] !== undefined || required(stage));
  const shaders = await Promise.all(stages.map((stage) => loadShader(options[stage] as ShaderInput, stage, stage)));
  checkStages(device.limits, shaders, state);
  const compiled = await compile(context, label, shaders, draft, async (pStages, layout, pipelineCache) => {
    const pCreateInfos = [{ ...draft.info, pStages, layout }];
    return (await device.vulkan.callAsync('vkCreateGraphicsPipelines', { pipelineCache, pCreateInfos })).pPipelines;
  });
  for (const [name, input] of compiled.layout.inputByName) if (input?.plan) layouts.plans.register(name, input.plan);
  return finish(new GraphicsPipeline(compiled, state), draft);
}

export async function createComputePipeline(
  context: PipelineContext,
  options: ComputePipelineOptions,
): Promise<ComputePipeline> {
  checkOptions(options, '', ['label', 'shader', 'subgroupSize', 'uncheckedNext']);
  const { device, lifetimes } = context;
  lifetimes.checkOpen();
  const label = labelOf(options);
  const pNext = uncheckedChain(options);
  const subgroupSize = checkSubgroupSize(device, options.subgroupSize);
  const shader = await loadShader(options.shader, 'compute', 'shader');
  const draft = emptyDraft();
  const compiled = await compile(context, label, [shader], draft, async ([stage], layout, pipelineCache) => {
    const pCreateInfos = [{ pNext, stage: { ...stage, ...subgroupState(device, shader, subgroupSize) }, layout }];
    return (await device.vulkan.callAsync('vkCreateComputePipelines', { pipelineCache, pCreateInfos })).pPipelines;
  });
  return finish(new ComputePipeline(compiled), draft);
}
