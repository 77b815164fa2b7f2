// The shading-rate state of one render pass. Every pass has one, so it does next to nothing until it is used.
import type {
  ExtensionHost,
  GraphicsPipeline,
  ImageView,
  PassControl,
  PassHooks,
  RenderOptions,
} from '../core/index.js';
import type { Palette, SampleOrder } from './options.js';
import type { BeforeDraw, RatePass, RateSettings } from './path.js';
import { checkDynamicOrder, checkRateImage, requireOrder, requirePalettes, setDynamicPalettes } from './rules.js';

export interface RatedPipeline {
  readonly settings: RateSettings;
  readonly beforeDraw: BeforeDraw;
}

export type RatedPipelines = WeakMap<GraphicsPipeline, RatedPipeline>;

export class PassRates implements PassHooks, RatePass {
  readonly rates: ImageView | undefined;
  #order: SampleOrder | undefined;
  #palettes: (Palette | undefined)[] | undefined;

  constructor(
    private readonly host: ExtensionHost,
    private readonly pipelines: RatedPipelines | undefined,
    readonly control: PassControl,
    { shadingRateImage }: RenderOptions,
  ) {
    if (shadingRateImage !== undefined) {
      this.rates = checkRateImage(control.checkImage(shadingRateImage, 'shadingRateImage'), 'shadingRateImage');
      control.read(this.rates, 'shadingRateImage');
    }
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

  beforeDraw(pipeline: GraphicsPipeline): void {
    const rated = this.pipelines?.get(pipeline);
    if (!rated) return;
    const { viewports, palettes = requirePalettes(this.#palettes ?? [], viewports), order } = rated.settings;
    rated.beforeDraw(this, palettes, order ?? requireOrder(this.#order));
  }
}
