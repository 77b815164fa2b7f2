import type { Labelled } from '../core/index.js';
import type { PhaseRule } from './phase-rule.js';

/** A size in texels. */
export interface FilterExtent {
  readonly width: number;
  readonly height: number;
}

/** `VkImageViewSampleWeightCreateInfoQCOM`. */
export interface SampleWeight {
  /** In taps. */
  filterSize: FilterExtent;
  /** The tap that lies on the sampled texel. */
  filterCenter: { readonly x: number; readonly y: number };
  /** The phases of both axes, multiplied: 1, 4, 16, 64, 256 or 1024. */
  numPhases: number;
}

/** `VkSamplerBlockMatchWindowCreateInfoQCOM`. */
export interface BlockMatchWindow {
  /** How many target positions the window instructions try. */
  windowExtent: FilterExtent;
  /** Whether they return the least error or the greatest. Default: `'min'`. */
  windowCompareMode?: 'min' | 'max';
}

/** An array or a typed array. */
export type Weights = ArrayLike<number>;

/** The options of `createWeightView`. `gpu.imageProcessing.kernels` builds them for the usual filters. */
export interface WeightViewOptions extends SampleWeight, Labelled {
  /** Flat, as [phase][row][column]; or separable, each axis flat as [phase][tap] with √numPhases phases. */
  weights: Weights | { horizontal: Weights; vertical: Weights };
  /** What the weights are rounded to. Default: `'r16float'`. */
  format?: 'r16float' | 'r8unorm';
  /** What the phases were laid out for. Default: `'specification'`. */
  phaseRule?: PhaseRule;
}

/** The driver's own instructions, or SPIR-V that is rewritten to do the same. */
export type ImageProcessingPath = 'qcom' | 'emulated';

/** The features of the three versions of `VK_QCOM_image_processing`. The last two are version 3's gathers. */
export type ImageProcessingFeature =
  | 'textureSampleWeighted'
  | 'textureBoxFilter'
  | 'textureBlockMatch'
  | 'textureBlockMatch2'
  | 'imageGatherLinear'
  | 'imageGatherExtendedModes';

/** The limits of versions 1 and 2, by Vulkan's names. */
export interface ImageProcessingLimits {
  /** The greatest `numPhases` of a weight view. */
  readonly maxWeightFilterPhases: number;
  /** The largest kernel of weights. */
  readonly maxWeightFilterDimension: FilterExtent;
  /** The largest box of `textureBoxFilterQCOM`. */
  readonly maxBoxFilterBlockSize: FilterExtent;
  /** The largest block that can be matched. */
  readonly maxBlockMatchRegion: FilterExtent;
  /** The largest window that a sampler can search. */
  readonly maxBlockMatchWindow: FilterExtent;
}

/** What `openDevice` takes for image processing. */
export interface ImageProcessingOptions {
  /** Default: `'auto'`, the driver's own instructions wherever it has them. A path that the adapter lacks rejects. */
  imageProcessing?: 'auto' | ImageProcessingPath;
  /** Emulates weighted sampling, under this rule. Default: the driver's own, or `'specification'` in emulation. */
  phaseRule?: PhaseRule;
}

declare module '../core/index.js' {
  interface ImageUsages {
    'sample-weight': true;
    'block-match': true;
  }

  interface ViewOptions {
    /** Makes a view of weights, for `textureWeightedQCOM`. The image needs the usage `'sample-weight'`. */
    sampleWeight?: SampleWeight;
  }

  interface SamplerOptions {
    /** Makes a sampler for the image-processing instructions, and for nothing else. */
    imageProcessing?: boolean;
    /** The search of `textureBlockMatchWindowSADQCOM` and its SSD twin. */
    blockMatchWindow?: BlockMatchWindow;
  }
}
