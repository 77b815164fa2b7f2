// GPU images as inputs and as results.
import { expected } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import { type Device, type Format, Image, type ImageView } from '../index.js';
import type { Size } from './graph.js';
import { FORMAT_LAYOUTS, type Layout, storageFormat } from './layout.js';

const ownViews = new WeakMap<Image, Partial<Record<Format, ImageView>>>();

/** The image in that format, if it can be seen so. */
function viewAs(image: Image, format: Format): Image | ImageView | undefined {
  if (format === image.format) return image;
  if (!image.viewFormats.includes(format)) return undefined;
  let views = ownViews.get(image);
  if (!views) ownViews.set(image, (views = {}));
  return (views[format] ??= image.createView({ format, mipLevel: 0 }).hide());
}

/** Samplers decode sRGB only to about half a percent, so kernels read the bytes and decode them themselves. */
function undecoded(format: Format): Format {
  return FORMAT_LAYOUTS[format] ? (format.replace('-srgb', '') as Format) : format;
}

/** The image or view that a kernel binds to read the image; undefined if its usage or view formats allow none. */
export function readableAs(image: Image): Image | ImageView | undefined {
  return image.usage.includes('sampled') ? viewAs(image, undecoded(image.format)) : undefined;
}

/** Likewise, to write the image. */
export function writableAs(image: Image): Image | ImageView | undefined {
  return image.usage.includes('storage') ? viewAs(image, storageFormat(image.format)) : undefined;
}

/** For a format that filters cannot write, the nearest that they can. */
function nearestWritable(format: Format): Format {
  if (format.endsWith('-srgb')) return 'rgba8unorm-srgb';
  if (!format.endsWith('unorm')) return 'rgba16float';
  return /^(rgb10|eac)/.test(format) ? 'rgba16unorm' : 'rgba8unorm';
}

export function checkNotDisposed({ disposed }: Image, path: string): void {
  if (disposed) throw new ValidationError(path, 'the image has been disposed');
}

/** The layout of the values that a kernel reads from the image, and the layout that a result keeps. */
export function imageLayouts(image: Image, path: string): { read: Layout; kept: Layout } {
  const { format, dimension, layers, samples } = image;
  checkNotDisposed(image, path);
  if (dimension !== '2d' || layers > 1) throw expected(path, 'a 2D image of one layer', image);
  if (samples > 1) throw new ValidationError(path, 'the image is multisampled; resolve it, and filter the result');
  if (/int$|depth|stencil/.test(format)) {
    throw expected(`${path}.format`, 'a colour format that is not of integers', format);
  }
  const kept = (FORMAT_LAYOUTS[format] ?? FORMAT_LAYOUTS[nearestWritable(format)]) as Layout;
  // A compressed sRGB image is read in its own format, so the sampler has decoded it.
  const decoded = format.endsWith('-srgb') && undecoded(format) === format;
  return { read: decoded ? { ...kept, transfer: 'linear' } : kept, kept };
}

export function copyImage(gpu: Device, source: Image, target: Image): Promise<unknown> {
  return gpu.submit((cmd) => cmd.copyImage(source, target));
}

/** A copy of what the image holds now, which can be sampled. */
export function copyOfImage(gpu: Device, image: Image): Image {
  const { width, height, format } = image;
  const copy = gpu.createImage({ width, height, format, usage: ['sampled'], uninitialized: true });
  try {
    // A list throws at once if the image cannot be read, as when it is another device's. A submit would only reject.
    const list = gpu.createCommandList((cmd) => cmd.copyImage(image, copy));
    // Only a lost device fails now, and that fails the work which reads the copy too.
    gpu.submit(list).catch(() => undefined);
    list.dispose();
    return copy;
  } catch (error) {
    copy.dispose();
    throw error;
  }
}

export function createResultImage(gpu: Device, { width, height }: Size, format: Format, label?: string): Image {
  const viewFormats = [...new Set([storageFormat(format), undecoded(format)])].filter((other) => other !== format);
  return gpu.createImage({ width, height, format, label, viewFormats, uninitialized: true });
}
