// Sends a file's texels to an image. The GPU widens RGB to RGBA, which in sharp would add 40% to a JPEG's decoding.
import { alignUp } from '../base/bytes.js';
import { memoize } from '../base/memoize.js';
import type { Buffer, CommandEncoder, ComputePipeline, Device, Image, Region } from '../index.js';
import { generateMipmaps, type Layers } from './mipmaps.js';
import shader from './swizzle.glsl';
import type { Swizzle } from './swizzle.js';
import type { Texels } from './texture-file.js';

const GROUP_SIZE = 256;
// Keeps a dispatch within every adapter's limits on workgroups and on the range of a storage buffer.
const TEXELS_PER_DISPATCH = 2 ** 21;

const swizzleKernel = memoize(async (gpu: Device) => (await gpu.createComputePipeline({ shader })).hide());

function recordSwizzle(
  cmd: CommandEncoder,
  kernel: ComputePipeline,
  [stored, rgba]: readonly Buffer[],
  { texelBytes, bytes }: Swizzle,
): void {
  const texelWords = bytes.length / 4;
  // The shader takes four words' worth of `bytes`, so those of a smaller texel repeat.
  const wordBytes = [0, 1, 2, 3].map((word) => bytes.slice((word % texelWords) * 4).slice(0, 4));
  const texels = rgba.size / bytes.length;
  for (let first = 0; first < texels; first += TEXELS_PER_DISPATCH) {
    const count = Math.min(TEXELS_PER_DISPATCH, texels - first);
    const words = count * texelWords;
    cmd.dispatch(kernel, {
      groups: Math.ceil(words / GROUP_SIZE),
      bind: {
        Stored: { buffer: stored, offset: first * texelBytes, size: alignUp(count * texelBytes, 4) },
        Rgba: { buffer: rgba, offset: first * bytes.length, size: words * 4 },
      },
      push: { bytes: wordBytes, texelBytes, texelWordsLog2: Math.log2(texelWords), words },
    });
  }
}

async function writeSwizzled(
  gpu: Device,
  kernel: ComputePipeline,
  image: Image,
  region: Region,
  data: Uint8Array,
  swizzle: Swizzle,
): Promise<unknown> {
  const buffers: Buffer[] = [];
  try {
    buffers.push(gpu.createBuffer({ size: alignUp(data.length, 4), data }));
    const size = (data.length / swizzle.texelBytes) * swizzle.bytes.length;
    buffers.push(gpu.createBuffer({ size, uninitialized: true }));
    return gpu.submit((cmd) => {
      recordSwizzle(cmd, kernel, buffers, swizzle);
      cmd.copyBufferToImage(buffers[1], image, region);
    });
  } finally {
    for (const buffer of buffers) buffer.dispose();
  }
}

/** Fills some layers of the image, and resolves when the GPU has done so, which bounds the memory that is staged. */
export async function upload(
  gpu: Device,
  image: Image,
  { layer, layers }: Layers,
  { levels, swizzle }: Texels,
  weighByAlpha: boolean,
): Promise<void> {
  const kernel = swizzle && (await swizzleKernel(gpu));
  const writes = levels.slice(0, image.mipLevels).map(async (data, mipLevel) => {
    const region = { layer, layers, mipLevel };
    return kernel ? writeSwizzled(gpu, kernel, image, region, data, swizzle) : image.write(data, region);
  });
  // The writes are queued by now, so the levels below can follow them in the same batch.
  await Promise.all([...writes, generateMipmaps(gpu, image, { layer, layers }, levels.length, weighByAlpha)]);
}
