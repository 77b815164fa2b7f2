// WebGPU's image formats, with what Vulkan and a reader need to know of each.
import * as vk from '../../binding/vk.js';
import type { NumericKind } from '../../shader/index.js';

/** The arrays that hold pixels. */
export type PixelArray = Uint8Array | Int8Array | Uint16Array | Int16Array | Uint32Array | Int32Array | Float32Array;

export interface PixelArrayType<Data extends PixelArray = PixelArray> {
  new (buffer: ArrayBufferLike, byteOffset?: number, length?: number): PixelArray;
  readonly prototype: Data;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

export interface FormatInfo<Data extends PixelArray = PixelArray> {
  readonly vkFormat: number;
  readonly kind: NumericKind;
  readonly channels: number;
  /** Of the depth aspect, where there is also stencil. */
  readonly blockBytes: number;
  readonly blockWidth: number;
  readonly blockHeight: number;
  /** `VkImageAspectFlags`. */
  readonly aspects: number;
  readonly array: PixelArrayType<Data>;
  /** Stored as halves, but read and written as 32-bit floats. */
  readonly half: boolean;
}

const COLOR = vk.IMAGE_ASPECT_COLOR_BIT;
const DEPTH = vk.IMAGE_ASPECT_DEPTH_BIT;
const STENCIL = vk.IMAGE_ASPECT_STENCIL_BIT;

function plain<Data extends PixelArray>(
  vkFormat: number,
  channels: number,
  array: PixelArrayType<Data>,
  kind: NumericKind = 'float',
): FormatInfo<Data> {
  const blockBytes = channels * array.BYTES_PER_ELEMENT;
  return { vkFormat, kind, channels, blockBytes, blockWidth: 1, blockHeight: 1, aspects: COLOR, array, half: false };
}

function half(vkFormat: number, channels: number): FormatInfo<Float32Array> {
  return { ...plain(vkFormat, channels, Uint16Array), array: Float32Array, half: true };
}

function packed(vkFormat: number, channels: number, kind?: NumericKind): FormatInfo<Uint32Array> {
  return { ...plain(vkFormat, 1, Uint32Array, kind), channels };
}

function blocks(
  vkFormat: number,
  channels: number,
  blockBytes: number,
  blockWidth = 4,
  blockHeight = 4,
): FormatInfo<Uint8Array> {
  return { ...plain(vkFormat, channels, Uint8Array), blockBytes, blockWidth, blockHeight };
}

// In Vulkan's order, in which each size has its UNORM format and then its SRGB one.
const ASTC_SIZES = [
  ...(['4x4', '5x4', '5x5', '6x5', '6x6', '8x5', '8x6'] as const),
  ...(['8x8', '10x5', '10x6', '10x8', '10x10', '12x10', '12x12'] as const),
];

const ASTC = Object.fromEntries(
  ASTC_SIZES.flatMap((size, index) =>
    ['unorm', 'unorm-srgb'].map((suffix, srgb) => {
      const [width, height] = size.split('x').map(Number);
      return [
        `astc-${size}-${suffix}`,
        blocks(vk.FORMAT_ASTC_4x4_UNORM_BLOCK + index * 2 + srgb, 4, 16, width, height),
      ];
    }),
  ),
) as Record<`astc-${(typeof ASTC_SIZES)[number]}-unorm${'' | '-srgb'}`, FormatInfo<Uint8Array>>;

export const FORMATS = {
  r8unorm: plain(vk.FORMAT_R8_UNORM, 1, Uint8Array),
  r8snorm: plain(vk.FORMAT_R8_SNORM, 1, Int8Array),
  r8uint: plain(vk.FORMAT_R8_UINT, 1, Uint8Array, 'uint'),
  r8sint: plain(vk.FORMAT_R8_SINT, 1, Int8Array, 'int'),
  rg8unorm: plain(vk.FORMAT_R8G8_UNORM, 2, Uint8Array),
  rg8snorm: plain(vk.FORMAT_R8G8_SNORM, 2, Int8Array),
  rg8uint: plain(vk.FORMAT_R8G8_UINT, 2, Uint8Array, 'uint'),
  rg8sint: plain(vk.FORMAT_R8G8_SINT, 2, Int8Array, 'int'),
  rgba8unorm: plain(vk.FORMAT_R8G8B8A8_UNORM, 4, Uint8Array),
  'rgba8unorm-srgb': plain(vk.FORMAT_R8G8B8A8_SRGB, 4, Uint8Array),
  rgba8snorm: plain(vk.FORMAT_R8G8B8A8_SNORM, 4, Int8Array),
  rgba8uint: plain(vk.FORMAT_R8G8B8A8_UINT, 4, Uint8Array, 'uint'),
  rgba8sint: plain(vk.FORMAT_R8G8B8A8_SINT, 4, Int8Array, 'int'),
  bgra8unorm: plain(vk.FORMAT_B8G8R8A8_UNORM, 4, Uint8Array),
  'bgra8unorm-srgb': plain(vk.FORMAT_B8G8R8A8_SRGB, 4, Uint8Array),
  r16unorm: plain(vk.FORMAT_R16_UNORM, 1, Uint16Array),
  r16snorm: plain(vk.FORMAT_R16_SNORM, 1, Int16Array),
  r16uint: plain(vk.FORMAT_R16_UINT, 1, Uint16Array, 'uint'),
  r16sint: plain(vk.FORMAT_R16_SINT, 1, Int16Array, 'int'),
  r16float: half(vk.FORMAT_R16_SFLOAT, 1),
  rg16unorm: plain(vk.FORMAT_R16G16_UNORM, 2, Uint16Array),
  rg16snorm: plain(vk.FORMAT_R16G16_SNORM, 2, Int16Array),
  rg16uint: plain(vk.FORMAT_R16G16_UINT, 2, Uint16Array, 'uint'),
  rg16sint: plain(vk.FORMAT_R16G16_SINT, 2, Int16Array, 'int'),
  rg16float: half(vk.FORMAT_R16G16_SFLOAT, 2),
  rgba16unorm: plain(vk.FORMAT_R16G16B16A16_UNORM, 4, Uint16Array),
  rgba16snorm: plain(vk.FORMAT_R16G16B16A16_SNORM, 4, Int16Array),
  rgba16uint: plain(vk.FORMAT_R16G16B16A16_UINT, 4, Uint16Array, 'uint'),
  rgba16sint: plain(vk.FORMAT_R16G16B16A16_SINT, 4, Int16Array, 'int'),
  rgba16float: half(vk.FORMAT_R16G16B16A16_SFLOAT, 4),
  r32uint: plain(vk.FORMAT_R32_UINT, 1, Uint32Array, 'uint'),
  r32sint: plain(vk.FORMAT_R32_SINT, 1, Int32Array, 'int'),
  r32float: plain(vk.FORMAT_R32_SFLOAT, 1, Float32Array),
  rg32uint: plain(vk.FORMAT_R32G32_UINT, 2, Uint32Array, 'uint'),
  rg32sint: plain(vk.FORMAT_R32G32_SINT, 2, Int32Array, 'int'),
  rg32float: plain(vk.FORMAT_R32G32_SFLOAT, 2, Float32Array),
  rgba32uint: plain(vk.FORMAT_R32G32B32A32_UINT, 4, Uint32Array, 'uint'),
  rgba32sint: plain(vk.FORMAT_R32G32B32A32_SINT, 4, Int32Array, 'int'),
  rgba32float: plain(vk.FORMAT_R32G32B32A32_SFLOAT, 4, Float32Array),
  rgb10a2unorm: packed(vk.FORMAT_A2B10G10R10_UNORM_PACK32, 4),
  rgb10a2uint: packed(vk.FORMAT_A2B10G10R10_UINT_PACK32, 4, 'uint'),
  rg11b10ufloat: packed(vk.FORMAT_B10G11R11_UFLOAT_PACK32, 3),
  rgb9e5ufloat: packed(vk.FORMAT_E5B9G9R9_UFLOAT_PACK32, 3),
  stencil8: { ...plain(vk.FORMAT_S8_UINT, 1, Uint8Array, 'uint'), aspects: STENCIL },
  depth16unorm: { ...plain(vk.FORMAT_D16_UNORM, 1, Uint16Array), aspects: DEPTH },
  // "24 or more" is always 32, so that every adapter gives the same depths.
  depth24plus: { ...plain(vk.FORMAT_D32_SFLOAT, 1, Float32Array), aspects: DEPTH },
  'depth24plus-stencil8': { ...plain(vk.FORMAT_D32_SFLOAT_S8_UINT, 1, Float32Array), aspects: DEPTH | STENCIL },
  depth32float: { ...plain(vk.FORMAT_D32_SFLOAT, 1, Float32Array), aspects: DEPTH },
  'depth32float-stencil8': { ...plain(vk.FORMAT_D32_SFLOAT_S8_UINT, 1, Float32Array), aspects: DEPTH | STENCIL },
  'bc1-rgb-unorm': blocks(vk.FORMAT_BC1_RGB_UNORM_BLOCK, 3, 8),
  'bc1-rgb-unorm-srgb': blocks(vk.FORMAT_BC1_RGB_SRGB_BLOCK, 3, 8),
  'bc1-rgba-unorm': blocks(vk.FORMAT_BC1_RGBA_UNORM_BLOCK, 4, 8),
  'bc1-rgba-unorm-srgb': blocks(vk.FORMAT_BC1_RGBA_SRGB_BLOCK, 4, 8),
  'bc2-rgba-unorm': blocks(vk.FORMAT_BC2_UNORM_BLOCK, 4, 16),
  'bc2-rgba-unorm-srgb': blocks(vk.FORMAT_BC2_SRGB_BLOCK, 4, 16),
  'bc3-rgba-unorm': blocks(vk.FORMAT_BC3_UNORM_BLOCK, 4, 16),
  'bc3-rgba-unorm-srgb': blocks(vk.FORMAT_BC3_SRGB_BLOCK, 4, 16),
  'bc4-r-unorm': blocks(vk.FORMAT_BC4_UNORM_BLOCK, 1, 8),
  'bc4-r-snorm': blocks(vk.FORMAT_BC4_SNORM_BLOCK, 1, 8),
  'bc5-rg-unorm': blocks(vk.FORMAT_BC5_UNORM_BLOCK, 2, 16),
  'bc5-rg-snorm': blocks(vk.FORMAT_BC5_SNORM_BLOCK, 2, 16),
  'bc6h-rgb-ufloat': blocks(vk.FORMAT_BC6H_UFLOAT_BLOCK, 3, 16),
  'bc6h-rgb-float': blocks(vk.FORMAT_BC6H_SFLOAT_BLOCK, 3, 16),
  'bc7-rgba-unorm': blocks(vk.FORMAT_BC7_UNORM_BLOCK, 4, 16),
  'bc7-rgba-unorm-srgb': blocks(vk.FORMAT_BC7_SRGB_BLOCK, 4, 16),
  'etc2-rgb8unorm': blocks(vk.FORMAT_ETC2_R8G8B8_UNORM_BLOCK, 3, 8),
  'etc2-rgb8unorm-srgb': blocks(vk.FORMAT_ETC2_R8G8B8_SRGB_BLOCK, 3, 8),
  'etc2-rgb8a1unorm': blocks(vk.FORMAT_ETC2_R8G8B8A1_UNORM_BLOCK, 4, 8),
  'etc2-rgb8a1unorm-srgb': blocks(vk.FORMAT_ETC2_R8G8B8A1_SRGB_BLOCK, 4, 8),
  'etc2-rgba8unorm': blocks(vk.FORMAT_ETC2_R8G8B8A8_UNORM_BLOCK, 4, 16),
  'etc2-rgba8unorm-srgb': blocks(vk.FORMAT_ETC2_R8G8B8A8_SRGB_BLOCK, 4, 16),
  'eac-r11unorm': blocks(vk.FORMAT_EAC_R11_UNORM_BLOCK, 1, 8),
  'eac-r11snorm': blocks(vk.FORMAT_EAC_R11_SNORM_BLOCK, 1, 8),
  'eac-rg11unorm': blocks(vk.FORMAT_EAC_R11G11_UNORM_BLOCK, 2, 16),
  'eac-rg11snorm': blocks(vk.FORMAT_EAC_R11G11_SNORM_BLOCK, 2, 16),
  ...ASTC,
} satisfies Record<string, FormatInfo>;

/** An image format, by WebGPU's name. */
export type Format = keyof typeof FORMATS;

/** The array that `read` gives for a format. */
export type PixelArrayOf<F extends Format> = (typeof FORMATS)[F]['array']['prototype'];

/** What stands in for `depth24plus-stencil8` on an adapter that has no 32-bit depth with stencil. */
export const UNORM24_STENCIL8: FormatInfo = {
  ...FORMATS['depth24plus-stencil8'],
  vkFormat: vk.FORMAT_D24_UNORM_S8_UINT,
};

export function isColor(info: FormatInfo): boolean {
  return info.aspects === COLOR;
}

export function isCompressed(info: FormatInfo): boolean {
  return info.blockWidth > 1;
}

export function formatNamed(vkFormat: number): string {
  return Object.entries(FORMATS).find(([, info]) => info.vkFormat === vkFormat)?.[0] ?? `VkFormat ${vkFormat}`;
}
