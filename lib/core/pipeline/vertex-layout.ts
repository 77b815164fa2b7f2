// WebGPU's vertex buffer layouts.
import { checkArray, checkInteger, checkOptions, expected, lookUp } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import type { VkPipelineVertexInputStateCreateInfo } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import type { NumericKind } from '../../shader/index.js';
import type { Limits } from '../adapter/adapter.js';
import { checkAligned } from '../resource/buffer.js';
import { type Format, type FormatInfo, FORMATS } from '../format/formats.js';

type Small = `${'uint' | 'sint' | 'unorm' | 'snorm'}${8 | 16}` | 'float16';
type Wide = `${'uint' | 'sint' | 'float'}32`;

/** The type of a vertex attribute, by WebGPU's name. */
export type VertexFormat =
  `${Small}${'' | 'x2' | 'x4'}` | `${Wide}${'' | 'x2' | 'x3' | 'x4'}` | 'unorm10-10-10-2' | 'unorm8x4-bgra';

/** One input of the vertex shader. */
export interface VertexAttribute {
  shaderLocation: number;
  offset: number;
  format: VertexFormat;
}

/** The contents of one vertex buffer slot. */
export interface VertexBufferLayout {
  arrayStride: number;
  /** Default: `'vertex'`. */
  stepMode?: 'vertex' | 'instance';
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
    uint32x3: { vkFormat: vk.FORMAT_R32G32B32_UINT, kind: 'uint', blockBytes: 12, alignment: 4 },
    sint32x3: { vkFormat: vk.FORMAT_R32G32B32_SINT, kind: 'int', blockBytes: 12, alignment: 4 },
    float32x3: { vkFormat: vk.FORMAT_R32G32B32_SFLOAT, kind: 'float', blockBytes: 12, alignment: 4 },
  };
  // The rest are image formats under other names: rg16float is float16x2.
  for (const name of Object.keys(FORMATS)) {
    const [, channels, bits, type] = /^(r|rg|rgba)(8|16|32)([a-z]+)$/.exec(name) ?? [];
    if (!type) continue;
    const count = channels.length > 1 ? `x${channels.length}` : '';
    formats[`${type}${bits}${count}`] = { ...FORMATS[name as Format], alignment: Number(bits) / 8 };
  }
  return formats;
}

let formats: Record<string, AttributeType> | undefined;
const STEP_MODES = { vertex: vk.VERTEX_INPUT_RATE_VERTEX, instance: vk.VERTEX_INPUT_RATE_INSTANCE };

export function checkVertexLayout(limits: Limits, buffers: readonly (VertexBufferLayout | null)[]): VertexLayout {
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
