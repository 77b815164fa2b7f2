// Turns a filter's steps into the operations that run them. Planning costs about as much as recording does, so each device
// keeps its latest plans, and a filter that runs in every frame is planned once.
import { LRUCache } from 'lru-cache';
import { MIB } from '../base/bytes.js';
import { memoize } from '../base/memoize.js';
import type { Device } from '../index.js';
import { type Picture, type Size, type Source, whole } from './graph.js';
import { type ColorSpace, hasAlpha, type Layout } from './layout.js';
import type { Settings } from './options.js';
import { canSample, weighted } from './passes/weighted.js';
import { type Operation, schedule } from './schedule.js';
import type { Access } from './shaders.js';
import type { Step } from './steps/step.js';

/** All that a plan depends on, besides its device and its steps. It is plain data, whose JSON is the key in the cache. */
export interface PlanRequest extends Pick<Settings, 'space' | 'maxPixels' | 'budget'> {
  readonly source: Source;
  /** The input's layout, with any channels that the steps add. */
  readonly layout: Layout;
  readonly target: Access;
  /** Whether the hardware's weight sampling may stand in for the compute kernels. */
  readonly trustsWeightSampling: boolean;
}

/** Its size is that of the result. */
export interface Plan extends Size {
  readonly operations: readonly Operation[];
}

const CACHE_BYTES = MIB;
// Roughly, with its share of the graph.
const OPERATION_BYTES = 4096;

const plansOf = memoize<Device, LRUCache<string, Plan>>(
  () =>
    new LRUCache({
      maxSize: CACHE_BYTES,
      sizeCalculation: ({ operations }, key) => key.length + operations.length * OPERATION_BYTES,
    }),
);

/** The space in which kernels see pixels. Where nothing mixes them, it is the input's own, which keeps them exact. */
function workingSpace({ layout, target, space }: PlanRequest, steps: readonly Step[]): ColorSpace {
  const dropsAlpha = hasAlpha(layout) && !hasAlpha(target.layout);
  const mixes = dropsAlpha || steps.some((step) => step.mixes);
  if (!mixes && !layout.premultiplied) return layout;
  const wanted = space === 'gamma' ? 'srgb' : 'linear';
  return { transfer: layout.transfer === 'none' ? 'none' : wanted, premultiplied: true };
}

/** Weight sampling works in half floats: enough from 8 bits to 8 bits, if no other step magnifies their rounding. */
function maySampleWeights({ layout, target, trustsWeightSampling }: PlanRequest, steps: readonly Step[]): boolean {
  const isEightBit = layout.bits === 8 && target.layout.bits === 8;
  return trustsWeightSampling && isEightBit && steps.filter((step) => step.mixes).length === 1;
}

function makePlan(gpu: Device, request: PlanRequest, steps: readonly Step[]): Plan {
  const { source, layout, target, maxPixels, budget } = request;
  const working = workingSpace(request, steps);
  const mayBeInfinite = layout.bits === 32 || steps.some((step) => step.unbounded);
  const context = { gpu, maxPixels, working, bits: target.layout.bits, mayBeInfinite };
  const samplesWeights = maySampleWeights(request, steps);
  const apply = (input: Picture, step: Step): Picture => {
    const fitsImage = Math.max(input.width, input.height) <= gpu.adapter.limits.maxImageDimension2D;
    const kernels = samplesWeights && fitsImage ? step.convolutions?.() : undefined;
    if (kernels?.every((kernel) => canSample(kernel, gpu))) return kernels.reduce(weighted, input);
    return step.apply(input, context);
  };
  const result = steps.reduce(apply, whole(source, source));
  return { width: result.width, height: result.height, operations: schedule(result, target, working, budget) };
}

export function planFor(gpu: Device, request: PlanRequest, steps: readonly Step[]): Plan {
  // A step's key may hold any character, so its length marks its end.
  const key = steps.reduce((text, step) => `${text} ${step.key.length} ${step.key}`, JSON.stringify(request));
  const plans = plansOf(gpu);
  let plan = plans.get(key);
  if (!plan) plans.set(key, (plan = makePlan(gpu, request, steps)));
  return plan;
}
