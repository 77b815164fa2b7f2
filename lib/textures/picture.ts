// PNG, JPEG, WebP and whatever else sharp reads. All become RGBA, so that a shader need not know how one was saved.
import { openImageFile } from '../image-files/decode.js';
import type { Settings } from './options.js';
import { FLOAT32, swizzleOf, UNORM16, UNORM8 } from './swizzle.js';
import type { TextureFile } from './texture-file.js';

const TYPES = { 8: UNORM8, 16: UNORM16, 32: FLOAT32 };
const DATA_FORMATS = { 8: 'rgba8unorm', 16: 'rgba16unorm', 32: 'rgba32float' } as const;
/** For one to four channels: their order in memory, and the swizzle that makes RGBA of them. */
const CHANNELS = [
  ['r', 'rrr1'],
  ['ra', 'rrra'],
  ['rgb', 'rgb1'],
  ['rgba', 'rgba'],
];

export async function openPicture(bytes: Uint8Array, { srgb = true, convertColor }: Settings): Promise<TextureFile> {
  const file = await openImageFile(bytes, srgb && convertColor);
  const { width, height } = file.metadata.autoOrient;
  // Floats are linear light already, and Vulkan has no sRGB format of 16 bits.
  const isSrgb = srgb && file.bits !== 32;
  const format = isSrgb ? 'rgba8unorm-srgb' : DATA_FORMATS[file.bits];
  const channelBytes = isSrgb ? 1 : file.bits / 8;
  return {
    shape: { width, height, depth: 1, layers: 1, dimension: '2d', format, mipLevels: 'all' },
    byteLength: width * height * 4 * channelBytes,
    weighByAlpha: srgb && file.metadata.hasAlpha,
    async decode() {
      const { channels, data } = await file.decode();
      const [stored, wanted] = CHANNELS[channels - 1];
      return { levels: [data], swizzle: swizzleOf(stored, wanted, TYPES[file.bits], channelBytes) };
    },
  };
}
