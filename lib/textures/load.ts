import pLimit from 'p-limit';
import { type Bytes, bytesOf, isBytes } from '../base/bytes.js';
import { checkArray, checkPath, expected } from '../base/check.js';
import { ScoriaError, UnsupportedError, ValidationError, withCallerStack } from '../base/errors.js';
import { FILES_AT_ONCE } from '../image-files/decode.js';
import { bytesOfFile } from '../image-files/read-file.js';
import { Device, type Image } from '../index.js';
import { checkSettings, type Settings, type TextureOptions } from './options.js';
import { openPicture } from './picture.js';
import type { TextureFile, TextureShape } from './texture-file.js';
import { upload } from './upload.js';

/** A file's path, its `file:` URL or its bytes. */
export type TextureSource = string | URL | Bytes;

interface Input {
  /** The argument that held it, such as `source[2]`. */
  readonly path: string;
  /** What errors call the file. */
  readonly name: string;
  readonly file: string | Uint8Array;
}

const KTX_SIGNATURE = Buffer.from('\xabKTX ', 'latin1');

// Memory stays flat however many files are started at once. Each step of reading one waits behind the decoders on libuv's
// threads, so more are read ahead than are decoded.
const limitFiles = pLimit(4 * FILES_AT_ONCE);
const limitDecoded = pLimit(FILES_AT_ONCE + 4);

function checkInput(source: unknown, path: string, label: string | undefined): Input {
  // Bytes are copied, since they are decoded later.
  const file = isBytes(source) ? new Uint8Array(bytesOf(source, path)) : checkPath(source, path);
  return { path, file, name: typeof file === 'string' ? file : (label ?? `the ${file.length} bytes`) };
}

/** The error to throw for `cause`, with the file's name in it. */
function errorFor({ path, name }: Input, cause: unknown): unknown {
  if (cause instanceof UnsupportedError) {
    return new UnsupportedError(`Cannot load ${name}. ${cause.missing}`, cause.remedy, { cause });
  }
  if (cause instanceof ScoriaError && !(cause instanceof ValidationError)) return cause;
  return new ValidationError(path, `cannot load ${name}: ${(cause as Error).message}`, [], { cause });
}

async function open(gpu: Device, { file }: Input, settings: Settings): Promise<TextureFile> {
  const bytes = typeof file === 'string' ? await bytesOfFile(file) : file;
  const opened = KTX_SIGNATURE.equals(bytes.subarray(0, KTX_SIGNATURE.length))
    ? (await import('./ktx2/open.js')).openKtx2(gpu, bytes, settings)
    : await openPicture(bytes, settings);
  if (opened.byteLength <= settings.maxBytes) return opened;
  throw new Error(
    `its texels take ${opened.byteLength} bytes, past the limit of ${settings.maxBytes}; the option maxBytes raises it`,
  );
}

function describe({ width, height, depth, layers, dimension, format, mipLevels }: TextureShape): string {
  const size = [width, height, ...(depth > 1 ? [depth] : [])].join('x');
  return `a ${size} ${dimension} ${format} with layers: ${layers} and mipLevels: ${mipLevels}`;
}

async function load(gpu: Device, inputs: readonly Input[], settings: Settings): Promise<Image> {
  let first: { image: Image; description: string; name: string } | undefined;
  let failed = false;

  /** Whichever file is opened first decides the shape. Making the image checks that against the adapter's limits. */
  function imageFor(shape: TextureShape, name: string): Image {
    if (!first) {
      const { dimension = shape.dimension, mipLevels = shape.mipLevels } = settings;
      const label = settings.label ?? (typeof inputs[0].file === 'string' ? inputs[0].file : undefined);
      const layers = shape.layers * inputs.length;
      const image = gpu.createImage({ ...shape, layers, dimension, mipLevels, label, uninitialized: true });
      first = { image, description: describe(shape), name };
    }
    if (first.description === describe(shape)) return first.image;
    throw new Error(`it is ${describe(shape)}, but ${first.name} is ${first.description}`);
  }

  async function loadLayers(input: Input, index: number): Promise<void> {
    if (failed) return;
    try {
      const file = await open(gpu, input, settings);
      const image = imageFor(file.shape, input.name);
      const { layers } = file.shape;
      await limitDecoded(async () =>
        upload(gpu, image, { layer: index * layers, layers }, await file.decode(), file.weighByAlpha),
      );
    } catch (cause) {
      failed = true;
      throw errorFor(input, cause);
    }
  }

  const jobs = inputs.map((input, index) => limitFiles(loadLayers, input, index));
  // The image must outlive the other files' uploads, even after one has failed.
  await Promise.allSettled(jobs);
  if (failed) first?.image.dispose();
  await Promise.all(jobs);
  return first!.image;
}

/**
 * Loads a PNG, JPEG, WebP, AVIF, TIFF, GIF, SVG or KTX2 file into an image with mip levels, which is yours to dispose.
 * An array of files gives an array of layers. Start as many at once as you like: only a few are decoded at a time.
 * @example
 * const albedo = await loadTexture(gpu, 'albedo.ktx2');
 * const normals = await loadTexture(gpu, 'normals.png', { srgb: false });
 * const sky = await loadTexture(gpu, [right, left, top, bottom, front, back], { dimension: 'cube' });
 */
export function loadTexture(
  gpu: Device,
  source: TextureSource | readonly TextureSource[],
  options: TextureOptions = {},
): Promise<Image> {
  return withCallerStack(async () => {
    if (!(gpu instanceof Device)) throw expected('gpu', 'a device from `await openDevice()`', gpu);
    const settings = checkSettings(options);
    const inputs = Array.isArray(source)
      ? checkArray(source, 'source', 1, gpu.adapter.limits.maxImageArrayLayers).map((each, i) =>
          checkInput(each, `source[${i}]`, settings.label),
        )
      : [checkInput(source, 'source', settings.label)];
    return load(gpu, inputs, settings);
  });
}
