// A pipeline's shader binding table: for each group, its handle and then its record.
//
// A ray's choice of hit group depends on the scene, and nothing in Vulkan keeps it in range. So the hit groups come
// last, and are followed by as many empty entries as the scenes that are traced could reach.
import { alignUp } from '../base/bytes.js';
import { checkLimit } from '../base/check.js';
import type { VkStridedDeviceAddressRegionKHR } from '../binding/index.js';
import type { Buffer, ExtensionHost } from '../core/index.js';
import { alignedAddress } from './builder.js';
import type { PipelineProperties } from './properties.js';

/** The parts of the table, in the order of their groups. */
export const REGIONS = ['rayGeneration', 'miss', 'callable', 'hitGroups'] as const;
export type Region = (typeof REGIONS)[number];

export interface Entry {
  readonly region: Region;
  readonly record: Uint8Array;
}

/** One copy of the table on the device. */
export interface Upload {
  /** The driver's pipeline, whose handles it holds. */
  readonly pipeline: number;
  readonly buffer: Buffer;
  readonly regions: Readonly<Record<Region, VkStridedDeviceAddressRegionKHR>>;
  readonly hitGroupCount: number;
}

interface Part {
  readonly offset: number;
  readonly stride: number;
  readonly count: number;
}

/** Leaves room for a scene to change a little under a command list. */
const MIN_HIT_GROUPS = 256;

export function checkRecordSize(properties: PipelineProperties, bytes: number, path: string): void {
  checkLimit(
    path,
    'the size of its record in bytes',
    bytes,
    properties.maxShaderGroupStride - properties.shaderGroupHandleSize,
  );
}

export class BindingTable {
  readonly #parts = {} as Record<Region, Part>;
  readonly #places = new Map<Entry, number>();
  /** The newest and largest first. Command lists may still use the others. */
  readonly #uploads: Upload[] = [];

  constructor(
    private readonly host: ExtensionHost,
    private readonly properties: PipelineProperties,
    private readonly entries: readonly Entry[],
  ) {
    const { shaderGroupHandleSize: handleSize, shaderGroupHandleAlignment, shaderGroupBaseAlignment } = properties;
    let end = 0;
    for (const region of REGIONS) {
      const own = entries.filter((entry) => entry.region === region);
      const stride = alignUp(
        handleSize + Math.max(0, ...own.map(({ record }) => record.length)),
        shaderGroupHandleAlignment,
      );
      const offset = alignUp(end, shaderGroupBaseAlignment);
      // The miss shaders end with an empty entry, to which shaders.ts clamps an index that is past the end.
      const count = own.length + (region === 'miss' ? 1 : 0);
      own.forEach((entry, i) => this.#places.set(entry, offset + i * stride));
      this.#parts[region] = { offset, stride, count };
      end = offset + count * stride;
    }
  }

  /** The table on the device, with at least so many hit groups. */
  upload(pipeline: number, hitGroupCount: number): Upload {
    const largest = this.#uploads.find((each) => each.pipeline === pipeline);
    if (largest && largest.hitGroupCount >= hitGroupCount) return largest;
    const { hitGroups } = this.#parts;
    const count = 2 ** Math.ceil(Math.log2(Math.max(hitGroupCount, hitGroups.count, MIN_HIT_GROUPS)));
    const parts = { ...this.#parts, hitGroups: { ...hitGroups, count } };
    const alignment = this.properties.shaderGroupBaseAlignment;
    const buffer = this.host.createBuffer({ size: hitGroups.offset + count * hitGroups.stride + alignment });
    const start = alignedAddress(buffer, alignment);
    buffer.write(this.#bytesFor(pipeline), Number(start - buffer.untrackedAddress()));
    const regions = Object.fromEntries(
      Object.entries(parts).map(([region, { offset, stride, count }]) => [
        region,
        count === 0 ? {} : { deviceAddress: start + BigInt(offset), stride, size: stride * count },
      ]),
    ) as Upload['regions'];
    this.#uploads.unshift({ pipeline, buffer, regions, hitGroupCount: count });
    return this.#uploads[0];
  }

  release(): void {
    for (const { buffer } of this.#uploads.splice(0)) buffer.dispose();
  }

  #bytesFor(pipeline: number): Uint8Array {
    const { entries } = this;
    const handleSize = this.properties.shaderGroupHandleSize;
    const { pData: handles } = this.host.resources.device.vulkan.call('vkGetRayTracingShaderGroupHandlesKHR', {
      pipeline,
      groupCount: entries.length,
      dataSize: entries.length * handleSize,
    });
    const { offset, count, stride } = this.#parts.hitGroups;
    const bytes = new Uint8Array(offset + count * stride);
    entries.forEach((entry, i) => {
      const at = this.#places.get(entry) as number;
      bytes.set(handles.subarray(i * handleSize, (i + 1) * handleSize), at);
      bytes.set(entry.record, at + handleSize);
    });
    return bytes;
  }
}
