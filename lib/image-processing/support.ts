// What a device supports of image processing: each feature's path, the limits and the formats.
import { checkInteger, checkOptions } from '../base/check.js';
import * as vk from '../binding/vk.js';
import { type Adapter, type Format, formatHas } from '../core/index.js';
import type { ImageOperation, Shader } from '../shader/index.js';
import type { PhaseRule } from './phase-rule.js';
import type { FilterExtent, ImageProcessingFeature, ImageProcessingLimits, ImageProcessingPath } from './types.js';

/** Fixed before the device opens, except for `phaseRule`, which the probe may set afterwards. */
export interface Support {
  readonly adapter: Adapter;
  readonly limits: ImageProcessingLimits;
  /** Whether image-processing samplers carry the driver's flag, which bars them from ordinary sampling. */
  readonly flagsSamplers: boolean;
  readonly features: Readonly<Record<ImageProcessingFeature, ImageProcessingPath>>;
  readonly probeFailure: string | undefined;
  phaseRule: PhaseRule | 'unknown';
}

export const FEATURE_OF: Readonly<Record<ImageOperation['kind'], ImageProcessingFeature>> = {
  weighted: 'textureSampleWeighted',
  box: 'textureBoxFilter',
  match: 'textureBlockMatch',
  window: 'textureBlockMatch2',
  gather: 'textureBlockMatch2',
};

const LARGEST = Object.freeze({ width: 64, height: 64 });

/** An Adreno's, which for version 1 are also the least that the extension allows. */
export const EMULATED_LIMITS: ImageProcessingLimits = {
  maxWeightFilterPhases: 1024,
  maxWeightFilterDimension: LARGEST,
  maxBoxFilterBlockSize: LARGEST,
  maxBlockMatchRegion: LARGEST,
  maxBlockMatchWindow: LARGEST,
};

const FILTERED =
  /^((r|rg|rgba)(8unorm|16float)|(r|rgba)8snorm|rgb10a2unorm|rg11b10ufloat|rgb9e5ufloat|bc[12367]|etc2-rgb8|eac-r11|astc)/;

/** Each use of a format: the driver's bit for it, and the formats that an Adreno, and so emulation, takes. */
const FORMAT_USES = {
  weights: { bit: vk.FORMAT_FEATURE_2_WEIGHT_IMAGE_BIT_QCOM, adreno: /^(r8unorm|r16float)$/ },
  weighted: { bit: vk.FORMAT_FEATURE_2_WEIGHT_SAMPLED_IMAGE_BIT_QCOM, adreno: FILTERED },
  box: { bit: vk.FORMAT_FEATURE_2_BOX_FILTER_SAMPLED_BIT_QCOM, adreno: FILTERED },
  block: { bit: vk.FORMAT_FEATURE_2_BLOCK_MATCHING_BIT_QCOM, adreno: /^((r|rg|rgba)8unorm|rgb10a2unorm)$/ },
};

export type FormatUse = keyof typeof FORMAT_USES;

/** Whether a shader uses version 1 or 2. Version 3's gathers need none of their machinery. */
export function usesImageProcessing({ reflection }: Shader): boolean {
  return reflection.extensions.includes('SPV_QCOM_image_processing');
}

export function isNative({ features }: Support, feature: ImageProcessingFeature): boolean {
  return features[feature] === 'qcom';
}

export function takesFormat(
  support: Support,
  feature: ImageProcessingFeature,
  use: FormatUse,
  format: Format,
): boolean {
  const { bit, adreno } = FORMAT_USES[use];
  return isNative(support, feature) ? formatHas(support.adapter, format, bit) : adreno.test(format);
}

/** `vuids` are the rules for too great a width and too great a height. */
export function checkExtent(
  extent: FilterExtent,
  path: string,
  limit: FilterExtent,
  vuids: readonly [string, string],
): FilterExtent {
  checkOptions(extent, path, ['width', 'height']);
  const [width, height] = (['width', 'height'] as const).map((side, axis) => {
    const size = extent[side];
    return checkInteger(size, `${path}.${side}`, 1, limit[side], size > limit[side] ? vuids[axis] : undefined);
  });
  return { width, height };
}
