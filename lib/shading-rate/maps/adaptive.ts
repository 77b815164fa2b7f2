import { checkInteger, checkNumber, checkOptions, expected } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import { checkImageOrViewBeside, checkViewRange, ImageView, labelOf } from '../../core/image-checks.js';
import type { CommandEncoder, Image, Labelled } from '../../core/index.js';
import type { Palette } from '../options.js';
import shader from './adaptive.glsl';
import { type FrameSize, isLinearLight, MAX_LAYERS, type RateMapDevice, texelsFor } from './rate-map.js';

/** The options of `createAdaptiveRates`. */
export interface AdaptiveRatesOptions extends FrameSize, Labelled {
  /** Of the frames: one for each view, each with rates of its own. Default: 1. */
  layers?: number;
  /** The mean error to accept in a tile along each axis, as a share of full brightness. Default: 0.01. */
  threshold?: number;
  /** Of the pipelines that will use the palette, which is fitted to what the hardware shades. Default: 1. */
  samples?: number;
}

/** A rate image that follows what frames show. */
export interface AdaptiveRates extends Disposable {
  /** For `shadingRateImage`. It is at full rate until the first update. */
  readonly image: Image;
  /** What its indices mean, for the pipelines' `shadingRate`. */
  readonly palette: Palette;
  /** Chooses the rates from a finished frame, on the GPU. Formats that are sRGB or floats are taken as linear light. */
  update(cmd: CommandEncoder, frame: Image | ImageView): void;
  dispose(): void;
}

const ADAPTIVE_PALETTE: Palette = ['1x1', '2x1', '1x2', '2x2', '4x2', '2x4', '4x4'];

/**
 * Makes a rate image that is coarse, along each axis, where the last frame was smooth.
 * @example const adaptive = await createAdaptiveRates(gpu, { width: 1920, height: 1080 });
 */
export async function createAdaptiveRates(gpu: RateMapDevice, options: AdaptiveRatesOptions): Promise<AdaptiveRates> {
  const { width, height } = checkOptions(options, '', ['label', 'width', 'height', 'layers', 'threshold', 'samples']);
  const layers = checkInteger(options.layers ?? 1, 'layers', 1, MAX_LAYERS);
  const palette = Object.freeze(gpu.shadingRate.fitPalette(ADAPTIVE_PALETTE, options.samples));
  const threshold = checkNumber(options.threshold ?? 0.01, 'threshold', 0, 1);
  const [label, texels] = [labelOf(options), texelsFor(options)];
  const kernel = await gpu.createComputePipeline({ label, shader });
  const image = gpu.createImage({ label, ...texels, layers, format: 'r8uint', usage: ['shading-rate', 'storage'] });
  const dispose = (): void => {
    for (const resource of [kernel, image]) resource.dispose();
  };
  return {
    image,
    palette,
    update(cmd, frame): void {
      const given = checkImageOrViewBeside(frame, image, 'frame');
      const [source, range] =
        given instanceof ImageView ? [given.image, given.range] : [given, checkViewRange(given, {})];
      source.checkSingleSampled('frame');
      const size = [source.width, source.height].map((side) => Math.max(1, side >> range.mipLevel)).join('x');
      if (size !== `${width}x${height}`) throw expected('frame', `an image of ${width}x${height}`, size);
      if (range.layers !== layers) {
        const problem = `it has ${range.layers} layers, and the rates ${layers}; give createAdaptiveRates \`layers\`, or pass a view, from createView({ layer, layers })`;
        throw new ValidationError('frame', problem);
      }
      const push = { threshold, isLinear: Number(isLinearLight(frame.format)) };
      const isFlatView = given instanceof ImageView && range.dimension === '2d';
      const bind = { frame: isFlatView ? source.ownView({ ...range, dimension: '2d-array' }) : given, rates: image };
      cmd.dispatch(kernel, { groups: [texels.width, texels.height, layers], bind, push });
    },
    dispose,
    [Symbol.dispose]: dispose,
  };
}
