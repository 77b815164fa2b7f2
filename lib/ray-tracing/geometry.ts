// Checks the triangles and boxes that a structure is built from.
import {
  checkAligned,
  checkArray,
  checkBoolean,
  checkInteger,
  checkLimit,
  checkOptions,
  checkRule,
  lookUp,
} from '../base/check.js';
import type { VkAccelerationStructureGeometryKHR } from '../binding/index.js';
import * as vk from '../binding/vk.js';
import { Buffer, type BufferRange, checkResource, type ExtensionHost } from '../core/index.js';
import type { AccelerationStructureOptions, BoxGeometry, PositionFormat, TriangleGeometry } from './options.js';

/** A range of a buffer that a build reads. */
export interface Source {
  readonly buffer: Buffer;
  readonly address: bigint;
  readonly size: number;
  readonly path: string;
}

export interface Geometry {
  /** Where there are `indices`, it still lacks the address of their checked copy. */
  readonly info: VkAccelerationStructureGeometryKHR;
  readonly primitiveCount: number;
  /** The vertices, the boxes or the instances. */
  readonly data: Source;
  readonly indices?: Source & { readonly indexBytes: number; readonly vertexCount: number };
}

const FORMATS: Record<PositionFormat, [vkFormat: number, bytes: number, alignment: number]> = {
  float32x3: [vk.FORMAT_R32G32B32_SFLOAT, 12, 4],
  float32x2: [vk.FORMAT_R32G32_SFLOAT, 8, 4],
  float16x4: [vk.FORMAT_R16G16B16A16_SFLOAT, 8, 2],
  float16x2: [vk.FORMAT_R16G16_SFLOAT, 4, 2],
  snorm16x4: [vk.FORMAT_R16G16B16A16_SNORM, 8, 2],
  snorm16x2: [vk.FORMAT_R16G16_SNORM, 4, 2],
};
const BOX_BYTES = 24;
const MAX_STRIDE = 1 << 16;
/** A pipeline's binding table has room for every hit group that a ray could choose, which is 15 for each geometry. */
const MAX_GEOMETRIES = 1 << 16;

function checkSource(host: ExtensionHost, value: Buffer | BufferRange, alignment: number, path: string): Source {
  const isRange = !(value instanceof Buffer) && (value as Partial<BufferRange> | null)?.buffer instanceof Buffer;
  const range = isRange ? checkOptions(value, path, ['buffer', 'offset', 'size']) : { buffer: value };
  const { buffer: given, offset = 0, size: wanted } = range as BufferRange;
  const buffer = checkResource(given, Buffer, host.resources.lifetimes, path);
  const size = buffer.checkRange(offset, wanted, `${path}.offset`, `${path}.size`);
  checkAligned(offset, alignment, `${path}.offset`);
  return { buffer, address: buffer.untrackedAddress() + BigInt(offset), size, path };
}

function countElements({ size, path }: Source, bytes: number, stride: number): number {
  checkRule(size >= bytes, path, `it has ${size} bytes, but one element takes ${bytes}`);
  return Math.floor((size - bytes) / stride) + 1;
}

function flagsOf(opaque: unknown = true, path: string): number {
  return checkBoolean(opaque, `${path}.opaque`)
    ? vk.GEOMETRY_OPAQUE_BIT_KHR
    : vk.GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR;
}

function checkTriangles(host: ExtensionHost, given: TriangleGeometry, path: string): Geometry {
  checkOptions(given, path, ['vertices', 'format', 'stride', 'indices', 'indexFormat', 'opaque']);
  const { format = 'float32x3', indexFormat = 'uint32', indices: givenIndices } = given;
  const [vertexFormat, bytes, alignment] = lookUp(format, `${path}.format`, FORMATS);
  const { stride = bytes } = given;
  checkAligned(checkInteger(stride, `${path}.stride`, bytes, MAX_STRIDE), alignment, `${path}.stride`);
  const data = checkSource(host, given.vertices, alignment, `${path}.vertices`);
  const vertexCount = countElements(data, bytes, stride);
  const indexBytes = lookUp(indexFormat, `${path}.indexFormat`, { uint16: 2, uint32: 4 });
  const indices =
    givenIndices === undefined ? undefined : checkSource(host, givenIndices, indexBytes, `${path}.indices`);
  const corners = indices ? indices.size / indexBytes : vertexCount;
  const problem = `it holds ${corners} ${indices ? `${indexFormat} indices` : 'vertices'}, but each triangle takes 3`;
  checkRule(corners % 3 === 0, (indices ?? data).path, problem);
  const triangles = {
    vertexFormat,
    vertexData: { deviceAddress: data.address },
    vertexStride: stride,
    maxVertex: vertexCount - 1,
    indexType: indices ? vk.INDEX_TYPE_UINT32 : vk.INDEX_TYPE_NONE_KHR,
  };
  return {
    info: { geometryType: vk.GEOMETRY_TYPE_TRIANGLES_KHR, geometry: { triangles }, flags: flagsOf(given.opaque, path) },
    primitiveCount: corners / 3,
    data,
    indices: indices && { ...indices, indexBytes, vertexCount },
  };
}

function checkBoxes(host: ExtensionHost, given: BoxGeometry, path: string): Geometry {
  const { bounds, stride = BOX_BYTES, opaque } = checkOptions(given, path, ['bounds', 'stride', 'opaque']);
  checkAligned(checkInteger(stride, `${path}.stride`, BOX_BYTES, MAX_STRIDE), 8, `${path}.stride`);
  const data = checkSource(host, bounds, 8, `${path}.bounds`);
  const aabbs = { data: { deviceAddress: data.address }, stride };
  return {
    info: { geometryType: vk.GEOMETRY_TYPE_AABBS_KHR, geometry: { aabbs }, flags: flagsOf(opaque, path) },
    primitiveCount: countElements(data, BOX_BYTES, stride),
    data,
  };
}

export function checkGeometries(host: ExtensionHost, { triangles, boxes }: AccelerationStructureOptions): Geometry[] {
  const path = triangles === undefined ? 'boxes' : 'triangles';
  const geometries =
    triangles === undefined
      ? checkArray(boxes, path, 1, MAX_GEOMETRIES).map((each, i) => checkBoxes(host, each, `${path}[${i}]`))
      : checkArray(triangles, path, 1, MAX_GEOMETRIES).map((each, i) => checkTriangles(host, each, `${path}[${i}]`));
  const total = geometries.reduce((sum, { primitiveCount }) => sum + primitiveCount, 0);
  checkLimit(path, `the number of ${path}`, total, host.adapter.properties.maxPrimitiveCount ?? 0);
  return geometries;
}
