// Has the driver make a pipeline, from its final code and layout.
import type { VkPipelineShaderStageCreateInfo } from '../../binding/index.js';
import type { Shader } from '../../shader/index.js';
import { Claim } from '../queue/lifetimes.js';
import type { Queue } from '../queue/queue.js';
import type { ResourceContext } from '../resource/resource.js';
import type { PipelineCache } from './pipeline-cache.js';
import type { LayoutPlan, Layouts } from './pipeline-layout.js';
import { STAGES } from './stages.js';
import { capacityFor, type Variant, type VariantLayout, Variants } from './variants.js';

export interface DriverContext extends ResourceContext {
  readonly queue: Queue;
  readonly layouts: Layouts;
  readonly pipelineCache: PipelineCache;
}

/** How one kind of pipeline is made. */
export interface Recipe {
  readonly command: 'vkCreateGraphicsPipelines' | 'vkCreateComputePipelines' | 'vkCreateRayTracingPipelinesKHR';
  /** The command's create info, less its layout. */
  info(stages: VkPipelineShaderStageCreateInfo[]): object;
}

export type StageCode = Pick<Shader, 'stage' | 'entryPoint' | 'code'>;

function layOut(
  { layouts: { handles } }: DriverContext,
  plan: LayoutPlan,
  capacities: readonly number[],
): VariantLayout {
  const sets = plan.sets.map((set, i) => handles.setLayout(set, capacities[i]));
  return { sets, layout: handles.pipelineLayout(sets, plan.pushStages, plan.push.wordCount) };
}

/** Adds the shader modules that it makes to `modules`, for the caller to destroy. */
function stagesOf(
  { device }: DriverContext,
  codes: readonly StageCode[],
  modules: number[],
): VkPipelineShaderStageCreateInfo[] {
  return codes.map(({ stage, entryPoint, code }) => {
    const pCreateInfo = { pCode: code, codeSize: code.byteLength };
    const module = device.vulkan.call('vkCreateShaderModule', { pCreateInfo }).pShaderModule;
    modules.push(module);
    return { stage: STAGES[stage].bit, module, pName: entryPoint };
  });
}

/** This blocks, since a recording cannot wait. The driver in question leaves its slow work for the first draw. */
function variantMaker(
  context: DriverContext,
  plan: LayoutPlan,
  codes: readonly StageCode[],
  recipe: Recipe,
  made: number[],
): (capacities: readonly number[]) => Variant {
  const { vulkan } = context.device;
  return (capacities) => {
    const { sets, layout } = layOut(context, plan, capacities);
    const modules: number[] = [];
    try {
      const pCreateInfos = [{ ...recipe.info(stagesOf(context, codes, modules)), layout }];
      const [handle] = vulkan.call(recipe.command, { pCreateInfos }).pPipelines;
      made.push(handle);
      return { sets, layout, handle };
    } finally {
      for (const module of modules) vulkan.destroy(module);
    }
  };
}

/** A function of its own, so that the listener keeps nothing else alive, such as the finished pipeline. */
function endWith(claim: Claim, queue: Queue, { lifetime }: LayoutPlan, variantHandles: readonly number[]): void {
  claim.onRelease(() => {
    lifetime.live = false;
    // A callback that has disposed the pipeline may yet draw with it.
    queue.afterHolding(() => queue.retire(variantHandles, 0));
  });
}

export async function createDriverPipeline(
  context: DriverContext,
  label: string | undefined,
  plan: LayoutPlan,
  codes: readonly StageCode[],
  recipe: Recipe,
): Promise<{ claim: Claim; variants: Variants }> {
  const { device, lifetimes } = context;
  const varies = device.quirks.allocatesWholeArrays && plan.sets.some(({ isOpen }) => isOpen);
  const capacities = plan.sets.map((set) => (varies ? capacityFor(set, 0) : set.maxLength));
  const { sets, layout } = layOut(context, plan, capacities);
  const modules: number[] = [];
  try {
    const pCreateInfos = [{ ...recipe.info(stagesOf(context, codes, modules)), layout }];
    const { pPipelines } = await context.pipelineCache.use((pipelineCache) =>
      device.vulkan.callAsync(recipe.command, { pipelineCache, pCreateInfos }),
    );
    lifetimes.checkOpen();
    const [handle] = pPipelines;
    const claim = new Claim(lifetimes, 'pipeline', label, { handle, trash: [handle] });
    const variantHandles: number[] = [];
    endWith(claim, context.queue, plan, variantHandles);
    const create = varies ? variantMaker(context, plan, codes, recipe, variantHandles) : undefined;
    return { claim, variants: new Variants({ sets, layout, handle }, create) };
  } finally {
    for (const module of modules) device.vulkan.destroy(module);
  }
}
