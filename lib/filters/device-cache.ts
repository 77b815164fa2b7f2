// What filters keep for each device: pipelines and tables of weights, of which the least recently used are disposed.
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { memoize } from '../base/memoize.js';
import { FILES_AT_ONCE } from '../image-files/decode.js';
import type { Buffer, ComputePipeline, Device, Resource } from '../index.js';
import { compileVariant, type Variant } from './shaders.js';

const MAX_TABLES = 64;
const MAX_PIPELINES = 256;
// A waiting filter holds no pipeline, so memory stays flat however many different ones start at once.
const FILTERS_COMPILING_AT_ONCE = 4;

function resourceCache<T extends Resource>(max: number): LRUCache<string, T> {
  return new LRUCache<string, T>({ max, dispose: (resource) => resource.dispose() });
}

export class DeviceCache {
  static readonly of = memoize((gpu: Device) => new DeviceCache(gpu));

  readonly limitFiles = pLimit(FILES_AT_ONCE);
  /** Whether the hardware's weight sampling has been found to agree with the compute kernels. */
  readonly weightSampling = { opaque: false, withAlpha: false };
  /** By `Variant.key`. */
  readonly pipelines = resourceCache<ComputePipeline>(MAX_PIPELINES);
  readonly #tables = resourceCache<Resource>(MAX_TABLES);
  readonly #limitCompiling = pLimit(FILTERS_COMPILING_AT_ONCE);

  private constructor(private readonly gpu: Device) {}

  /**
   * Compiles the variants that are missing, and calls `record`, which must use them before it returns. They enter the
   * cache only afterwards, since a long chain could otherwise push out its own pipelines.
   */
  compileFor(
    variants: readonly Variant[],
    record: (pipelineOf: (key: string) => ComputePipeline) => void,
  ): Promise<void> {
    const compiled = new Map<string, ComputePipeline>();
    const distinct = [...new Map(variants.map((variant) => [variant.key, variant])).values()];
    const missing = (): Variant[] => distinct.filter(({ key }) => !compiled.has(key) && !this.pipelines.get(key));
    const compile = async (variant: Variant): Promise<void> => {
      const pipeline = await compileVariant(this.gpu, variant);
      compiled.set(variant.key, pipeline.hide());
    };
    return this.#limitCompiling(async () => {
      try {
        // While this filter waits, another may push out a pipeline that it had found in the cache.
        for (let wanted = missing(); wanted.length > 0; wanted = missing()) {
          const jobs = wanted.map(compile);
          // All must end before a failure is thrown, so that none finishes after the clean-up below.
          await Promise.allSettled(jobs);
          await Promise.all(jobs);
        }
        record((key) => (this.pipelines.get(key) ?? compiled.get(key)) as ComputePipeline);
      } finally {
        for (const [key, pipeline] of compiled) {
          if (this.pipelines.has(key)) pipeline.dispose();
          else this.pipelines.set(key, pipeline);
        }
      }
    });
  }

  /** A small resource, which is made again if it has dropped out of the cache. */
  resource<T extends Resource>(key: string, make: (gpu: Device) => T): T {
    let kept = this.#tables.get(key);
    if (!kept) this.#tables.set(key, (kept = make(this.gpu).hide()));
    return kept as T;
  }

  table(key: string, make: () => Float32Array): Buffer {
    return this.resource(key, (gpu) => gpu.createBuffer({ data: make() }));
  }
}
