// Acceleration structures and ray-tracing pipelines. This folder loads only for a device that has asked for them.
import { checkLimit } from '../base/check.js';
import { UnsupportedError } from '../base/errors.js';
import { memoize } from '../base/memoize.js';
import { type Extension, type ExtensionHost, type PipelineDraft, type Recording, slotKey } from '../core/index.js';
import { Builder } from './builder.js';
import type { AccelerationStructureOptions, RayTracingPipelineOptions, TraceRaysOptions } from './options.js';
import { createRayTracingPipeline, type RayTracingPipeline } from './pipeline.js';
import { queryPipelineProperties } from './properties.js';
import { AccelerationStructure } from './structure.js';
import type { TopLevel } from './top-level.js';
import { recordTrace } from './trace.js';

export interface RayTracing {
  readonly extension: Extension;
  createStructure(options: AccelerationStructureOptions): AccelerationStructure;
  createPipeline(options: RayTracingPipelineOptions): Promise<RayTracingPipeline>;
}

function checkStructureBindings({ adapter }: ExtensionHost, { shaders }: PipelineDraft): void {
  const bindings = shaders
    .flatMap(({ reflection }) => reflection.bindings)
    .filter(({ kind, used }) => used && kind === 'acceleration-structure');
  const lengths = [...new Map(bindings.map((each) => [slotKey(each), each.length ?? 1])).values()];
  if (lengths.includes(0)) {
    throw new UnsupportedError(
      'An array of acceleration structures has no length.',
      "Give one in the shader's `arrayLengths`.",
    );
  }
  const total = lengths.reduce((sum, length) => sum + length, 0);
  checkLimit(
    'bind',
    'the number of acceleration structures',
    total,
    adapter.properties.maxPerStageDescriptorAccelerationStructures ?? 0,
  );
}

export async function attachRayTracing(host: ExtensionHost): Promise<RayTracing> {
  const builder = await Builder.create(host);
  const propertiesOf = memoize(queryPipelineProperties);
  const stale = new Set<TopLevel>();
  host.beforeSubmit(() => stale.forEach((scene) => scene.build()));
  return {
    extension: {
      shaders: (draft) => checkStructureBindings(host, draft),
      commands: {
        traceRays(recording: Recording, pipeline: RayTracingPipeline, options: TraceRaysOptions): void {
          host.requireFeature('rayTracingPipeline', 'traceRays');
          recordTrace(recording, propertiesOf(host), pipeline, options);
        },
      },
    },
    createStructure: (options) => AccelerationStructure.create(builder, stale, options),
    createPipeline: (options) => createRayTracingPipeline(host, propertiesOf(host), options),
  };
}
