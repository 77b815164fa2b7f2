// Makes the parts of an open device, joins them, and shuts them down in order. Nothing below this file knows of it:
// each part is given just the others that it works with.
import type { ValidationMessage } from '../binding/index.js';
import * as vk from '../binding/vk.js';
import type { LogicalDevice } from './adapter/device-features.js';
import { VulkanDevice } from './adapter/vulkan-device.js';
import { SetStore } from './bind/set-store.js';
import type { Extension, ExtensionHost } from './extension.js';
import { HostMemory } from './memory/host-memory.js';
import { raiseMallocThresholds } from './memory/malloc-tuning.js';
import { ResourcePool } from './memory/resource-pool.js';
import { Transfers } from './memory/transfers.js';
import {
  compilePipeline,
  type ComputePipelineOptions,
  createComputePipeline,
  createGraphicsPipeline,
  type PipelineContext,
} from './pipeline/create-pipeline.js';
import type { GraphicsPipelineOptions } from './pipeline/graphics-state.js';
import { PipelineCache } from './pipeline/pipeline-cache.js';
import { Layouts } from './pipeline/pipeline-layout.js';
import type { ComputePipeline, GraphicsPipeline } from './pipeline/pipeline.js';
import { Lifetimes } from './queue/lifetimes.js';
import { Queue } from './queue/queue.js';
import { UseLog } from './queue/use-log.js';
import { Buffer } from './resource/buffer.js';
import { Image, type ImageContext } from './resource/image.js';
import { CLAIM } from './resource/resource.js';
import type { SamplerContext } from './resource/sampler.js';
import { Submitter } from './submitter.js';

export interface CoreOptions {
  /** Undefined without the validation layer. */
  readonly onMessage: ((message: ValidationMessage) => void) | undefined;
  /** Undefined to keep no pipelines on disk. */
  readonly cacheDirectory: string | undefined;
}

const HARMLESS_WARNINGS = [
  // Older loaders provoke this themselves, as they build their dispatch tables.
  /^WARNING-vkGetDeviceProcAddr-device$/,
  // An output with no target is dropped, as when a shadow pass reuses a colour pass's shader.
  /^Undefined-Value-ShaderOutputNotConsumed/,
];

export class Core {
  /** For making buffers, images, samplers and tables. */
  readonly resources: ImageContext & SamplerContext;
  readonly submitter: Submitter;
  /** Filled once, before the caller has the device. Extensions are made from `host`, and so come after the core. */
  readonly extensions: Extension[] = [];
  readonly #pipelines: PipelineContext;
  readonly #onMessage: CoreOptions['onMessage'];
  readonly #jobs = new Set<Promise<unknown>>();
  #closing: Promise<void> | undefined;

  constructor(logical: LogicalDevice, { onMessage, cacheDirectory }: CoreOptions) {
    const device = new VulkanDevice(logical, onMessage !== undefined);
    const { vulkan, quirks } = device;
    const { extensions } = this;
    vulkan.start({
      adapter: logical.handle,
      queueFamily: logical.queueFamily,
      imageLayout: vk.IMAGE_LAYOUT_GENERAL,
      uploadsBypassCache: !quirks.runsOnCpu,
      memoryBudget: device.extensions.has('VK_EXT_memory_budget'),
      deviceAddress: device.features.has('bufferDeviceAddress'),
    });
    if (quirks.runsOnCpu) raiseMallocThresholds();
    const queue = new Queue(vulkan, quirks, () => this.#reportMessages());
    const lifetimes = new Lifetimes(queue);
    const pool = new ResourcePool(device, queue);
    const transfers = new Transfers(vulkan, queue, new HostMemory(device, queue));
    const layouts = new Layouts(device);
    const store = new SetStore(device, queue);
    lifetimes.afterRelease = (): void => store.cache.noteRelease();
    this.#onMessage = onMessage;
    this.resources = { device, lifetimes, queue, pool, transfers, uses: new UseLog(), extensions };
    this.#pipelines = {
      device,
      lifetimes,
      queue,
      layouts,
      pipelineCache: new PipelineCache(device, cacheDirectory),
      extensions,
    };
    this.submitter = new Submitter(this.resources, store, { plans: layouts.plans, extensions });
  }

  get host(): ExtensionHost {
    const { resources } = this;
    const { device } = resources;
    const { adapter, limits, quirks, features } = device;
    return {
      adapter,
      limits,
      quirks,
      features,
      resources,
      requireFeature: (feature, what) => device.requireFeature(feature, what),
      queryAdapter: (name) => device.queryAdapter(name),
      createBuffer: (options) => Buffer.create(resources, options).hide(),
      createImage: (options) => Image.create(resources, options).hide(),
      createComputePipeline: async (options) => (await this.createComputePipeline(options)).hide(),
      compilePipeline: (label, shaders, recipe) => this.track(compilePipeline(this.#pipelines, label, shaders, recipe)),
      beforeSubmit: (job) => void this.submitter.beforeSubmit.push(job),
      clearWhenWritten: (image, buffer) => {
        const [watched, flag] = [image[CLAIM], buffer[CLAIM]];
        watched.beforeWrite = () => {
          watched.beforeWrite = undefined;
          if (flag.live) resources.transfers.writeBuffer(flag, 0, new Uint8Array(4));
        };
      },
      createAlarm: (onRaised, size = 4) => {
        const alarm = Buffer.create(resources, { size, label: 'scoria alarm' }).hide();
        this.submitter.alarms.set(alarm[CLAIM], { size, onRaised });
        return alarm;
      },
    };
  }

  createGraphicsPipeline(options: GraphicsPipelineOptions): Promise<GraphicsPipeline> {
    return this.track(createGraphicsPipeline(this.#pipelines, options));
  }

  createComputePipeline(options: ComputePipelineOptions): Promise<ComputePipeline> {
    return this.track(createComputePipeline(this.#pipelines, options));
  }

  /** Holds disposal back until `job` settles. */
  async track<T>(job: Promise<T>): Promise<T> {
    this.#jobs.add(job);
    try {
      return await job;
    } finally {
      this.#jobs.delete(job);
      this.#reportMessages();
    }
  }

  dispose(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  #reportMessages(): void {
    const { device } = this.resources;
    if (device.validation && !this.#closing) this.#deliver(device.vulkan.takeMessages());
  }

  /** From a microtask, so that a listener that throws or calls back cannot upset the queue's bookkeeping. */
  #deliver(messages: readonly ValidationMessage[]): void {
    for (const message of messages) {
      if (HARMLESS_WARNINGS.some((id) => id.test(message.id))) continue;
      if (this.extensions.some((each) => each.isFalseAlarm?.(message))) continue;
      queueMicrotask(() => this.#onMessage?.(message));
    }
  }

  async #close(): Promise<void> {
    const { device, queue, lifetimes } = this.resources;
    lifetimes.closed = true;
    // Lets a submit callback that disposes its own device return first.
    await Promise.resolve();
    await Promise.allSettled([...this.#jobs, queue.idle()]);
    await this.#pipelines.pipelineCache.save();
    queue.close();
    lifetimes.forgetAll();
    this.#deliver(await device.vulkan.close());
  }
}
