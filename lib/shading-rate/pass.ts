// The shading-rate state of one render pass. Every pass has one, so it does next to nothing until it is used.
import * as vk from '../binding/vk.js';
import type {
  ExtensionHost,
  GraphicsPipeline,
  Image,
  ImageView,
  PassControl,
  PassHooks,
  RenderOptions,
  ViewportAndScissor,
} from '../core/index.js';
import type { Palette, SampleOrder } from './options.js';
import type { BeforeDraw, RatePass, RateSettings } from './path.js';
import { checkDynamicOrder, checkRateImage, requireOrder, requirePalettes, setDynamicPalettes } from './rules.js';
import { unequalDepths } from './unsupported.js';

export interface RatedPipeline {
  readonly settings: RateSettings;
  readonly beforeDraw: BeforeDraw;
}

export type RatedPipelines = WeakMap<GraphicsPipeline, RatedPipeline>;

// How the depths in an image were rasterized, as bits. Emulation clips for itself, which changes their last digits.
const PLAIN = 1;
const EMULATED = 2;
const depthOrigins = new WeakMap<Image, number>();

export class PassRates implements PassHooks, RatePass {
  readonly rates: ImageView | undefined;
  readonly #depth: Image | undefined;
  #depthOrigin = 0;
  #order: SampleOrder | undefined;
  #palettes: (Palette | undefined)[] | undefined;

  constructor(
    private readonly host: ExtensionHost,
    private readonly pipelines: RatedPipelines | undefined,
    readonly control: PassControl,
    { shadingRateImage, depth }: RenderOptions,
  ) {
    if (shadingRateImage !== undefined) {
      this.rates = checkRateImage(control.checkImage(shadingRateImage, 'shadingRateImage'), 'shadingRateImage');
      control.read(this.rates, 'shadingRateImage');
    }
    this.#depth = control.targets.slots.at(-2)?.view.image;
    if (!this.#depth) return;
    if (depth?.clear !== undefined) depthOrigins.delete(this.#depth);
    else this.#depthOrigin = depthOrigins.get(this.#depth) ?? 0;
  }

  get hasPlainDepth(): boolean {
    return (this.#depthOrigin & PLAIN) !== 0;
  }

  get commands(): PassHooks['commands'] {
    return {
      setSampleOrder: (order: SampleOrder): void => {
        this.#order = checkDynamicOrder(order);
        this.control.invalidate();
      },
      setShadingRatePalette: (palette: Palette | readonly Palette[], firstViewport?: number): void => {
        setDynamicPalettes(this.host, (this.#palettes ??= []), palette, firstViewport);
        this.control.invalidate();
      },
    };
  }

  beforeDraw(pipeline: GraphicsPipeline): readonly ViewportAndScissor[] | undefined {
    const rated = this.pipelines?.get(pipeline);
    let windows: readonly ViewportAndScissor[] | undefined;
    if (rated) {
      const { viewports, palettes = requirePalettes(this.#palettes ?? [], viewports), order } = rated.settings;
      windows = rated.beforeDraw(this, palettes, order ?? requireOrder(this.#order));
    }
    if (!this.#depth) return windows;
    const state = pipeline.state.info.pDepthStencilState;
    if (!windows && this.#depthOrigin === EMULATED && state?.depthCompareOp === vk.COMPARE_OP_EQUAL)
      throw unequalDepths(rated !== undefined);
    const origin = this.#depthOrigin | (windows ? EMULATED : PLAIN);
    if (origin !== this.#depthOrigin && state?.depthWriteEnable)
      depthOrigins.set(this.#depth, (this.#depthOrigin = origin));
    return windows;
  }
}
