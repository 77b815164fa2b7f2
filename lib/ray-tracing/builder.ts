// Queues the builds, copies and queries of acceleration structures, in call order like a write.
//
// Each step has a full barrier on both sides. So no command has to know which buffers a build read, or which structures
// a trace can reach through instances.
import { alignUp } from '../base/bytes.js';
import type { Stream, VkAccelerationStructureBuildGeometryInfoKHR } from '../binding/index.js';
import * as vk from '../binding/vk.js';
import { type Buffer, CLAIM, type ComputePipeline, type ExtensionHost } from '../core/index.js';
import checkIndices from './check-indices.glsl';
import type { Geometry } from './geometry.js';

/** One of the driver's structures, and the memory that it lies in. */
export interface Storage {
  readonly handle: number;
  readonly address: bigint;
  readonly buffer: Buffer;
}

export interface Build {
  /** A `VkAccelerationStructureTypeKHR`, and its `VkBuildAccelerationStructureFlagsKHR`. */
  readonly type: number;
  readonly flags: number;
  readonly geometries: readonly Geometry[];
}

export interface Sizes {
  readonly accelerationStructureSize: number;
  readonly buildScratchSize: number;
  readonly updateScratchSize: number;
}

const GROUP_SIZE = 64;
const GROUPS_IN_ROW = 1 << 14;

function infoOf({ type, flags, geometries }: Build): VkAccelerationStructureBuildGeometryInfoKHR {
  return { type, flags, pGeometries: geometries.map(({ info }) => info) };
}

/** The first address in a buffer that is a multiple of `alignment`. */
export function alignedAddress(buffer: Buffer, alignment: number): bigint {
  const step = BigInt(alignment);
  return ((buffer.untrackedAddress() + step - 1n) / step) * step;
}

export class Builder {
  #queryPool: number | undefined;

  private constructor(
    readonly host: ExtensionHost,
    private readonly indexKernel: ComputePipeline,
  ) {}

  /** `createAccelerationStructure` is synchronous, so the kernel that checks indices is compiled as the device opens. */
  static async create(host: ExtensionHost): Promise<Builder> {
    return new Builder(host, await host.createComputePipeline({ shader: checkIndices }));
  }

  sizesOf(build: Build): Sizes {
    return this.host.resources.device.vulkan.call('vkGetAccelerationStructureBuildSizesKHR', {
      buildType: vk.ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR,
      pBuildInfo: infoOf(build),
      pMaxPrimitiveCounts: build.geometries.map(({ primitiveCount }) => primitiveCount),
    }).pSizeInfo;
  }

  allocate(type: number, size: number): Storage {
    const { vulkan } = this.host.resources.device;
    const buffer = this.host.createBuffer({ size, uninitialized: true });
    const pCreateInfo = { buffer: buffer.handle, size, type };
    const handle = vulkan.call('vkCreateAccelerationStructureKHR', { pCreateInfo }).pAccelerationStructure;
    const pInfo = { accelerationStructure: handle };
    return {
      handle,
      address: vulkan.call('vkGetAccelerationStructureDeviceAddressKHR', { pInfo }).returnValue,
      buffer,
    };
  }

  free({ handle, buffer }: Storage): void {
    this.host.resources.queue.retire([handle], 0);
    buffer.dispose();
  }

  /**
   * Robust access does not cover a build, so an index out of range would crash the driver. This returns the geometries
   * with checked copies of their indices, and the buffer of those, which is the caller's to dispose.
   */
  withCheckedIndices(geometries: readonly Geometry[]): [readonly Geometry[], Buffer | undefined] {
    const indexed = geometries.flatMap(({ indices, primitiveCount }) =>
      indices ? { ...indices, primitiveCount } : [],
    );
    if (indexed.length === 0) return [geometries, undefined];
    const size = indexed.reduce((sum, { primitiveCount }) => sum + primitiveCount * 12, 0);
    const copies = this.host.createBuffer({ size, uninitialized: true });
    const checked: Geometry[] = [];
    let target = copies.untrackedAddress();
    this.#enqueue(indexed, (stream) => {
      const { handle: pipeline } = this.indexKernel;
      stream.call('vkCmdBindPipeline', { pipelineBindPoint: vk.PIPELINE_BIND_POINT_COMPUTE, pipeline });
      for (const geometry of geometries) {
        checked.push(geometry.indices ? this.#copyIndices(stream, geometry, geometry.indices, target) : geometry);
        if (geometry.indices) target += BigInt(geometry.primitiveCount * 12);
      }
    });
    return [checked, copies];
  }

  #copyIndices(
    stream: Stream,
    { info, primitiveCount, data }: Geometry,
    { address, vertexCount, indexBytes }: NonNullable<Geometry['indices']>,
    target: bigint,
  ): Geometry {
    // The push constants of check-indices.glsl.
    const pValues = new Uint8Array(32);
    new BigUint64Array(pValues.buffer).set([address & ~3n, target]);
    new Uint32Array(pValues.buffer).set([primitiveCount, vertexCount, indexBytes, Number(address & 2n) / 2], 4);
    const { variants, pushStages: stageFlags } = this.indexKernel.layout;
    const groups = Math.ceil(primitiveCount / GROUP_SIZE);
    stream.call('vkCmdPushConstants', { layout: variants.first.layout, stageFlags, pValues });
    stream.call('vkCmdDispatch', {
      groupCountX: Math.min(groups, GROUPS_IN_ROW),
      groupCountY: Math.ceil(groups / GROUPS_IN_ROW),
      groupCountZ: 1,
    });
    const triangles = { ...info.geometry?.triangles, indexData: { deviceAddress: target } };
    return { info: { ...info, geometry: { triangles } }, primitiveCount, data };
  }

  /** Builds the structure from scratch, or with `refits` updates it in place. */
  build({ handle }: Storage, build: Build, refits = false): void {
    const { host } = this;
    const { buildScratchSize, updateScratchSize } = this.sizesOf(build);
    const alignment = host.adapter.properties.minAccelerationStructureScratchOffsetAlignment ?? 256;
    const size = alignUp(refits ? updateScratchSize : buildScratchSize, alignment) + alignment;
    const scratch = host.createBuffer({ size, uninitialized: true });
    const info = {
      ...infoOf(build),
      mode: refits ? vk.BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR : vk.BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR,
      srcAccelerationStructure: refits ? handle : 0,
      dstAccelerationStructure: handle,
      scratchData: { deviceAddress: alignedAddress(scratch, alignment) },
    };
    const ranges = build.geometries.map(({ primitiveCount }) => ({ primitiveCount }));
    this.#enqueue(
      build.geometries.map(({ data }) => data),
      (stream) => stream.call('vkCmdBuildAccelerationStructuresKHR', { pInfos: [info], ppBuildRangeInfos: [ranges] }),
    );
    scratch.dispose();
  }

  /** One query serves every structure, as the queue runs them in order. */
  async readCompactedSize({ handle }: Storage): Promise<number> {
    const { device, queue, transfers } = this.host.resources;
    const queryType = vk.QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR;
    const pCreateInfo = { queryType, queryCount: 1 };
    const queryPool = (this.#queryPool ??= device.vulkan.call('vkCreateQueryPool', { pCreateInfo }).pQueryPool);
    const size = new BigUint64Array(1);
    const done = queue.batchDone();
    this.#enqueue([], (stream) => {
      stream.call('vkCmdResetQueryPool', { queryPool, queryCount: 1 });
      const pAccelerationStructures = [handle];
      stream.call('vkCmdWriteAccelerationStructuresPropertiesKHR', { pAccelerationStructures, queryType, queryPool });
      queue.tracker.barrier();
      transfers.download(new Uint8Array(size.buffer), (dstBuffer, dstOffset) => {
        const flags = vk.QUERY_RESULT_64_BIT | vk.QUERY_RESULT_WAIT_BIT;
        stream.call('vkCmdCopyQueryPoolResults', { queryPool, queryCount: 1, stride: 8, flags, dstBuffer, dstOffset });
      });
    });
    await done;
    return Number(size[0]);
  }

  copyCompacted(source: Storage, target: Storage): void {
    const pInfo = { src: source.handle, dst: target.handle, mode: vk.COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR };
    this.#enqueue([], (stream) => stream.call('vkCmdCopyAccelerationStructureKHR', { pInfo }));
  }

  #enqueue(sources: readonly { readonly buffer: Buffer }[], record: (stream: Stream) => void): void {
    const { queue } = this.host.resources;
    for (const { buffer } of sources) buffer[CLAIM].initialize?.();
    queue.tracker.barrier();
    record(queue.stream);
    queue.tracker.barrier();
    queue.commit();
  }
}
