import type { Kernels } from './kernels.js';
import type { PhaseRule } from './phase-rule.js';
import type { ImageProcessingFeature, ImageProcessingLimits, ImageProcessingPath } from './types.js';

/** How a device runs Qualcomm's image-processing instructions. */
export interface ImageProcessing extends ImageProcessingLimits {
  /** `'qcom'` if any feature is the driver's own. */
  readonly path: ImageProcessingPath;
  /** The path of each feature. */
  readonly features: Readonly<Record<ImageProcessingFeature, ImageProcessingPath>>;
  /** The rule in force: the one that emulation follows, or the one that a probe found the driver to follow. */
  readonly phaseRule: PhaseRule | 'unknown';
  /** Why the probe failed on the driver's own weighted sampling, if it did. Unless `'qcom'` was forced, that is then emulated. */
  readonly probeFailure: string | undefined;
  /** Builders of what `createWeightView` takes. */
  readonly kernels: Kernels;
}
