// The steps that change a picture's size.
import { checkBoolean, checkInteger, checkOneOf, checkOptions } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import { RESIZE_CURVES, resizeAxis } from '../axis.js';
import { type Context, type Picture, type Rect, type Size, windowOn } from '../graph.js';
import { checkSize, FILTER_LIMITS } from '../limits.js';
import { nearest, place } from '../passes/per-pixel.js';
import { separable } from '../passes/separable.js';
import { checkBackground, inWorkingSpace, withChannelsFor } from './background.js';
import type { Step } from './step.js';

/** How `resize` weighs the source's pixels. */
export type ResizeKernel = 'nearest' | keyof typeof RESIZE_CURVES;

/** Every `kernel` of `resize`. */
export const RESIZE_KERNELS = Object.freeze(['nearest', ...Object.keys(RESIZE_CURVES)] as ResizeKernel[]);

/** Every `fit` of `resize`. */
export const FITS = Object.freeze(['fill', 'cover', 'contain', 'inside', 'outside'] as const);

/** How a picture meets a width and a height that have another aspect ratio. */
export type Fit = (typeof FITS)[number];

/** The options of `resize`. With one side, the other keeps the aspect ratio. */
export interface ResizeOptions {
  /** With only one side given, the other keeps the aspect ratio. */
  width?: number;
  /** With both sides given, `fit` applies. */
  height?: number;
  /** Default: `'lanczos3'`. */
  kernel?: ResizeKernel;
  /**
   * `'fill'`, the default, stretches. The others keep the aspect ratio: `'cover'` crops to the size and `'contain'`
   * pads to it; `'inside'` stays within it, and `'outside'` reaches it on both sides.
   */
  fit?: Fit;
  /** Never scales up. Default: false. */
  withoutEnlargement?: boolean;
  /** What `'contain'` pads with, and what shows through in a JPEG: sRGB and, optionally, alpha, each from 0 to 255. Default: black. */
  background?: readonly number[];
}

/** The options of `crop`, in pixels. What is left out reaches to the picture's edge. */
export interface CropOptions {
  /** Default: 0. */
  x?: number;
  /** Default: 0. */
  y?: number;
  /** Default: to the right edge. */
  width?: number;
  /** Default: to the bottom edge. */
  height?: number;
}

type Resize = Pick<ResizeOptions, 'width' | 'height'> & Required<Omit<ResizeOptions, 'width' | 'height'>>;

function checkResize(options: ResizeOptions): Resize {
  checkOptions(options, '', ['width', 'height', 'kernel', 'fit', 'withoutEnlargement', 'background']);
  const { kernel = 'lanczos3', fit = 'fill', withoutEnlargement = false, background = [0, 0, 0] } = options;
  const [width, height] = (['width', 'height'] as const).map((side) =>
    options[side] === undefined ? undefined : checkInteger(options[side], side, 1, FILTER_LIMITS.side),
  );
  if (!width && !height) throw new ValidationError('width', 'give a width, a height or both');
  checkOneOf(fit, 'fit', FITS);
  return {
    width,
    height,
    kernel: checkOneOf(kernel, 'kernel', RESIZE_KERNELS),
    fit: width && height ? fit : 'inside',
    withoutEnlargement: checkBoolean(withoutEnlargement, 'withoutEnlargement'),
    background: checkBackground(background),
  };
}

function scaledSize(from: Size, { width = Infinity, height = Infinity, fit, withoutEnlargement }: Resize): Size {
  const scales = [width / from.width, height / from.height];
  if (fit !== 'fill') scales.fill(fit === 'cover' || fit === 'outside' ? Math.max(...scales) : Math.min(...scales));
  const [x, y] = scales.map((scale) => (withoutEnlargement ? Math.min(scale, 1) : scale));
  return { width: Math.max(1, Math.round(from.width * x)), height: Math.max(1, Math.round(from.height * y)) };
}

function scale(input: Picture, size: Size, kernel: ResizeKernel, context: Context): Picture {
  if (size.width === input.width && size.height === input.height) return input;
  if (kernel === 'nearest') return nearest(input, size);
  const across = resizeAxis(input.width, size.width, kernel);
  return separable(input, { across, down: resizeAxis(input.height, size.height, kernel) }, context);
}

/** Does what `'cover'` and `'contain'` ask for, about the centre. */
function cropOrPad(picture: Picture, resize: Resize, context: Context): Picture {
  const { width = 0, height = 0, fit, background } = resize;
  const margins = [width - picture.width, height - picture.height];
  if (fit === 'cover') {
    const [x, y] = margins.map((margin) => Math.max(0, -margin) >> 1);
    return windowOn(picture, { x, y, width: Math.min(width, picture.width), height: Math.min(height, picture.height) });
  }
  if (fit !== 'contain' || margins.every((margin) => margin === 0)) return picture;
  const [x, y] = margins.map((margin) => margin >> 1);
  return place(picture, { x, y, width, height }, inWorkingSpace(background, context.working));
}

/** Given `resolved`, it scales to that size, whatever the size of its input. */
function resizeStep(resize: Resize, resolved?: Size): Step {
  return {
    key: `resize ${JSON.stringify([resize, resolved])}`,
    mixes: resize.kernel !== 'nearest',
    apply(input, context) {
      const scaled = resolved ?? scaledSize(input, resize);
      // Only the part that is kept is ever computed, so only the sides of the rest are limited.
      checkSize(scaled, Infinity, 'resize', 'the scaled picture');
      const result = cropOrPad(scale(input, scaled, resize.kernel, context), resize, context);
      checkSize(result, context.maxPixels, 'resize', 'the result');
      return result;
    },
    widen: (layout) => (resize.fit === 'contain' ? withChannelsFor(layout, resize.background) : layout),
    resolveSize(size) {
      const scaled = scaledSize(size, resize);
      return { scaled, step: resizeStep(resize, scaled) };
    },
  };
}

export function resize(options: ResizeOptions): Step {
  const checked = checkResize(options);
  return { ...resizeStep(checked), background: options.background && checked.background };
}

export function crop(options: CropOptions): Step {
  const { x = 0, y = 0, width, height } = checkOptions(options, '', ['x', 'y', 'width', 'height']);
  for (const [name, value] of Object.entries({ x, y })) checkInteger(value, name);
  for (const [name, value] of Object.entries({ width, height })) if (value !== undefined) checkInteger(value, name, 1);
  const cropOf = (size: Size): Rect => {
    const rect = { x, y, width: width ?? Math.max(size.width - x, 1), height: height ?? Math.max(size.height - y, 1) };
    if (x + rect.width <= size.width && y + rect.height <= size.height) return rect;
    const problem = `${rect.width}x${rect.height} pixels at (${x}, ${y}) reach outside the picture, which is ${size.width}x${size.height}`;
    throw new ValidationError('crop', problem);
  };
  return {
    key: `crop ${x} ${y} ${width} ${height}`,
    mixes: false,
    cropOf,
    apply: (input) => windowOn(input, cropOf(input)),
  };
}
