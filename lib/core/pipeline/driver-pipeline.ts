// Has the driver make a pipeline, from its final code and layout.
import type { VkPipelineShaderStageCreateInfo } from '../../binding/index.js';
import type { Shader } from '../../shader/index.js';
import { Claim } from '../queue/lifetimes.js';
import type { Queue } from '../queue/queue.js';
import type { ResourceContext } from '../resource/resource.js';
import type { PipelineCache } from './pipeline-cache.js';
import type { LayoutPlan, Layouts } from './pipeline-layout.js';
import { STAGES } from './stages.js';
import { capacityFor, type Variant, variantFinder, type Variants } from './variants.js';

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

interface PipelineSource {
  readonly plan: LayoutPlan;
  readonly codes: readonly Pick<Shader, 'stage' | 'entryPoint' | 'code'>[];
  readonly recipe: Recipe;
}

/** All that the driver needs to make one variant. */
interface Request extends Omit<Variant, 'handle'> {
  readonly pCreateInfos: object[];
  /** To be called once the driver has returned. */
  readonly destroyModules: () => void;
}

function requestVariant(
  { device: { vulkan }, layouts: { handles } }: DriverContext,
  { plan, codes, recipe }: PipelineSource,
  capacities: readonly number[],
): Request {
  const sets = plan.sets.map((set, i) => handles.setLayout(set, capacities[i]));
  const layout = handles.pipelineLayout(sets, plan.pushStages, plan.push.wordCount);
  const modules: number[] = [];
  const destroyModules = (): void => modules.forEach((module) => vulkan.destroy(module));
  try {
    const stages = codes.map(({ stage, entryPoint, code }) => {
      const pCreateInfo = { pCode: code, codeSize: code.byteLength };
      const module = vulkan.call('vkCreateShaderModule', { pCreateInfo }).pShaderModule;
      modules.push(module);
      return { stage: STAGES[stage].bit, module, pName: entryPoint };
    });
    return { sets, layout, pCreateInfos: [{ ...recipe.info(stages), layout }], destroyModules };
  } catch (error) {
    destroyModules();
    throw error;
  }
}

async function createFirstVariant(
  context: DriverContext,
  source: PipelineSource,
  capacities: readonly number[],
): Promise<Variant> {
  const { sets, layout, pCreateInfos, destroyModules } = requestVariant(context, source, capacities);
  const { pPipelines } = await context.pipelineCache
    .use((pipelineCache) => context.device.vulkan.callAsync(source.recipe.command, { pipelineCache, pCreateInfos }))
    .finally(destroyModules);
  return { sets, layout, handle: pPipelines[0] };
}

/** This blocks, since a recording cannot wait. The one driver that needs it leaves its slow work for the first draw. */
function createLaterVariant(context: DriverContext, source: PipelineSource, capacities: readonly number[]): Variant {
  const { sets, layout, pCreateInfos, destroyModules } = requestVariant(context, source, capacities);
  try {
    return { sets, layout, handle: context.device.vulkan.call(source.recipe.command, { pCreateInfos }).pPipelines[0] };
  } finally {
    destroyModules();
  }
}

/** A function of its own, so that the listener keeps nothing else alive, such as the finished pipeline. */
function endWith(claim: Claim, queue: Queue, { lifetime }: LayoutPlan, laterHandles: readonly number[]): void {
  claim.onRelease(() => {
    lifetime.live = false;
    // A callback that has disposed the pipeline may yet draw with it.
    queue.afterHolding(() => queue.retire(laterHandles, 0));
  });
}

export async function createDriverPipeline(
  context: DriverContext,
  label: string | undefined,
  source: PipelineSource,
): Promise<{ claim: Claim; variants: Variants }> {
  const { device, lifetimes, queue } = context;
  const { plan } = source;
  const varies = device.quirks.allocatesWholeArrays && plan.sets.some(({ isOpen }) => isOpen);
  const firstCapacities = plan.sets.map((set) => (varies ? capacityFor(set, 0) : set.maxLength));
  const first = await createFirstVariant(context, source, firstCapacities);
  lifetimes.checkOpen();
  const claim = new Claim(lifetimes, 'pipeline', label, { handle: first.handle, trash: [first.handle] });
  const laterHandles: number[] = [];
  endWith(claim, queue, plan, laterHandles);
  const create = (capacities: readonly number[]): Variant => {
    const variant = createLaterVariant(context, source, capacities);
    laterHandles.push(variant.handle);
    return variant;
  };
  return { claim, variants: { first, find: varies ? variantFinder(first, create) : undefined } };
}
