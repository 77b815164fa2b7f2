// Checks a KTX2 file's header, and decides what its levels need: nothing, inflating or transcoding.
import { availableParallelism } from 'node:os';
import { KHR_DF_FLAG_ALPHA_PREMULTIPLIED, KHR_DF_TRANSFER_SRGB, KHR_SUPERCOMPRESSION_NONE } from 'ktx-parse';
import { Tinypool } from 'tinypool';
import type { Device } from '../../index.js';
import { canGenerateMipmaps } from '../mipmaps.js';
import type { Settings } from '../options.js';
import type { TextureFile, TextureShape } from '../texture-file.js';
import type { Job } from '../worker.js';
import { basisEncoding } from './basis.js';
import { type Container, isDeflated, parse } from './container.js';
import type { Block } from './encoding.js';
import { plainEncoding } from './formats.js';

type Extent = Omit<TextureShape, 'format' | 'mipLevels'>;

// WebAssembly never gives memory back, so its threads end soon after their last file.
const IDLE_MILLISECONDS = 2000;

let threads: Tinypool | undefined;

function decodeOffThread(job: Job): Promise<Uint8Array[]> {
  threads ??= new Tinypool({
    // This module is bundled into a folder beside dist/textures/.
    filename: new URL('../textures/worker.js', import.meta.url).href,
    execArgv: [],
    minThreads: 0,
    maxThreads: availableParallelism(),
    idleTimeout: IDLE_MILLISECONDS,
  });
  return threads.run(job) as Promise<Uint8Array[]>;
}

function extentOf({ pixelWidth: width, pixelHeight, pixelDepth, layerCount, faceCount, levels }: Container): Extent {
  const [height, depth, layers] = [pixelHeight, pixelDepth, layerCount].map((count) => Math.max(count, 1));
  const isCube = faceCount === 6 && width === pixelHeight && pixelDepth === 0;
  const allLevels = 32 - Math.clz32(Math.max(width, height, depth));
  if (width === 0 || (faceCount !== 1 && !isCube) || levels.length > allLevels) {
    const counts = `${faceCount} faces and ${levels.length} levels`;
    throw new Error(`its header is damaged: no texture of ${width}x${height}x${depth} has ${counts}`);
  }
  const dimension = isCube ? 'cube' : pixelDepth > 0 ? '3d' : pixelHeight > 0 ? '2d' : '1d';
  return { width, height, depth, layers: layers * faceCount, dimension };
}

function levelBytes({ width, height, depth, layers }: Extent, level: number, block: Block): number {
  const [across, down, slices] = [width, height, depth].map((size) => Math.max(size >>> level, 1));
  return (
    Math.ceil(across / block.blockWidth) * Math.ceil(down / block.blockHeight) * slices * layers * block.blockBytes
  );
}

function checkLevels(container: Container, extent: Extent, stored: Block): void {
  const deflated = isDeflated(container);
  if (!deflated && container.supercompressionScheme !== KHR_SUPERCOMPRESSION_NONE) {
    throw new Error(
      `its supercompression scheme, ${container.supercompressionScheme}, is unknown or not for its format`,
    );
  }
  for (const [level, { levelData, uncompressedByteLength }] of container.levels.entries()) {
    const [actual, needed] = [deflated ? uncompressedByteLength : levelData.length, levelBytes(extent, level, stored)];
    if (actual !== needed)
      throw new Error(`its level ${level} is damaged: it has ${actual} bytes, and needs ${needed}`);
  }
}

function swizzleIn({ keyValue: { KTXswizzle: swizzle } }: Container): string | undefined {
  if (swizzle === undefined || (typeof swizzle === 'string' && /^[rgba01]{4}$/.test(swizzle))) return swizzle;
  throw new Error("its KTXswizzle is not four of 'rgba01'");
}

export function openKtx2(gpu: Device, bytes: Uint8Array, settings: Settings): TextureFile {
  const container = parse(bytes);
  const extent = extentOf(container);
  const { levels, levelCount, dataFormatDescriptor } = container;
  const [{ transferFunction, flags }] = dataFormatDescriptor;
  const { srgb = transferFunction === KHR_DF_TRANSFER_SRGB, compressed } = settings;
  const wanted = { srgb, compressed, swizzle: swizzleIn(container) };
  const { format, stored, target, swizzle } =
    basisEncoding(gpu.adapter, container, wanted) ?? plainEncoding(gpu.adapter, container, wanted);
  if (stored) checkLevels(container, extent, stored);
  else if (isDeflated(container)) throw new Error('its supercompression scheme is not for its format');
  // A count of 0 asks the loader to generate the levels.
  const mipLevels = levelCount === 0 && canGenerateMipmaps(gpu, format) ? 'all' : levels.length;
  const needsThread = target !== undefined || isDeflated(container);
  return {
    shape: { ...extent, format, mipLevels },
    byteLength: levels.reduce((sum, _, level) => sum + levelBytes(extent, level, gpu.adapter.formats[format]!), 0),
    weighByAlpha: srgb && !(flags & KHR_DF_FLAG_ALPHA_PREMULTIPLIED),
    decode: async () => ({
      levels: needsThread ? await decodeOffThread({ bytes, target }) : levels.map(({ levelData }) => levelData),
      swizzle,
    }),
  };
}
