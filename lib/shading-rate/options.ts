// What the extension adds to the core's options and commands.
import type { Image, ImageView } from '../core/index.js';
import type { PrimitiveCombiner } from './combiners.js';
import type { CoarseRate, ShadingRate } from './rates.js';

/** How rates are done: by NVIDIA's extension, by the portable one, or in rewritten shaders. */
export type ShadingRatePath = 'nv' | 'khr' | 'emulated';

/** The rate for each index of a rate image: 1 to 16 entries. An index past the end is shaded at `'1x1'`. */
export type Palette = readonly ShadingRate[];

/** One sample of a coarse fragment: `VkCoarseSampleLocationNV`. */
export interface SampleLocation {
  pixelX: number;
  pixelY: number;
  sample: number;
}

/** The order for fragments of one size and sample count: `VkCoarseSampleOrderCustomNV`. */
export interface CustomSampleOrder {
  shadingRate: CoarseRate;
  sampleCount: number;
  /** Every sample of the fragment once. The first is bit 0 of `gl_SampleMaskIn` and `gl_SampleMask`. */
  sampleLocations: readonly SampleLocation[];
}

/** Which mask bit stands for which sample. A size that a custom list leaves out takes the default order. */
export type SampleOrder = 'default' | 'pixel-major' | 'sample-major' | readonly CustomSampleOrder[];

/** A pipeline's `shadingRate`. */
export interface ShadingRateState {
  /** One for all viewports, one for each, or `'dynamic'` for `pass.setShadingRatePalette`. Default: `['1x1']`. */
  palette?: Palette | readonly Palette[] | 'dynamic';
  /** `'dynamic'` leaves it to `pass.setSampleOrder`. Default: `'default'`. */
  sampleOrder?: SampleOrder | 'dynamic';
  /** How `gl_PrimitiveShadingRateEXT` joins the palette's rate. Required if a shader writes that. */
  primitive?: PrimitiveCombiner;
}

declare module '../core/index.js' {
  interface GraphicsPipeline {
    /** The path that this pipeline took, which may be `'emulated'` on a `'khr'` device. Undefined with no `shadingRate`. */
    readonly shadingRatePath: ShadingRatePath | undefined;
  }

  interface GraphicsPipelineOptions {
    /** Shades at the rates that the pass's `shadingRateImage` picks from a palette. */
    shadingRate?: ShadingRateState;
  }

  interface RenderOptions {
    /** A palette index for each 16x16 pixels. Without it, and beyond its edges, the index is 0. View n takes layer n. */
    shadingRateImage?: Image | ImageView;
  }

  interface ImageUsages {
    'shading-rate': true;
  }

  interface RenderPass {
    /** For pipelines whose `sampleOrder` is `'dynamic'`. */
    setSampleOrder(order: SampleOrder): void;
    /**
     * For pipelines whose `palette` is `'dynamic'`. One palette serves every viewport, unless `firstViewport` names
     * one; a list of palettes serves the viewports from `firstViewport` on.
     */
    setShadingRatePalette(palette: Palette | readonly Palette[], firstViewport?: number): void;
  }
}
