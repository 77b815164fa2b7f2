import { checkNumber, checkOptions } from '../../base/check.js';
import { checkImageOrViewBeside, ImageView, labelOf } from '../../core/image-checks.js';
import type { CommandEncoder, Format, Image, Labelled } from '../../core/index.js';
import type { Palette } from '../options.js';
import type { ShadingRate } from '../rates.js';
import { checkPalette, checkRateImage } from '../rules.js';
import source from './overlay.glsl';
import { isLinearLight, type RateMapDevice } from './rate-map.js';

/** The options of `createRateOverlay`: the format and the sample count of the images that it will draw on. */
export interface RateOverlayOptions extends Labelled {
  format: Format;
  /** Default: 1. */
  samples?: number;
}

/** The options of `overlay.draw`. */
export interface RateOverlayDrawOptions {
  /** The picture to draw over. Each of its layers shows the rates that its view, or `gl_Layer`, would pick. */
  image: Image | ImageView;
  shadingRateImage: Image | ImageView;
  palette: Palette;
  /** Default: 0.25. */
  opacity?: number;
}

/** Tints a picture by rate: blue at full rate, through green and yellow to red at 4x4, violet above, black for none. */
export interface RateOverlay extends Disposable {
  draw(cmd: CommandEncoder, options: RateOverlayDrawOptions): void;
  dispose(): void;
}

const COLORS: Readonly<Record<ShadingRate, number>> = {
  '16/px': 0xff80ff,
  '8/px': 0xd860ff,
  '4/px': 0xb050ff,
  '2/px': 0x8050ff,
  '1x1': 0x2070ff,
  '2x1': 0x00c8e0,
  '1x2': 0x00d8a0,
  '2x2': 0x40d040,
  '4x2': 0xf0e020,
  '2x4': 0xffa010,
  '4x4': 0xff3020,
  none: 0x000000,
};

/** Each layer as a colour attachment. */
function layersOf(target: Image | ImageView): { image: Image | ImageView; layer?: number }[] {
  if (!(target instanceof ImageView))
    return Array.from({ length: target.layers }, (_, layer) => ({ image: target, layer }));
  const { image, range } = target;
  if (range.layers === 1) return [{ image: target }];
  return Array.from({ length: range.layers }, (_, i) => ({
    image: image.ownView({ ...range, dimension: '2d', layer: range.layer + i, layers: 1 }),
  }));
}

/**
 * Makes an overlay that shows a rate map.
 * @example overlay.draw(cmd, { image: frame, shadingRateImage: rates, palette });
 */
export async function createRateOverlay(gpu: RateMapDevice, options: RateOverlayOptions): Promise<RateOverlay> {
  const { format, samples } = checkOptions(options, '', ['label', 'format', 'samples']);
  const over = { dstFactor: 'one-minus-src-alpha' } as const;
  const pipeline = await gpu.createGraphicsPipeline({
    label: labelOf(options),
    vertex: { source, defines: { VERTEX: 1 } },
    fragment: source,
    targets: [{ format, blend: { color: { ...over, srcFactor: 'src-alpha' }, alpha: over } }],
    samples,
  });
  const dispose = (): void => {
    pipeline.dispose();
  };
  return {
    draw(cmd, given): void {
      const {
        image,
        shadingRateImage,
        palette,
        opacity = 0.25,
      } = checkOptions(given, '', ['image', 'shadingRateImage', 'palette', 'opacity']);
      const rates = checkRateImage(
        checkImageOrViewBeside(shadingRateImage, pipeline, 'shadingRateImage'),
        'shadingRateImage',
      );
      const colors = checkPalette(palette, 'palette').map((rate) => COLORS[rate]);
      checkNumber(opacity, 'opacity', 0, 1);
      const target = checkImageOrViewBeside(image, pipeline, 'image');
      layersOf(target).forEach((attachment, layer) => {
        cmd.render({ color: [attachment] }, (pass) => {
          pass.setPipeline(pipeline);
          pass.bind({ rates });
          pass.push({
            colors,
            opacity,
            isLinear: Number(isLinearLight(format)),
            layer: layer < rates.range.layers ? layer : 0,
          });
          pass.draw(3);
        });
      });
    },
    dispose,
    [Symbol.dispose]: dispose,
  };
}
