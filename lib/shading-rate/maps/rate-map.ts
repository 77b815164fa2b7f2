// What foveatedRates, createAdaptiveRates and createRateOverlay share.
import { checkInteger } from '../../base/check.js';
import type {
  ComputePipeline,
  ComputePipelineOptions,
  Format,
  GraphicsPipeline,
  GraphicsPipelineOptions,
  Image,
  ImageOptions,
} from '../../core/index.js';
import type { ShadingRateInfo } from '../index.js';
import { TEXEL_SIZE } from '../rates.js';

/** Twice the largest side that any adapter renders to. */
const MAX_SIDE = 65536;

/** As many as any adapter's images can have. */
export const MAX_LAYERS = 2048;

/** A device from `openDevice`. */
export interface RateMapDevice {
  readonly shadingRate: Pick<ShadingRateInfo, 'fitPalette'>;
  createImage(options: ImageOptions): Image;
  createComputePipeline(options: ComputePipelineOptions): Promise<ComputePipeline>;
  createGraphicsPipeline(options: GraphicsPipelineOptions): Promise<GraphicsPipeline>;
}

/** The size of what is rendered, in pixels. */
export interface FrameSize {
  width: number;
  height: number;
}

/** The size of the rate image that covers a frame. */
export function texelsFor({ width, height }: FrameSize): FrameSize {
  const along = (pixels: number, path: string): number =>
    Math.ceil(checkInteger(pixels, path, 1, MAX_SIDE) / TEXEL_SIZE);
  return { width: along(width, 'width'), height: along(height, 'height') };
}

/** Whether a shader sees this format's values as light, and not as they are encoded for a screen. */
export function isLinearLight(format: Format): boolean {
  return /srgb|float/.test(format);
}
