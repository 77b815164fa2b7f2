// Reads image files through sharp, as a viewer shows them: upright, and in sRGB.
import { readFile, stat } from 'node:fs/promises';
import type { Metadata, Sharp } from 'sharp';
import { ValidationError } from '../base/errors.js';
import { applyColorTags, readColorTags } from './color-tags.js';
import { type EncodedInput, type Opened, plainLayout } from './input.js';
import type { Layout } from './layout.js';
import { type LeadingResize, leadingResize } from './leading-resize.js';
import { checkSize } from './limits.js';
import type { Step } from './steps/step.js';

export interface DecodeOptions {
  readonly maxPixels: number;
  readonly shrinkOnLoad?: boolean;
  /** The chain that follows. */
  readonly steps?: readonly Step[];
  /** Leaves the values in the colours of the file's own ICC profile. */
  readonly ignoreIcc?: boolean;
}

// The formats whose decoders can skip work at a smaller size.
const SHRINKABLE = ['jpeg', 'webp'];
// The decoder stops short of the final size by this factor, so that the chosen kernel still decides the detail.
const SHRINK_MARGIN = 2;
// For less than this, sharp decodes every pixel all the same.
const LEAST_SHRINK = 3;
const SVG_SUBPIXELS = 32;

// sharp would keep a path's pixels in its cache after the file had changed, and reads `[…]` in one as options.
export async function bytesOfFile(file: string): Promise<Uint8Array> {
  if (!(await stat(file)).isFile()) throw new Error('it is not a file');
  return readFile(file);
}

const DEPTHS = {
  8: { depth: 'uchar', grey: 'b-w', color: 'srgb' },
  16: { depth: 'ushort', grey: 'grey16', color: 'rgb16' },
  32: { depth: 'float', grey: 'b-w', color: 'scrgb' },
} as const;

function layoutOf({ space, depth, channels, hasAlpha, hasProfile }: Metadata): Layout {
  const colors = space === 'b-w' || space === 'grey16' ? 1 : 3;
  const known = depth === 'uchar' || depth === 'ushort' || (depth === 'float' && (space === 'scrgb' || channels === 1));
  if (!known || channels > (space === 'cmyk' ? 4 : colors) + Number(hasAlpha)) {
    throw new Error(`its pixels, ${channels} channels of ${depth}, are not supported`);
  }
  // sharp applies a profile to floats by way of 8 bits.
  const bits = depth === 'ushort' ? 16 : depth === 'float' && !(hasProfile && colors === 3) ? 32 : 8;
  return plainLayout(colors + Number(hasAlpha), bits);
}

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
  if (metadata.format !== 'svg' || !isSmall || !steps.at(0)?.settle) return metadata;
  const { default: sharp } = await import('sharp');
  const { width, height } = await sharp(bytes, { density: 72 * SVG_SUBPIXELS, limitInputPixels: false }).metadata();
  const autoOrient = { width: width / SVG_SUBPIXELS, height: height / SVG_SUBPIXELS };
  // Some units, such as millimetres, do not scale in proportion to the density.
  return Math.abs(autoOrient.width - metadata.width) <= 1 ? { ...metadata, autoOrient } : metadata;
}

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
  const scale =
    metadata.format === 'svg' ? drawEnlarged : shrinkOnLoad && SHRINKABLE.includes(metadata.format) && shrink;
  const resize = leadingResize(steps, metadata.autoOrient);
  return scale && resize && scale(decoder, metadata, resize, maxPixels) ? resize.steps : undefined;
}

export async function decode(input: EncodedInput, options: DecodeOptions, path: string): Promise<Opened> {
  const { default: sharp } = await import('sharp');
  const name = typeof input === 'string' ? input : `the ${input.length} bytes`;
  try {
    const bytes = typeof input === 'string' ? await bytesOfFile(input) : input;
    const { maxPixels, ignoreIcc = false } = options;
    // Cameras and editors save files with harmless faults, which decoders report as warnings.
    const decoder = sharp(bytes, { autoOrient: true, failOn: 'error', limitInputPixels: false, ignoreIcc });
    const metadata = await decoder.metadata();
    checkSize(metadata.autoOrient, maxPixels, path, typeof input === 'string' ? input : 'the picture');
    const tags = await readColorTags(bytes, metadata);
    const steps = scaleOnLoad(decoder, await withExactSize(bytes, metadata, options.steps), options);
    const layout = layoutOf(metadata);
    const { depth, grey, color } = DEPTHS[layout.bits];
    // sharp's raw 8-bit grey has no alpha, so that comes as RGBA.
    decoder.toColourspace(layout.order === 'y' || (layout.order === 'ya' && layout.bits === 16) ? grey : color);
    // It leaves 16-bit colour in Display P3, and 16-bit grey as it is, unless it is asked for a profile.
    if (layout.bits === 16 && metadata.hasProfile && !ignoreIcc) decoder.withIccProfile('srgb', { attach: false });
    const { data, info } = await decoder.raw({ depth }).toBuffer({ resolveWithObject: true });
    if (tags) {
      const values = layout.bits === 16 ? new Uint16Array(data.buffer, data.byteOffset, data.length / 2) : data;
      applyColorTags(values, info.channels, tags);
    }
    const source = { width: info.width, height: info.height, layout: plainLayout(info.channels, layout.bits), data };
    return { source, layout, steps, density: metadata.density, frames: metadata.pages };
  } catch (cause) {
    if (cause instanceof ValidationError) throw cause;
    throw new ValidationError(path, `cannot read ${name} as an image: ${(cause as Error).message}`, [], { cause });
  }
}
