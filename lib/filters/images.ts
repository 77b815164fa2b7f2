// GPU images as inputs and as results.
import { expected } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import { type Device, type Format, Image, type ImageView } from '../index.js';
import type { Size } from './graph.js';
import { FORMAT_LAYOUTS, type Layout, storageFormat } from './layout.js';

/** For the results that shaders cannot write in their own format. */
const storageViews = new WeakMap<Image, ImageView>();

/** What a fetch gives. Formats that filters cannot write are stood for by the nearest that they can. */
export function imageLayout(image: Image, path: string): Layout {
  const { format, dimension, layers, samples } = image;
  if (dimension !== '2d' || layers > 1) throw expected(path, 'a 2D image of one layer', image);
  if (samples > 1) throw new ValidationError(path, 'the image is multisampled; resolve it, and filter the result');
  if (/int$|depth|stencil/.test(format))
    throw expected(`${path}.format`, 'a colour format that is not of integers', format);
  const standIn = format.endsWith('-srgb')
    ? 'rgba8unorm-srgb'
    : /-.*unorm$/.test(format)
      ? 'rgba8unorm'
      : format.endsWith('unorm')
        ? 'rgba16unorm'
        : 'rgba16float';
  return (FORMAT_LAYOUTS[format] ?? FORMAT_LAYOUTS[standIn]) as Layout;
}

export function copyImage(gpu: Device, source: Image, target: Image): Promise<unknown> {
  return gpu.submit((cmd) => cmd.copyImage(source, target));
}

/** What the image holds now, in one that can be sampled. */
export function copyOfImage(gpu: Device, image: Image): Image {
  const copy = gpu.createImage({ width: image.width, height: image.height, format: image.format, usage: ['sampled'] });
  // Only a lost device fails here, and that fails the work which reads the copy too.
  copyImage(gpu, image, copy).catch(() => undefined);
  return copy;
}

export function createResultImage(gpu: Device, { width, height }: Size, format: Format, label?: string): Image {
  const writable = storageFormat(format);
  if (writable === format) return gpu.createImage({ width, height, format, label });
  const image = gpu.createImage({ width, height, format, label, viewFormats: [writable] });
  storageViews.set(image, image.createView({ format: writable }).hide());
  return image;
}

/** What a kernel writes to fill the image, if there is a way. */
export function writableAs(image: Image): Image | ImageView | undefined {
  const direct = storageFormat(image.format) === image.format && image.usage.includes('storage');
  return direct ? image : storageViews.get(image);
}
