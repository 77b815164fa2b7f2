// Occlusion and statistics queries around parts of a submit.
//
// A query cannot outlast a Vulkan pass or a command buffer, and two of a kind cannot nest. So a count is the sum of
// intervals. One begins at a caller's own draw or dispatch, and ends before anything else comes between, which also
// leaves out what extensions and drivers run for themselves. The pools serve every submit, as the queue runs them in order.
import { ValidationError } from '../../base/errors.js';
import { memoize } from '../../base/memoize.js';
import type { Stream } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import type { Transfers } from '../memory/transfers.js';
import type { Queue } from '../queue/queue.js';

/** In the order of the bits of `VkQueryPipelineStatisticFlags`. */
// prettier-ignore
const STATISTICS = [
  'inputAssemblyVertices', 'inputAssemblyPrimitives', 'vertexShaderInvocations', 'geometryShaderInvocations',
  'geometryShaderPrimitives', 'clippingInvocations', 'clippingPrimitives', 'fragmentShaderInvocations',
  'tessellationControlShaderPatches', 'tessellationEvaluationShaderInvocations', 'computeShaderInvocations',
  'taskShaderInvocations', 'meshShaderInvocations',
] as const;

type Statistic = (typeof STATISTICS)[number];

/** What the commands under one label did: the samples that passed the depth and stencil tests, and Vulkan's statistics. */
export type Count = Readonly<Record<'samplesPassed' | Statistic, number>>;

/** By label. */
export type Counts = Readonly<Record<string, Count>>;

const OF_VERTICES = STATISTICS.slice(0, STATISTICS.indexOf('computeShaderInvocations'));

/** What is counted for each kind of work. Vulkan forbids one query for both kinds of draw. */
const COUNTED = {
  vertices: OF_VERTICES,
  'hidden-geometry': OF_VERTICES.filter((name) => !name.startsWith('geometry')),
  meshes: ['fragmentShaderInvocations', 'taskShaderInvocations', 'meshShaderInvocations'],
  compute: ['computeShaderInvocations'],
} satisfies Record<string, Statistic[]>;

export type CountedWork = keyof typeof COUNTED;

const POOL_QUERIES = 1024;
const MAX_INTERVALS = 1 << 16;

interface Pool {
  readonly queryPool: number;
  /** The values of each query. */
  readonly names: readonly (keyof Count)[];
}

interface Interval {
  readonly work: CountedWork;
  readonly labels: ReadonlySet<string>;
  /** Its place among the queries for its kind of work, and their number: one for each view. */
  readonly first: number;
  readonly length: number;
  readonly pools: readonly Pool[];
}

const knownPoolsOf = memoize<VulkanDevice, Map<string, Pool[]>>(() => new Map());

function createPools({ vulkan, features }: VulkanDevice, work: CountedWork): Pool[] {
  const create = (queryType: number, pipelineStatistics: number): number =>
    vulkan.call('vkCreateQueryPool', { pCreateInfo: { queryType, pipelineStatistics, queryCount: POOL_QUERIES } })
      .pQueryPool;
  const names = COUNTED[work].filter((name) => features.has('meshShaderQueries') || !/^(task|mesh)/.test(name));
  const bits = names.reduce((all, name) => all | (1 << STATISTICS.indexOf(name)), 0);
  const statistics = { queryPool: create(vk.QUERY_TYPE_PIPELINE_STATISTICS, bits), names };
  if (work === 'compute') return [statistics];
  return [statistics, { queryPool: create(vk.QUERY_TYPE_OCCLUSION, 0), names: ['samplesPassed'] }];
}

/** The counts of one recording. */
export class Counter {
  readonly #labels: string[] = [];
  readonly #intervals: Interval[] = [];
  /** The last interval of each kind of work. */
  readonly #latest = new Map<CountedWork, Interval | undefined>();
  #open: ReadonlySet<string> = new Set();
  #running: Interval | undefined;

  constructor(
    private readonly device: VulkanDevice,
    private readonly stream: Stream,
  ) {
    device.requireFeature('occlusionQueryPrecise', 'A count');
    device.requireFeature('pipelineStatisticsQuery', 'A count');
  }

  /** Counts under `label` whatever `record` resumes. */
  within(label: string, record: () => void): void {
    const outer = this.#open;
    this.pause();
    this.#labels.push(label);
    this.#open = new Set(outer).add(label);
    try {
      record();
    } finally {
      this.#open = outer;
      this.pause();
    }
  }

  /** To be called before each of the caller's draws and dispatches that may follow a pause, or work of another kind. */
  resume(work: CountedWork, viewCount = 0): void {
    if (this.#open.size === 0 || this.#running?.work === work) return;
    this.pause();
    if (this.#intervals.length === MAX_INTERVALS)
      throw new ValidationError('label', `one submit holds at most ${MAX_INTERVALS} counted runs of commands`);
    const length = Math.max(viewCount, 1);
    const last = this.#latest.get(work);
    const next = last ? last.first + last.length : 0;
    const page = Math.floor((next + length - 1) / POOL_QUERIES);
    const known = knownPoolsOf(this.device);
    const pools = known.get(`${work} ${page}`) ?? createPools(this.device, work);
    known.set(`${work} ${page}`, pools);
    const interval = { work, labels: this.#open, first: Math.max(next, page * POOL_QUERIES), length, pools };
    for (const { queryPool, names } of pools) {
      const flags = names[0] === 'samplesPassed' ? vk.QUERY_CONTROL_PRECISE_BIT : 0;
      this.stream.call('vkCmdBeginQuery', { queryPool, query: interval.first % POOL_QUERIES, flags });
    }
    this.#intervals.push(interval);
    this.#latest.set(work, interval);
    this.#running = interval;
  }

  pause(): void {
    if (!this.#running) return;
    const { pools, first } = this.#running;
    this.#running = undefined;
    for (const { queryPool } of pools) this.stream.call('vkCmdEndQuery', { queryPool, query: first % POOL_QUERIES });
  }

  /** Pauses, and returns a function that forgets all that is counted from here on. */
  checkpoint(): () => void {
    this.pause();
    const [labels, intervals, latest] = [this.#labels.length, this.#intervals.length, [...this.#latest]];
    return () => {
      this.#running = undefined;
      this.#labels.length = labels;
      this.#intervals.length = intervals;
      this.#latest.clear();
      for (const [work, interval] of latest) this.#latest.set(work, interval);
    };
  }

  /** To be recorded on the queue ahead of each submit, since Vulkan allows it neither in a pass nor between its parts. */
  recordResets(stream: Stream): void {
    for (const [{ queryPool }, queryCount] of this.#queryCounts())
      stream.call('vkCmdResetQueryPool', { queryPool, queryCount });
  }

  /** Reads the counts of the submit that has just joined the queue. */
  async read(queue: Queue, transfers: Transfers): Promise<Counts> {
    const results = new Map<Pool, BigUint64Array>();
    for (const [pool, queryCount] of this.#queryCounts()) {
      const { queryPool, names } = pool;
      const values = new BigUint64Array(queryCount * names.length);
      results.set(pool, values);
      transfers.download(new Uint8Array(values.buffer), (dstBuffer, dstOffset) => {
        const flags = vk.QUERY_RESULT_64_BIT | vk.QUERY_RESULT_WAIT_BIT;
        const copy = { queryPool, queryCount, dstBuffer, dstOffset, stride: names.length * 8, flags };
        queue.stream.call('vkCmdCopyQueryPoolResults', copy);
      });
    }
    const done = queue.batchDone();
    queue.commit();
    await done;
    return this.#sum(results);
  }

  #queryCounts(): Map<Pool, number> {
    const counts = new Map<Pool, number>();
    for (const { pools, first, length } of this.#intervals)
      for (const pool of pools) counts.set(pool, (first % POOL_QUERIES) + length);
    return counts;
  }

  #sum(results: ReadonlyMap<Pool, BigUint64Array>): Counts {
    const zero = Object.fromEntries(['samplesPassed', ...STATISTICS].map((name) => [name, 0])) as Count;
    const sums = new Map(this.#labels.map((label) => [label, { ...zero }]));
    for (const { work, labels, pools, first, length } of this.#intervals) {
      for (const label of labels) {
        const sum = sums.get(label) as Record<keyof Count, number>;
        for (const pool of pools) {
          const { names } = pool;
          const start = (first % POOL_QUERIES) * names.length;
          const values = results.get(pool)?.subarray(start, start + length * names.length);
          values?.forEach((value, i) => (sum[names[i % names.length]] += Number(value)));
        }
        for (const name of COUNTED[work]) if (!pools[0].names.includes(name)) sum[name] = NaN;
      }
    }
    return Object.fromEntries(sums);
  }
}
