import { checkInteger, checkLimit, checkOptions, checkRule } from '../base/check.js';
import { UnsupportedError } from '../base/errors.js';
import {
  type Buffer,
  type Compiled,
  type ExtensionHost,
  labelOf,
  Pipeline,
  type PipelineTypes,
} from '../core/index.js';
import { loadShader, StorageClass } from '../shader/index.js';
import { BindingTable, checkRecordSize, REGIONS } from './binding-table.js';
import { checkGroups, groupInfo, packRecord, type Stage } from './groups.js';
import type { RayTracingPipelineOptions } from './options.js';
import type { PipelineProperties } from './properties.js';
import { checkPassedData, prepareShader, type RayShader } from './shaders.js';

/** What `cmd.traceRays` runs. */
export class RayTracingPipeline<T extends PipelineTypes = PipelineTypes> extends Pipeline<T> {
  /** @internal */
  static readonly noun = 'a pipeline from `await createRayTracingPipeline()`';
  readonly #table: BindingTable;
  readonly #recordBuffers: readonly Buffer[];

  /** @internal */
  constructor(compiled: Compiled, table: BindingTable, recordBuffers: readonly Buffer[]) {
    super(compiled);
    this.#table = table;
    this.#recordBuffers = recordBuffers;
    compiled.claim.onRelease(table.release.bind(table));
  }

  get [Symbol.toStringTag](): 'RayTracingPipeline' {
    return 'RayTracingPipeline';
  }

  /** @internal */
  get table(): BindingTable {
    return this.#table;
  }

  /** @internal The buffers that its records point to. */
  get recordBuffers(): readonly Buffer[] {
    return this.#recordBuffers;
  }
}

/** Nesting traces deeper than `maxRecursionDepth` is undefined, so the default is as deep as the shaders could need. */
function recursionDepth(
  host: ExtensionHost,
  limit: number,
  shaders: readonly RayShader[],
  given: number | undefined,
): number {
  const nested = shaders.find(({ shader, traces }) => traces && shader.stage !== 'rayGeneration');
  if (!nested) return given ?? 1;
  if (limit < 2) {
    throw new UnsupportedError(
      `${nested.path} traces rays, which ${host.adapter.name} cannot nest.`,
      'Loop in rayGeneration.',
    );
  }
  checkRule(given !== 1, 'maxRecursionDepth', `${nested.path} traces rays too, so it must be at least 2`);
  return given ?? limit;
}

export async function createRayTracingPipeline(
  host: ExtensionHost,
  properties: PipelineProperties,
  options: RayTracingPipelineOptions,
): Promise<RayTracingPipeline> {
  const { lifetimes } = host.resources;
  const { maxRayRecursionDepth, maxRayHitAttributeSize } = properties;
  const { maxRecursionDepth } = checkOptions(options, '', ['label', ...REGIONS, 'records', 'maxRecursionDepth']);
  lifetimes.checkOpen();
  const label = labelOf(options);
  if (maxRecursionDepth !== undefined) checkInteger(maxRecursionDepth, 'maxRecursionDepth', 1, maxRayRecursionDepth);
  const groups = checkGroups(options);
  const stages = [...new Set(groups.flatMap((group) => group.stages))];
  const [missCount, callableCount] = ['miss', 'callable'].map(
    (name) => groups.filter(({ region }) => region === name).length,
  );
  const shaders = await Promise.all(
    stages.map(async ({ input, stage, path }) =>
      prepareShader(await loadShader(input, stage, path), path, missCount, callableCount),
    ),
  );
  checkPassedData(shaders);
  for (const each of shaders) {
    checkLimit(
      each.path,
      'the size of its hit attributes in bytes',
      each.bytesIn(StorageClass.HitAttributeKHR),
      maxRayHitAttributeSize,
    );
  }
  const maxPipelineRayRecursionDepth = recursionDepth(host, maxRayRecursionDepth, shaders, maxRecursionDepth);
  const indexOf = (stage: Stage): number => stages.indexOf(stage);
  const recordBuffers = new Set<Buffer>();
  const entries = groups.map((group) => {
    const own = group.stages.map((stage) => shaders[indexOf(stage)]);
    const record = packRecord(host, group, own, recordBuffers);
    checkRecordSize(properties, record.length, group.path);
    return { region: group.region, record };
  });
  const pGroups = groups.map((group) => groupInfo(group, indexOf));
  const compiled = await host.compilePipeline(
    label,
    shaders.map(({ shader }) => shader),
    {
      command: 'vkCreateRayTracingPipelinesKHR',
      info: (pStages) => ({ pStages, pGroups, maxPipelineRayRecursionDepth }),
    },
  );
  lifetimes.checkOpen();
  const table = new BindingTable(host, properties, entries);
  return new RayTracingPipeline(compiled, table, [...recordBuffers]);
}
