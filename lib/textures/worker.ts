// The entry point of the threads that inflate and transcode KTX2 files; see ktx2/open.ts.
import { createRequire } from 'node:module';
import { inflateSync } from 'node:zlib';
import { KHR_SUPERCOMPRESSION_NONE, KHR_SUPERCOMPRESSION_ZLIB, write } from 'ktx-parse';
import { ZSTDDecoder } from 'zstddec';
import { type Container, isDeflated, parse } from './ktx2/container.js';

export interface Job {
  readonly bytes: Uint8Array;
  /** For Basis Universal, the transcoder's name of the format to give. */
  readonly target?: string;
}

/** The parts of Binomial's JavaScript binding that are used here. */
interface Basis {
  initializeBasis(): void;
  transcoder_texture_format: Record<string, { value: number }>;
  KTX2File: new (bytes: Uint8Array) => {
    isValid(): boolean;
    startTranscoding(): number;
    getImageTranscodedSizeInBytes(level: number, layer: number, face: number, format: number): number;
    transcodeImage(
      into: Uint8Array,
      level: number,
      layer: number,
      face: number,
      format: number,
      ...rest: number[]
    ): number;
    close(): void;
    delete(): void;
  };
}

/** The last arguments of `transcodeImage`, at their defaults: no flags, and the usual channels. */
const TRANSCODE_DEFAULTS = [0, -1, -1];

let transcoder: Basis | undefined;

async function loadTranscoder(): Promise<Basis> {
  const create = createRequire(import.meta.url)('./basis/transcoder.cjs') as (options: object) => Promise<Basis>;
  const basis = await create({ print: () => undefined, printErr: () => undefined });
  basis.initializeBasis();
  return basis;
}

async function inflate({ levels, supercompressionScheme }: Container): Promise<Uint8Array<ArrayBuffer>[]> {
  const zstd = supercompressionScheme === KHR_SUPERCOMPRESSION_ZLIB ? undefined : new ZSTDDecoder();
  await zstd?.init();
  return levels.map(({ levelData, uncompressedByteLength: length }, level) => {
    const data = zstd ? zstd.decode(levelData, length) : inflateSync(levelData, { maxOutputLength: length });
    if (data.length !== length) throw new Error(`its level ${level} is damaged, and cannot be inflated`);
    return data as Uint8Array<ArrayBuffer>;
  });
}

async function transcode(bytes: Uint8Array, container: Container, target: string): Promise<Uint8Array[]> {
  const basis = (transcoder ??= await loadTranscoder());
  const format = basis.transcoder_texture_format[target].value;
  const { levels, layerCount, faceCount } = container;
  const images = Math.max(layerCount, 1) * faceCount;
  try {
    const file = new basis.KTX2File(bytes);
    if (!file.isValid() || !file.startTranscoding()) throw new Error('the transcoder rejects its header');
    const transcoded = levels.map((_, level) => {
      const size = file.getImageTranscodedSizeInBytes(level, 0, 0, format);
      const data = new Uint8Array(size * images);
      for (let image = 0; image < images; image++) {
        const [into, layer] = [data.subarray(image * size, (image + 1) * size), Math.floor(image / faceCount)];
        if (file.transcodeImage(into, level, layer, image % faceCount, format, ...TRANSCODE_DEFAULTS)) continue;
        throw new Error(`the transcoder rejects its level ${level}`);
      }
      return data;
    });
    file.close();
    file.delete();
    return transcoded;
  } catch (cause) {
    // A trap may have left the transcoder's memory in any state, so the next file gets a new one.
    transcoder = undefined;
    throw new Error(`its Basis Universal data is damaged: ${(cause as Error).message}`, { cause });
  }
}

export default async function decode({ bytes, target }: Job): Promise<Uint8Array[]> {
  const container = parse(bytes);
  if (!isDeflated(container)) return transcode(bytes, container, target as string);
  const inflated = await inflate(container);
  if (target === undefined) return inflated;
  const levels = inflated.map((levelData) => ({ levelData, uncompressedByteLength: levelData.length }));
  const plain: Container = { ...container, levels, supercompressionScheme: KHR_SUPERCOMPRESSION_NONE };
  // The transcoder takes only whole files, and knows no zlib.
  return transcode(write(plain), plain, target);
}
