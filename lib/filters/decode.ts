// Decodes a filter's input file, at another size where the chain starts with a resize that the codec can help with.
import type { Metadata, Sharp } from 'sharp';
import { ValidationError } from '../base/errors.js';
import { countFrames, openImageFile } from '../image-files/decode.js';
import { bytesOfFile } from '../image-files/read-file.js';
import { type EncodedInput, type Opened, plainLayout } from './input.js';
import { type LeadingResize, leadingResize } from './leading-resize.js';
import { checkSize } from './limits.js';
import type { Step } from './steps/step.js';

export interface DecodeOptions {
  readonly maxPixels: number;
  readonly shrinkOnLoad?: boolean;
  /** The filter's steps, of which the decoder may do the first. */
  readonly steps?: readonly Step[];
  /** Leaves the values in the colours of the file's own ICC profile. */
  readonly ignoreIcc?: boolean;
}

// The formats whose decoders can skip work at a smaller size.
const SHRINKABLE = ['jpeg', 'webp'];
// The decoder stops short of the final size by this factor, so that the chosen kernel still decides the detail.
const SHRINK_MARGIN = 2;
// To shrink by less than this factor, sharp decodes every pixel all the same.
const LEAST_SHRINK = 3;
// An SVG's size is measured to this fraction of a pixel.
const SVG_SUBPIXELS = 32;

/** Draws an SVG at the size that it is enlarged to. A picture that shrinks is left to the filter, in linear light. */
function drawEnlarged(
  decoder: Sharp,
  { autoOrient: size }: Metadata,
  resize: LeadingResize,
  maxPixels: number,
): boolean {
  const { region, scaled, steps } = resize;
  const scale = Math.max(scaled.width / region.width, scaled.height / region.height);
  if (scale <= 1 || !steps[0].mixes) return false;
  const [across, down] = (['width', 'height'] as const).map((side) => Math.max(scaled[side] / region[side], 1));
  const [width, height] = [Math.round(region.width * across), Math.round(region.height * down)];
  const [left, top] = [Math.round(region.x * across), Math.round(region.y * down)];
  checkSize({ width, height }, maxPixels, 'resize', 'the enlarged drawing');
  const whole = [Math.round(size.width * across), Math.round(size.height * down)];
  decoder.resize(Math.max(whole[0], left + width), Math.max(whole[1], top + height), { fit: 'fill' });
  decoder.extract({ left, top, width, height });
  return true;
}

/** sharp rounds an SVG's size to whole pixels, and enlarging would magnify the error in its aspect ratio. */
async function withExactSize(bytes: Uint8Array, metadata: Metadata, steps: readonly Step[] = []): Promise<Metadata> {
  const isSmall = Math.max(metadata.width, metadata.height) < SVG_SUBPIXELS ** 2;
  if (metadata.format !== 'svg' || !isSmall || !steps.at(0)?.resolveSize) return metadata;
  const { default: sharp } = await import('sharp');
  const { width, height } = await sharp(bytes, { density: 72 * SVG_SUBPIXELS, limitInputPixels: false }).metadata();
  const autoOrient = { width: width / SVG_SUBPIXELS, height: height / SVG_SUBPIXELS };
  // Some units, such as millimetres, do not scale in proportion to the density.
  return Math.abs(autoOrient.width - metadata.width) <= 1 ? { ...metadata, autoOrient } : metadata;
}

/** Has the decoder shrink the picture, if that saves it work. */
function shrink(decoder: Sharp, { autoOrient: size }: Metadata, { region, scaled }: LeadingResize): boolean {
  const isCropped = region.width < size.width || region.height < size.height;
  const factor = Math.min(size.width / scaled.width, size.height / scaled.height);
  if (isCropped || factor < LEAST_SHRINK * SHRINK_MARGIN) return false;
  decoder.resize(scaled.width * SHRINK_MARGIN, scaled.height * SHRINK_MARGIN, { fit: 'fill' });
  return true;
}

/** Where the decoder can do some of a leading resize, this has it do so, and gives the steps that are left. */
function scaleOnLoad(decoder: Sharp, metadata: Metadata, options: DecodeOptions): readonly Step[] | undefined {
  const { maxPixels, shrinkOnLoad, steps = [] } = options;
  const resize = leadingResize(steps, metadata.autoOrient);
  if (!resize) return undefined;
  const isScaled =
    metadata.format === 'svg'
      ? drawEnlarged(decoder, metadata, resize, maxPixels)
      : shrinkOnLoad && SHRINKABLE.includes(metadata.format) && shrink(decoder, metadata, resize);
  return isScaled ? resize.steps : undefined;
}

export async function decode(input: EncodedInput, options: DecodeOptions, path: string): Promise<Opened> {
  const name = typeof input === 'string' ? input : `the ${input.length} bytes`;
  try {
    const bytes = typeof input === 'string' ? await bytesOfFile(input) : input;
    const file = await openImageFile(bytes, !options.ignoreIcc);
    const { metadata, bits } = file;
    checkSize(metadata.autoOrient, options.maxPixels, path, typeof input === 'string' ? input : 'the picture');
    const steps = scaleOnLoad(file.decoder, await withExactSize(bytes, metadata, options.steps), options);
    const { width, height, channels, data } = await file.decode();
    const source = { width, height, layout: plainLayout(channels, bits), data };
    return {
      source,
      layout: plainLayout(file.channels, bits),
      steps,
      density: metadata.density,
      frames: countFrames(bytes, metadata),
    };
  } catch (cause) {
    if (cause instanceof ValidationError) throw cause;
    throw new ValidationError(path, `cannot read ${name} as an image: ${(cause as Error).message}`, [], { cause });
  }
}
