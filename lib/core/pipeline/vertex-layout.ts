// WebGPU's vertex buffer layouts.
import { checkAligned, checkArray, checkInteger, checkOptions, expected, lookUp } from '../../base/check.js';
import { UnsupportedError, ValidationError } from '../../base/errors.js';
import type { VkPipelineVertexInputStateCreateInfo } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import type { NumericKind } from '../../shader/index.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import { type Format, type FormatInfo, FORMATS } from '../format/formats.js';

type Component = `${'uint' | 'sint' | 'unorm' | 'snorm'}${8 | 16}` | 'float16' | `${'uint' | 'sint' | 'float'}32`;

/** The type of a vertex attribute, by WebGPU's name. Not every adapter has three components of 8 or 16 bits. */
export type VertexFormat = `${Component}${'' | 'x2' | 'x3' | 'x4'}` | 'unorm10-10-10-2' | 'unorm8x4-bgra';

/** One input of the vertex shader. */
export interface VertexAttribute {
  /** The input's `location`. */
  shaderLocation: number;
  /** In bytes, from the start of the vertex. */
  offset: number;
  /** How it is stored. */
  format: VertexFormat;
}

/** The contents of one vertex buffer slot. */
export interface VertexBufferLayout {
  /** The bytes from one vertex, or instance, to the next. */
  arrayStride: number;
  /** Default: `'vertex'`. */
  stepMode?: 'vertex' | 'instance';
  /** The inputs that it feeds. */
  attributes: readonly VertexAttribute[];
}

export interface VertexSlot {
  readonly index: number;
  readonly stride: number;
  /** The bytes of one element that its attributes reach. */
  readonly extent: number;
  readonly alignment: number;
  readonly perInstance: boolean;
}

export interface VertexLayout {
  readonly info: VkPipelineVertexInputStateCreateInfo;
  readonly slots: readonly VertexSlot[];
  readonly kindAt: ReadonlyMap<number, NumericKind>;
}

type AttributeType = Pick<FormatInfo, 'vkFormat' | 'kind' | 'blockBytes'> & { readonly alignment: number };

function vertexFormats(): Record<string, AttributeType> {
  const formats: Record<string, AttributeType> = {
    'unorm10-10-10-2': { ...FORMATS.rgb10a2unorm, alignment: 4 },
    'unorm8x4-bgra': { ...FORMATS.bgra8unorm, alignment: 1 },
  };
  // The rest are image formats under other names: rg16float is float16x2.
  for (const name of Object.keys(FORMATS)) {
    const [, channels, bits, type] = /^(r|rg|rgba)(8|16|32)([a-z]+)$/.exec(name) ?? [];
    if (!type) continue;
    const count = channels.length > 1 ? `x${channels.length}` : '';
    const info = { ...FORMATS[name as Format], alignment: Number(bits) / 8 };
    formats[`${type}${bits}${count}`] = info;
    if (channels !== 'r') continue;
    // Vulkan lists the same types in the same order for each number of channels.
    const vkFormat = info.vkFormat + 2 * (FORMATS[`rg${bits}${type}` as Format].vkFormat - info.vkFormat);
    formats[`${type}${bits}x3`] = { ...info, vkFormat, blockBytes: info.blockBytes * 3 };
  }
  return formats;
}

let formats: Record<string, AttributeType> | undefined;
const STEP_MODES = { vertex: vk.VERTEX_INPUT_RATE_VERTEX, instance: vk.VERTEX_INPUT_RATE_INSTANCE };

function checkSupport(device: VulkanDevice, format: VertexFormat, { vkFormat }: AttributeType): void {
  const isOptional = /(8|16)x3$/.test(format);
  if (!isOptional || device.bufferFeatures(vkFormat) & vk.FORMAT_FEATURE_2_VERTEX_BUFFER_BIT) return;
  const remedy = `Pad each element, and use '${format.replace(/3$/, '4')}'.`;
  throw new UnsupportedError(`${device.adapter.name} does not support the vertex format ${format}.`, remedy);
}

export function checkVertexLayout(device: VulkanDevice, buffers: readonly (VertexBufferLayout | null)[]): VertexLayout {
  const { limits } = device;
  const types = (formats ??= vertexFormats());
  const bindings: { binding: number; stride: number; inputRate: number }[] = [];
  const attributes: { location: number; binding: number; format: number; offset: number }[] = [];
  const slots: VertexSlot[] = [];
  const kindAt = new Map<number, NumericKind>();
  checkArray(buffers, 'vertexBuffers', 0, limits.maxVertexInputBindings).forEach((layout, binding) => {
    if (layout === null) return;
    const path = `vertexBuffers[${binding}]`;
    const { arrayStride, stepMode = 'vertex' } = checkOptions(layout, path, ['arrayStride', 'stepMode', 'attributes']);
    const stride = checkInteger(arrayStride, `${path}.arrayStride`, 0, limits.maxVertexInputBindingStride);
    bindings.push({ binding, stride, inputRate: lookUp(stepMode, `${path}.stepMode`, STEP_MODES) });
    let extent = 0;
    let alignment = 1;
    checkArray(layout.attributes, `${path}.attributes`, 1, limits.maxVertexInputAttributes).forEach((attribute, i) => {
      const at = `${path}.attributes[${i}]`;
      checkOptions(attribute, at, ['shaderLocation', 'offset', 'format']);
      const type = lookUp(attribute.format, `${at}.format`, types);
      checkSupport(device, attribute.format, type);
      const offset = checkInteger(attribute.offset, `${at}.offset`, 0, limits.maxVertexInputAttributeOffset);
      const location = checkInteger(
        attribute.shaderLocation,
        `${at}.shaderLocation`,
        0,
        limits.maxVertexInputAttributes - 1,
      );
      checkAligned(offset, type.alignment, `${at}.offset`);
      checkAligned(stride, type.alignment, `${path}.arrayStride`);
      if (stride > 0 && offset + type.blockBytes > stride) {
        throw expected(`${path}.arrayStride`, `at least ${offset + type.blockBytes}, to hold attributes[${i}]`, stride);
      }
      if (kindAt.has(location))
        throw new ValidationError(`${at}.shaderLocation`, `location ${location} is given twice`);
      kindAt.set(location, type.kind);
      attributes.push({ location, binding, format: type.vkFormat, offset });
      extent = Math.max(extent, offset + type.blockBytes);
      alignment = Math.max(alignment, type.alignment);
    });
    slots.push({ index: binding, stride, extent, alignment, perInstance: stepMode === 'instance' });
  });
  return { info: { pVertexBindingDescriptions: bindings, pVertexAttributeDescriptions: attributes }, slots, kindAt };
}
