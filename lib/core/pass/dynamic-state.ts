// The viewports, scissors and constants of a pass.
import { checkInteger, checkNumber, checkOptions } from '../../base/check.js';
import { Op, type Stream } from '../../binding/index.js';
import type { Limits } from '../adapter/adapter.js';
import { checkColor, type Color } from '../format/clear-value.js';
import { FORMATS } from '../format/formats.js';

/** A rectangle of the target, in pixels. */
export interface Rectangle {
  x?: number;
  y?: number;
  width: number;
  height: number;
}

/** Where clip space lands. A negative height, from the bottom edge, turns y upwards. */
export interface Viewport extends Rectangle {
  /** Default: 0. */
  minDepth?: number;
  /** Default: 1. */
  maxDepth?: number;
}

export interface ViewportAndScissor {
  readonly viewport: Readonly<Required<Viewport>>;
  readonly scissor: Readonly<Required<Rectangle>>;
}

export function recordViewports(stream: Stream, viewports: readonly ViewportAndScissor[]): void {
  viewports.forEach(({ viewport: { x, y, width, height, minDepth, maxDepth }, scissor }, index) => {
    let at = stream.op(Op.Viewport, 7);
    stream.words[at++] = index;
    for (const value of [x, y, width, height, minDepth, maxDepth]) stream.floats[at++] = value;
    at = stream.op(Op.Scissor, 5);
    for (const value of [index, scissor.x, scissor.y, scissor.width, scissor.height]) stream.words[at++] = value;
  });
}

const RECTANGLE_OPTIONS = ['x', 'y', 'width', 'height'];
const VIEWPORT_OPTIONS = [...RECTANGLE_OPTIONS, 'minDepth', 'maxDepth'];
const NO_BIAS = { depthBiasConstantFactor: 0, depthBiasSlopeFactor: 0, depthBiasClamp: 0 };
const MAX_INT32 = 0x7fff_ffff;

export class DynamicState {
  readonly #viewports: (Required<Viewport> | undefined)[] = [];
  readonly #scissors: (Required<Rectangle> | undefined)[] = [];
  readonly #whole: Required<Viewport>;
  #stencilReference = 0;
  #blendConstants = [0, 0, 0, 0];
  #depthBias = NO_BIAS;
  #constantsRecorded = false;

  constructor(
    private readonly limits: Limits,
    { width, height }: Rectangle,
  ) {
    this.#whole = { x: 0, y: 0, width, height, minDepth: 0, maxDepth: 1 };
  }

  setViewport(viewport: Viewport, index: number): void {
    const {
      x = 0,
      y = 0,
      width,
      height,
      minDepth = 0,
      maxDepth = 1,
    } = checkOptions(viewport, 'viewport', VIEWPORT_OPTIONS);
    const [maxWidth, maxHeight] = this.limits.maxViewportDimensions;
    const [low, high] = this.limits.viewportBoundsRange;
    this.#viewports[checkInteger(index, 'index', 0, this.limits.maxViewports - 1)] = {
      x: checkNumber(x, 'viewport.x', low, high),
      y: checkNumber(y, 'viewport.y', low, high),
      width: checkNumber(width, 'viewport.width', 2 ** -8, Math.min(maxWidth, high - x)),
      height: checkNumber(height, 'viewport.height', Math.max(-maxHeight, low - y), Math.min(maxHeight, high - y)),
      minDepth: checkNumber(minDepth, 'viewport.minDepth', 0, 1),
      maxDepth: checkNumber(maxDepth, 'viewport.maxDepth', 0, 1),
    };
  }

  setScissor(scissor: Rectangle, index: number): void {
    const { x = 0, y = 0, width, height } = checkOptions(scissor, 'scissor', RECTANGLE_OPTIONS);
    // Drawing outside the target is undefined in Vulkan, so the rectangle is cut to it.
    const left = Math.min(checkInteger(x, 'scissor.x', 0, MAX_INT32), this.#whole.width);
    const top = Math.min(checkInteger(y, 'scissor.y', 0, MAX_INT32), this.#whole.height);
    this.#scissors[checkInteger(index, 'index', 0, this.limits.maxViewports - 1)] = {
      x: left,
      y: top,
      width: Math.min(checkInteger(width, 'scissor.width'), this.#whole.width - left),
      height: Math.min(checkInteger(height, 'scissor.height'), this.#whole.height - top),
    };
  }

  setStencilReference(reference: number): void {
    this.#stencilReference = checkInteger(reference, 'reference');
    this.#constantsRecorded = false;
  }

  setBlendConstant(color: Color): void {
    this.#blendConstants = checkColor(color, FORMATS.rgba32float, 'color');
    this.#constantsRecorded = false;
  }

  setDepthBias(bias: number, slopeScale: number, clamp: number): void {
    this.#depthBias = {
      depthBiasConstantFactor: checkNumber(bias, 'bias'),
      depthBiasSlopeFactor: checkNumber(slopeScale, 'slopeScale'),
      depthBiasClamp: checkNumber(clamp, 'clamp'),
    };
  }

  recordDepthBias(stream: Stream): void {
    stream.call('vkCmdSetDepthBias', this.#depthBias);
  }

  viewports(count: number): ViewportAndScissor[] {
    const viewports = [];
    for (let i = 0; i < count; i++) {
      viewports.push({ viewport: this.#viewports[i] ?? this.#whole, scissor: this.#scissors[i] ?? this.#whole });
    }
    return viewports;
  }

  forgetConstants(): void {
    this.#constantsRecorded = false;
  }

  recordConstants(stream: Stream): void {
    if (this.#constantsRecorded) return;
    let at = stream.op(Op.Constants, 5);
    stream.words[at++] = this.#stencilReference;
    for (const value of this.#blendConstants) stream.floats[at++] = value;
    this.#constantsRecorded = true;
  }
}
