import { checkArray, checkInteger, checkLimit, checkOptions } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import * as vk from '../binding/vk.js';
import {
  bindArguments,
  checkResource,
  CLAIM,
  type PipelineTypes,
  readArguments,
  type Recording,
  type TypedArguments,
  Work,
} from '../core/index.js';
import type { TraceRaysOptions } from './options.js';
import { RayTracingPipeline } from './pipeline.js';
import type { PipelineProperties } from './properties.js';
import { AccelerationStructure } from './structure.js';

declare module '../core/index.js' {
  interface CommandEncoder {
    /**
     * Runs a pipeline's `rayGeneration` shader over a grid. Nothing carries over from one trace to the next.
     * @signature traceRays(pipeline: RayTracingPipeline, options: TraceRaysOptions): void
     */
    traceRays<T extends PipelineTypes, Names extends keyof T['bind'] | keyof T['aliases'] = never>(
      pipeline: RayTracingPipeline<T>,
      options: TypedArguments<TraceRaysOptions, NoInfer<T>, Names>,
    ): void;
  }
}

const OPTIONS = ['size', 'bind', 'push', 'uses'];

function checkSize(
  { device: { limits } }: Recording,
  properties: PipelineProperties,
  size: TraceRaysOptions['size'],
): number[] {
  const counts = typeof size === 'number' ? [size] : checkArray(size, 'size', 1, 3);
  counts.forEach((count, axis) => {
    checkInteger(
      count,
      `size[${axis}]`,
      0,
      limits.maxComputeWorkGroupCount[axis] * limits.maxComputeWorkGroupSize[axis],
    );
  });
  const total = counts.reduce((product, count) => product * count);
  checkLimit(
    'size',
    'the number of invocations',
    total,
    properties.maxRayDispatchInvocationCount,
    'VUID-vkCmdTraceRaysKHR-width-03641',
  );
  return counts;
}

function boundScenes({ compute: { binder } }: Recording, { layout }: RayTracingPipeline): AccelerationStructure[] {
  return binder.values
    .slice(0, layout.namedCount)
    .flatMap((binding) => binding?.elements ?? [binding])
    .map((element) => element?.resource)
    .filter((resource) => resource instanceof AccelerationStructure);
}

/** A command list keeps the binding table that it was recorded with, so each submit checks that the scene still fits. */
function checkAtSubmit({ listNeeds }: Recording, scene: AccelerationStructure, hitGroupCount: number): void {
  listNeeds?.checks.set(`${scene[CLAIM].id} ${hitGroupCount}`, () => {
    if (scene.hitGroupCount <= hitGroupCount) return;
    const problem = `${scene.description} has gained many hit groups or geometries since the list was recorded`;
    throw new ValidationError('commands', `${problem}; record it again`);
  });
}

export function recordTrace(
  recording: Recording,
  properties: PipelineProperties,
  pipeline: RayTracingPipeline,
  options: TraceRaysOptions,
): void {
  const { lifetimes, stream, uses } = recording;
  checkResource(pipeline, RayTracingPipeline, lifetimes, 'pipeline');
  const [width, height = 1, depth = 1] = checkSize(recording, properties, checkOptions(options, '', OPTIONS).size);
  readArguments(recording, pipeline, options);
  // A getter among the arguments may have disposed it, and its table with it.
  pipeline[CLAIM].check(lifetimes, 'pipeline');
  for (const buffer of pipeline.recordBuffers) {
    buffer[CLAIM].check(lifetimes, 'pipeline.records');
    recording.keep(buffer);
  }
  const scenes = boundScenes(recording, pipeline);
  const { buffer, regions, hitGroupCount } = pipeline.table.upload(
    recording.compute.binder.variant.handle,
    Math.max(0, ...scenes.map((each) => each.hitGroupCount)),
  );
  for (const scene of scenes) checkAtSubmit(recording, scene, hitGroupCount);
  bindArguments(recording, pipeline, vk.PIPELINE_BIND_POINT_RAY_TRACING_KHR, Work.Rays);
  uses.use(buffer[CLAIM], false);
  if (width * height * depth === 0) return;
  stream.call('vkCmdTraceRaysKHR', {
    pRaygenShaderBindingTable: regions.rayGeneration,
    pMissShaderBindingTable: regions.miss,
    pHitShaderBindingTable: regions.hitGroups,
    pCallableShaderBindingTable: regions.callable,
    width,
    height,
    depth,
  });
}
