// The state that a device's objects share. Each holds it, so it lives until the last of them is dropped.
import { checkOptions } from '../base/check.js';
import { UnsupportedError, ValidationError } from '../base/errors.js';
import type { FeatureName, ValidationMessage, Vulkan } from '../binding/index.js';
import * as vk from '../binding/vk.js';
import type { Adapter, Limits } from './adapter.js';
import type { LogicalDevice } from './device-features.js';
import type { Extension } from './extension.js';
import type { GraphicsPipelineOptions } from './graphics-state.js';
import { Lifetimes } from './lifetimes.js';
import { PipelineCache } from './pipeline-cache.js';
import { MAX_DESCRIPTORS } from './pipeline-layout.js';
import {
  type ComputePipeline,
  type ComputePipelineOptions,
  createComputePipeline,
  createGraphicsPipeline,
  type GraphicsPipeline,
} from './pipeline.js';
import { Queue } from './queue.js';
import { type Quirks, quirksOf } from './quirks.js';
import { Spares } from './spares.js';
import { Submitter } from './submitter.js';
import { Transfers } from './transfers.js';

export interface CoreOptions {
  /** Undefined without the validation layer. */
  readonly onMessage: ((message: ValidationMessage) => void) | undefined;
  /** Undefined to keep no pipelines on disk. */
  readonly cacheDirectory: string | undefined;
}

const DESCRIPTOR_TYPES = [
  vk.DESCRIPTOR_TYPE_SAMPLER,
  vk.DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
  vk.DESCRIPTOR_TYPE_SAMPLED_IMAGE,
  vk.DESCRIPTOR_TYPE_STORAGE_IMAGE,
  vk.DESCRIPTOR_TYPE_UNIFORM_BUFFER,
  vk.DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC,
  vk.DESCRIPTOR_TYPE_STORAGE_BUFFER,
];

const HARMLESS_WARNINGS = [
  // Older loaders provoke this themselves, as they build their dispatch tables.
  /^WARNING-vkGetDeviceProcAddr-device$/,
  // An output with no target is dropped, as when a shadow pass reuses a colour pass's shader.
  /^Undefined-Value-ShaderOutputNotConsumed/,
];

export class Core {
  readonly vulkan: Vulkan;
  readonly adapter: Adapter;
  readonly limits: Limits;
  readonly quirks: Quirks;
  readonly validation: boolean;
  readonly queue: Queue;
  readonly lifetimes: Lifetimes;
  readonly spares: Spares;
  readonly transfers: Transfers;
  readonly submitter: Submitter;
  readonly pipelineCache: PipelineCache;
  extensions: readonly Extension[] = [];
  readonly #onMessage: CoreOptions['onMessage'];
  readonly #memo = new Map<string, unknown>();
  readonly #jobs = new Set<Promise<unknown>>();
  #closing: Promise<void> | undefined;

  constructor(
    readonly device: LogicalDevice,
    options: CoreOptions,
  ) {
    this.vulkan = device.vulkan;
    this.adapter = device.adapter;
    this.limits = device.adapter.limits;
    this.quirks = quirksOf(device.adapter);
    this.validation = options.onMessage !== undefined;
    this.#onMessage = options.onMessage;
    this.queue = new Queue(this.vulkan, this.quirks, () => {
      this.reportMessages();
    });
    this.lifetimes = new Lifetimes(this.queue);
    this.spares = new Spares(this);
    this.transfers = new Transfers(this);
    this.submitter = new Submitter(this);
    this.pipelineCache = new PipelineCache(this, options.cacheDirectory);
  }

  /** Comes after the constructor, since extensions are made from the core. */
  start(extensions: readonly Extension[]): void {
    this.extensions = extensions;
    const types = [...DESCRIPTOR_TYPES, ...extensions.flatMap((extension) => extension.descriptorTypes ?? [])];
    this.vulkan.start({
      adapter: this.device.handle,
      queueFamily: this.device.queueFamily,
      software: this.quirks.runsOnCpu,
      memoryBudget: this.device.extensions.has('VK_EXT_memory_budget'),
      deviceAddress: this.device.features.has('bufferDeviceAddress'),
      descriptorPool: { maxSets: 512, pPoolSizes: types.map((type) => ({ type, descriptorCount: MAX_DESCRIPTORS })) },
    });
  }

  get disposed(): boolean {
    return this.#closing !== undefined;
  }

  checkOpen(): void {
    if (this.#closing) throw new ValidationError('device', 'the device has been disposed');
    if (this.queue.lost) throw this.queue.lost;
  }

  requireFeature(feature: FeatureName, what: string): void {
    if (this.device.features.has(feature)) return;
    const remedy = this.adapter.features.has(feature)
      ? `Open the device with \`features: ['${feature}']\`.`
      : `${this.adapter.name} lacks it; use another adapter.`;
    throw new UnsupportedError(`${what} needs the feature ${feature}.`, remedy);
  }

  /** Checks a call's options against the core's names and those that extensions add. */
  checkOptions<T extends object>(call: keyof NonNullable<Extension['options']>, options: T, own: string[]): T {
    const known = this.memo(call, () => [...own, ...this.extensions.flatMap((each) => each.options?.[call] ?? [])]);
    return checkOptions(options, '', known);
  }

  /** A value made once for this device. Handles made in `make` are destroyed with it. */
  memo<T>(key: string, make: () => T): T {
    if (!this.#memo.has(key)) this.#memo.set(key, make());
    return this.#memo.get(key) as T;
  }

  createGraphicsPipeline(options: GraphicsPipelineOptions): Promise<GraphicsPipeline> {
    return this.track(createGraphicsPipeline(this, options));
  }

  createComputePipeline(options: ComputePipelineOptions): Promise<ComputePipeline> {
    return this.track(createComputePipeline(this, options));
  }

  /** Holds disposal back until `job` settles. */
  async track<T>(job: Promise<T>): Promise<T> {
    this.#jobs.add(job);
    try {
      return await job;
    } finally {
      this.#jobs.delete(job);
      this.reportMessages();
    }
  }

  reportMessages(): void {
    if (this.validation && !this.#closing) this.#deliver(this.vulkan.takeMessages());
  }

  // From a microtask, so that a listener that throws or calls back cannot upset the queue's bookkeeping.
  #deliver(messages: readonly ValidationMessage[]): void {
    for (const message of messages) {
      if (HARMLESS_WARNINGS.some((id) => id.test(message.id))) continue;
      if (this.extensions.some((each) => each.isFalseAlarm?.(message))) continue;
      queueMicrotask(() => this.#onMessage?.(message));
    }
  }

  dispose(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  async #close(): Promise<void> {
    // Lets a submit callback that disposes its own device return first.
    await Promise.resolve();
    await Promise.allSettled([...this.#jobs, this.queue.idle()]);
    await this.pipelineCache.save();
    this.queue.close();
    this.lifetimes.forgetAll();
    this.#deliver(await this.vulkan.close());
  }
}
