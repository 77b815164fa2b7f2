// The shading-rate state of one render pass. Every pass has one, so it does next to nothing until it is used.
import type { RenderOptions } from '../core/attachments.js';
import type { Core } from '../core/core.js';
import type { Window } from '../core/dynamic-state.js';
import type { PassControl, PassHooks } from '../core/extension.js';
import type { ImageView } from '../core/image-view.js';
import type { Image } from '../core/image.js';
import type { GraphicsPipeline } from '../core/pipeline.js';
import type { Palette, SampleOrder } from './options.js';
import type { BeforeDraw, RatePass, RateSettings } from './path.js';
import { checkDynamicOrder, checkRateImage, requireOrder, requirePalettes, setDynamicPalettes } from './rules.js';

export interface RatedPipeline {
  readonly settings: RateSettings;
  readonly beforeDraw: BeforeDraw;
}

export const ratedPipelines = new WeakMap<GraphicsPipeline, RatedPipeline>();
const plainDepths = new WeakSet<Image>();

export class PassRates implements PassHooks, RatePass {
  readonly rates: ImageView | undefined;
  readonly #depth: Image | undefined;
  #hasPlainDepth = false;
  #order: SampleOrder | undefined;
  #palettes: (Palette | undefined)[] | undefined;

  constructor(
    private readonly core: Core,
    readonly control: PassControl,
    { shadingRateImage, depth }: RenderOptions,
  ) {
    if (shadingRateImage !== undefined) {
      this.rates = checkRateImage(core, shadingRateImage, 'shadingRateImage');
      control.read(this.rates, 'shadingRateImage');
    }
    this.#depth = control.targets.slots.at(-2)?.view.image;
    if (!this.#depth) return;
    if (depth?.clear !== undefined) plainDepths.delete(this.#depth);
    else this.#hasPlainDepth = plainDepths.has(this.#depth);
  }

  get hasPlainDepth(): boolean {
    return this.#hasPlainDepth;
  }

  get commands(): PassHooks['commands'] {
    return {
      setSampleOrder: (order: SampleOrder): void => {
        this.#order = checkDynamicOrder(order);
        this.control.invalidate();
      },
      setShadingRatePalette: (palette: Palette | readonly Palette[], firstViewport?: number): void => {
        setDynamicPalettes(this.core, (this.#palettes ??= []), palette, firstViewport);
        this.control.invalidate();
      },
    };
  }

  beforeDraw(pipeline: GraphicsPipeline): readonly Window[] | undefined {
    const rated = ratedPipelines.get(pipeline);
    let windows: readonly Window[] | undefined;
    if (rated) {
      const { viewports, palettes = requirePalettes(this.#palettes ?? [], viewports), order } = rated.settings;
      windows = rated.beforeDraw(this, palettes, order ?? requireOrder(this.#order));
    }
    if (this.#depth && !this.#hasPlainDepth && !windows && pipeline.state.info.pDepthStencilState?.depthWriteEnable) {
      plainDepths.add(this.#depth);
      this.#hasPlainDepth = true;
    }
    return windows;
  }
}
