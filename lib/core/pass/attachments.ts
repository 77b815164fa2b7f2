// What a render pass draws into.
import { checkArray, checkBoolean, checkInteger, checkOptions, expected } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import * as vk from '../../binding/vk.js';
import { checkColor, checkDepth, checkStencil, type Color } from '../format/clear-value.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import type { UsesBuffers } from '../command/addresses.js';
import type { Recording } from '../command/recording.js';
import { FORMATS, isColor } from '../format/formats.js';
import { targetSignature } from '../pipeline/graphics-state.js';
import { checkViews } from '../pipeline/multiview.js';
import { checkImageOrView, checkImageUsage, type Image, ImageView } from '../resource/image.js';
import { checkNoSwizzle, rangesOverlap } from '../resource/view-range.js';
import { mipSize } from '../format/region.js';
import type { Labelled } from '../resource/resource.js';

interface Attachment {
  /** With a view of several layers, `gl_Layer` chooses among them. */
  image: Image | ImageView;
  /** Of an image. Default: 0. */
  mipLevel?: number;
  /** Of an image; a slice, if it is 3D. With `views`, the first of their layers. Default: 0. */
  layer?: number;
  /** Receives the mean of a multisampled image's samples; for integers and depth, sample 0. */
  resolve?: Image | ImageView;
  /** Only this pass needs what it draws there, so a tiler need not store it. Afterwards it reads as zero. */
  discard?: boolean;
}

/** A colour target of a pass. */
export interface ColorAttachment extends Attachment {
  /** Without it, the pass draws over what is there. */
  clear?: Color;
}

/** The depth and stencil target of a pass. */
export interface DepthAttachment extends Attachment {
  /** The depth to start from. Without it, the pass tests against what is there. */
  clear?: number;
  /** The stencil value to start from. Without it, the stencil keeps what is there. */
  clearStencil?: number;
  /** The pass only tests against it, and so its shaders may also sample it. Default: false. */
  readOnly?: boolean;
}

/** The options of `cmd.render`. */
export interface RenderOptions extends Labelled, UsesBuffers {
  /** By the output's location; `null` leaves a gap, as in the pipelines' `targets`. */
  color?: readonly (ColorAttachment | null)[];
  /** The depth and stencil target. */
  depth?: DepthAttachment;
  /** Draws everything once for each of so many views, with pipelines that have the same. View n goes to layer n. */
  views?: number;
  /** For a pass with no attachments. */
  size?: { width: number; height: number; samples?: number };
}

export const RENDER_OPTIONS = ['label', 'uses', 'color', 'depth', 'size', 'views'];
const COLOR_OPTIONS = ['image', 'mipLevel', 'layer', 'resolve', 'clear', 'discard'];
const DEPTH_OPTIONS = [...COLOR_OPTIONS, 'clearStencil', 'readOnly'];

/** What the attachments of one pass are checked with. */
interface TargetContext {
  readonly recording: Recording;
  readonly viewCount: number;
  /** The views that the pass writes, so far. */
  readonly written: ImageView[];
}

export interface Target {
  readonly view: ImageView;
  readonly resolve: ImageView | undefined;
  readonly clear: readonly number[] | undefined;
  readonly clearsAsFloat: boolean;
  readonly discard: boolean;
}

export interface RenderTargets {
  readonly width: number;
  readonly height: number;
  readonly layers: number;
  /** 0 without multiview. */
  readonly viewCount: number;
  readonly samples: number;
  readonly signature: string;
  /** The colour targets, then depth, then stencil. */
  readonly slots: readonly (Target | undefined)[];
  /** Every view that the pass writes. */
  readonly written: readonly ImageView[];
  /** A depth attachment that it only tests against. */
  readonly readOnly: ImageView | undefined;
  /** The path of an attachment that is an image of several layers, of which the pass takes only the first. */
  readonly layeredImage: string | undefined;
}

function targetView(
  { recording, viewCount }: TargetContext,
  value: unknown,
  path: string,
  { mipLevel, layer }: Partial<Attachment>,
): ImageView {
  const given = checkImageOrView(value, recording.lifetimes, path);
  const isView = given instanceof ImageView;
  const image = isView ? given.image : given;
  const { format } = given;
  checkImageUsage(recording.device, image, format, 'attachment', path);
  const is3d = image.dimension === '3d';
  const base = image.dimension === '1d' ? '1d' : '2d';
  const aspectMask = FORMATS[format].aspects;
  const viewOf = (level: number, first: number, available: number, usual: number): ImageView => {
    if (available < viewCount) {
      throw new ValidationError(
        path,
        `\`views: ${viewCount}\` needs a layer for each view, but ${given.description} offers ${available}`,
      );
    }
    const layers = viewCount || usual;
    const dimension = layers > 1 ? (`${base}-array` as const) : base;
    return image.ownView({ dimension, format, aspectMask, mipLevel: level, mipLevels: 1, layer: first, layers });
  };
  if (isView) {
    if ((mipLevel ?? layer) !== undefined) throw new ValidationError(path, 'a view has its own mipLevel and layer');
    if (is3d) throw new ValidationError(path, 'to render into a 3D image, give the image and a layer');
    recording.keep(given);
    const { range } = given;
    checkNoSwizzle(range, 'an attachment', path);
    return viewOf(range.mipLevel, range.layer, range.layers, range.layers);
  }
  const beside = (option: string): string => path.replace(/\w+$/, option);
  const level = mipLevel === undefined ? 0 : checkInteger(mipLevel, beside('mipLevel'), 0, image.mipLevels - 1);
  const layers = is3d ? mipSize(image.depth, level) : image.layers;
  const first = layer === undefined ? 0 : checkInteger(layer, beside('layer'), 0, layers - 1);
  return viewOf(level, first, layers - first, 1);
}

function extentOf({ image, range }: ImageView): { width: number; height: number; layers: number } {
  return {
    width: mipSize(image.width, range.mipLevel),
    height: mipSize(image.height, range.mipLevel),
    layers: range.layers,
  };
}

function checkSameExtent(view: ImageView, first: ImageView, path: string): void {
  if (view === first) return;
  const [size, wanted] = [view, first].map((each) => Object.values(extentOf(each)).join('x').replace(/x1$/, ''));
  if (size !== wanted) throw new ValidationError(path, `it is ${size}, but the pass is ${wanted}`);
}

function checkAttachment(
  context: TargetContext,
  attachment: Attachment,
  color: boolean,
  path: string,
): Omit<Target, 'clear'> {
  const { written } = context;
  checkOptions(attachment, path, color ? COLOR_OPTIONS : DEPTH_OPTIONS);
  const add = (value: unknown, at: string, place: Partial<Attachment>): ImageView => {
    const view = targetView(context, value, at, place);
    if (written.some((other) => other.image === view.image && rangesOverlap(other.range, view.range)))
      throw new ValidationError(at, 'the pass already renders into it');
    written.push(view);
    checkSameExtent(view, written[0], at);
    return view;
  };
  const view = add(attachment.image, `${path}.image`, attachment);
  const { format, image } = view;
  if (isColor(FORMATS[format]) !== color) {
    throw new ValidationError(
      `${path}.image`,
      `${image.description} is ${format}, not a ${color ? 'colour' : 'depth'} format`,
    );
  }
  if (image.samples !== written[0].image.samples) {
    throw expected(`${path}.image`, `${written[0].image.samples} samples, as the first attachment has`, image.samples);
  }
  const resolve = attachment.resolve === undefined ? undefined : add(attachment.resolve, `${path}.resolve`, {});
  if (resolve && (image.samples === 1 || resolve.image.samples > 1 || resolve.format !== format)) {
    throw new ValidationError(
      `${path}.resolve`,
      'a multisampled image resolves into a single-sampled one of its format',
    );
  }
  const discard = attachment.discard !== undefined && checkBoolean(attachment.discard, `${path}.discard`);
  return { view, resolve, discard, clearsAsFloat: FORMATS[format].kind === 'float' };
}

function depthSlots(context: TargetContext, depth: DepthAttachment | undefined): (Target | undefined)[] {
  if (depth === undefined) return [undefined, undefined];
  const target = checkAttachment(context, depth, false, 'depth');
  const info = FORMATS[target.view.format];
  const clear = depth.clear === undefined ? undefined : [checkDepth(depth.clear, info, 'depth.clear')];
  const { clearStencil } = depth;
  const stencil = clearStencil === undefined ? undefined : [0, checkStencil(clearStencil, info, 'depth.clearStencil')];
  return [
    info.aspects & vk.IMAGE_ASPECT_DEPTH_BIT ? { ...target, clear } : undefined,
    info.aspects & vk.IMAGE_ASPECT_STENCIL_BIT ? { ...target, clear: stencil, clearsAsFloat: false } : undefined,
  ];
}

function isReadOnly(depth: DepthAttachment | undefined): boolean {
  if (depth?.readOnly === undefined || !checkBoolean(depth.readOnly, 'depth.readOnly')) return false;
  if ((depth.clear ?? depth.clearStencil ?? depth.resolve) === undefined && !depth.discard) return true;
  throw new ValidationError('depth.readOnly', 'such an attachment cannot be cleared, resolved or discarded');
}

function bareExtent({ limits }: VulkanDevice, size: RenderOptions['size']): ReturnType<typeof extentOf> {
  if (size === undefined) throw new ValidationError('color', 'a pass needs a colour or depth attachment, or a size');
  checkOptions(size, 'size', ['width', 'height', 'samples']);
  checkInteger(size.samples ?? 1, 'size.samples', 1, 64);
  return {
    width: checkInteger(size.width, 'size.width', 1, limits.maxFramebufferWidth),
    height: checkInteger(size.height, 'size.height', 1, limits.maxFramebufferHeight),
    layers: 1,
  };
}

function findLayeredImage({ color = [], depth }: RenderOptions): string | undefined {
  const isLayered = ({ image, layer }: Attachment): boolean =>
    layer === undefined && !(image instanceof ImageView) && image.layers * image.depth > 1;
  const index = color.findIndex((attachment) => attachment && isLayered(attachment));
  if (index >= 0) return `color[${index}].image`;
  return depth && isLayered(depth) ? 'depth.image' : undefined;
}

export function checkTargets(recording: Recording, options: RenderOptions): RenderTargets {
  const { limits } = recording.device;
  const written: ImageView[] = [];
  const viewCount = checkViews(recording.device, options.views);
  const context = { recording, viewCount, written };
  const colors = checkArray(options.color ?? [], 'color', 0, limits.maxColorAttachments).map(
    (attachment, i): Target | undefined => {
      if (attachment === null) return undefined;
      const { view, resolve, discard, clearsAsFloat } = checkAttachment(context, attachment, true, `color[${i}]`);
      const given = attachment.clear;
      const clear = given === undefined ? undefined : checkColor(given, FORMATS[view.format], `color[${i}].clear`);
      return { view, resolve, discard, clearsAsFloat, clear };
    },
  );
  const [depth, stencil] = depthSlots(context, options.depth);
  if (written.length > 0 && options.size !== undefined)
    throw new ValidationError('size', 'the attachments give the size');
  const { width, height, layers } =
    written.length > 0 ? extentOf(written[0]) : bareExtent(recording.device, options.size);
  if (
    width > limits.maxFramebufferWidth ||
    height > limits.maxFramebufferHeight ||
    layers > limits.maxFramebufferLayers
  ) {
    throw new ValidationError('color', `${width}x${height}x${layers} is more than the adapter can render to`);
  }
  const samples = written.at(0)?.image.samples ?? options.size?.samples ?? 1;
  const signature = targetSignature(
    colors.map((target) => target?.view.format),
    (depth ?? stencil)?.view.format,
    samples,
    viewCount,
  );
  const readOnly = isReadOnly(options.depth) ? written.pop() : undefined;
  return {
    width,
    height,
    layers,
    samples,
    signature,
    slots: [...colors, depth, stencil],
    written,
    viewCount,
    readOnly,
    layeredImage: findLayeredImage(options),
  };
}
