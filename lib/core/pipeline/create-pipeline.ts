// From a pipeline's options to the driver's pipeline: compile, let the extensions rewrite, lay out, create.
import { checkOptions } from '../../base/check.js';
import { loadShader, type Shader, type ShaderInput } from '../../shader/index.js';
import {
  type AddsOptions,
  type Draft,
  type Extensible,
  type Labelled,
  labelOf,
  optionChecker,
  uncheckedChain,
} from '../resource/resource.js';
import type { BindingRules } from './binding-rules.js';
import { createDriverPipeline, type DriverContext, type Recipe } from './driver-pipeline.js';
import {
  checkGraphicsState,
  GRAPHICS_OPTIONS,
  GRAPHICS_STAGES,
  type GraphicsInfo,
  type GraphicsPipelineOptions,
} from './graphics-state.js';
import { checkReachesViews } from './multiview.js';
import { type Compiled, ComputePipeline, GraphicsPipeline, type Pipeline } from './pipeline.js';
import { codeWithSets } from './set-placement.js';
import { checkShaderSupport } from './shader-support.js';
import { checkStages } from './stage-interface.js';
import { checkSubgroupSize, subgroupState } from './subgroups.js';

/** The options of `createComputePipeline`. */
export interface ComputePipelineOptions extends Labelled, Extensible {
  /** The compute shader. */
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
  /** 0 without multiview. */
  readonly views: number;
}

export interface PipelineHooks extends AddsOptions<'graphicsPipeline'> {
  /** Runs during the call that creates the pipeline, so that later changes to `options` have no effect. */
  graphicsPipeline?(draft: GraphicsDraft, options: GraphicsPipelineOptions): void;
  /** Runs before `shaders`, and may replace the caller's own. The caller then binds what the new ones declare. */
  sources?(draft: GraphicsDraft, shaders: Shader[]): Promise<void> | void;
  /** Runs for every pipeline, once its shaders are compiled. */
  shaders?(draft: PipelineDraft): Promise<void> | void;
}

export interface PipelineContext extends DriverContext {
  readonly extensions: readonly PipelineHooks[];
}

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

async function compile(
  context: PipelineContext,
  label: string | undefined,
  shaders: readonly Shader[],
  draft: PipelineDraft,
  recipe: Recipe,
): Promise<Compiled> {
  const { device, lifetimes, layouts, extensions } = context;
  draft.shaders.push(...shaders);
  for (const extension of extensions) await extension.shaders?.(draft);
  for (const shader of draft.shaders) checkShaderSupport(device, shader);
  lifetimes.checkOpen();
  const [plan, sets] = layouts.create(shaders, draft.shaders, draft);
  const codes = await Promise.all(
    draft.shaders.map(async (shader) => ({ ...shader, code: await codeWithSets(shader, sets) })),
  );
  const { claim, variants } = await createDriverPipeline(context, label, { plan, codes, recipe });
  // A spread would give each layout a shape of its own in V8, which slows every change of pipeline.
  return { context, claim, layout: Object.assign(plan, { variants }), shaders };
}

/** @internal For an extension's own kind of pipeline. */
export function compilePipeline(
  context: PipelineContext,
  label: string | undefined,
  shaders: readonly Shader[],
  recipe: Recipe,
): Promise<Compiled> {
  return compile(context, label, shaders, emptyDraft(), recipe);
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
  const draft: GraphicsDraft = { ...emptyDraft(), info: state.info, views: state.views };
  for (const extension of extensions) extension.graphicsPipeline?.(draft, options);
  const required = (stage: string): boolean =>
    stage === (state.drawsMeshes ? 'mesh' : 'vertex') || (stage.startsWith('tess') && state.topology === 'patch-list');
  const stages = GRAPHICS_STAGES.filter((stage) => options[stage] !== undefined || required(stage));
  const shaders = await Promise.all(stages.map((stage) => loadShader(options[stage] as ShaderInput, stage, stage)));
  checkStages(device.adapter, shaders, state);
  checkReachesViews(device, shaders, state);
  for (const extension of extensions) await extension.sources?.(draft, shaders);
  const compiled = await compile(context, label, shaders, draft, {
    command: 'vkCreateGraphicsPipelines',
    info: (pStages) => ({ ...draft.info, pStages }),
  });
  for (const [name, input] of compiled.layout.inputByName) if (input?.plan) layouts.plans.register(name, input.plan);
  const hidesGeometry = !stages.includes('geometry') && draft.shaders.some(({ stage }) => stage === 'geometry');
  return finish(new GraphicsPipeline(compiled, state, hidesGeometry), draft);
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
  const compiled = await compile(context, label, [shader], draft, {
    command: 'vkCreateComputePipelines',
    info: ([stage]) => ({ pNext, stage: { ...stage, ...subgroupState(device, shader, subgroupSize) } }),
  });
  return finish(new ComputePipeline(compiled), draft);
}
