// A chain becomes a graph of passes, each of which can compute any rectangle of its picture on request.
import type { Bindings, Device } from '../index.js';
import type { DeviceCache } from './device-cache.js';
import type { ColorSpace } from './layout.js';
import type { Access, Kernel } from './shaders.js';

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Rect extends Size {
  readonly x: number;
  readonly y: number;
}

/** An input of the graph. Its pixels are given only when the plan runs, so that one plan serves many pictures. */
export interface Source extends Size, Access {
  /** Its place among the inputs that `run` is given. */
  readonly index: number;
}

/** A window on a source or on a pass's result, which is how cropping costs nothing. Reads clamp to its edges. */
export interface Picture extends Rect {
  readonly node: Source | Pass;
}

export interface Pass {
  /** The kernel reads the first as `source()` and the second as `other()`. */
  readonly inputs: readonly Picture[];
  readonly kernel: Kernel;
  /** The kernel's own push constants: up to four integers, and four floats. */
  readonly integers?: readonly number[];
  readonly floats?: readonly number[];
  /** Roughly how many source pixels it reads for each pixel that it makes. Default: 1. */
  readonly taps?: number;
  /** Whether it uses weight sampling. Its input is then an image of half floats, cut to the pixels that it needs. */
  readonly samplesWeights?: boolean;
  /** The pixels of an input that `region` depends on. They may reach past its edges. */
  needs(region: Rect, input: number): Rect;
  /** The workgroups that compute `region`. */
  groups(region: Rect): number[];
  /** The kernel's own bindings, such as its weights. */
  bind?(cache: DeviceCache): Bindings;
}

/** What a step may depend on. */
export interface Context {
  readonly gpu: Device;
  /** The space of the pixels that kernels see. */
  readonly working: ColorSpace;
  /** The bits in each channel of the result. */
  readonly bits: number;
  readonly maxPixels: number;
  /** Whether pixels may hold infinities or NaNs, as floats and a caller's own steps can. */
  readonly mayBeInfinite: boolean;
}

/** All of a node's pixels. */
export function whole({ width, height }: Size, node: Source | Pass): Picture {
  return { x: 0, y: 0, width, height, node };
}

export function isSource(node: Source | Pass): node is Source {
  return 'layout' in node;
}

export function windowOn(picture: Picture, { x, y, width, height }: Rect): Picture {
  return { x: picture.x + x, y: picture.y + y, width, height, node: picture.node };
}

/** What is left of `rect` once each of its pixels is clamped to a picture. */
export function clampRect(rect: Rect, { width, height }: Size): Rect {
  const clamp = (value: number, size: number): number => Math.max(0, Math.min(value, size - 1));
  const x = clamp(rect.x, width);
  const y = clamp(rect.y, height);
  return {
    x,
    y,
    width: clamp(rect.x + rect.width - 1, width) - x + 1,
    height: clamp(rect.y + rect.height - 1, height) - y + 1,
  };
}

/** The pixels under a kernel of that size, centred on each pixel of `region` in turn. */
export function underKernel(region: Rect, { width, height }: Size): Rect {
  return {
    x: region.x - (width >> 1),
    y: region.y - (height >> 1),
    width: region.width + width - 1,
    height: region.height + height - 1,
  };
}
