// Picks the path of each feature for an adapter.
import { checkOneOf } from '../base/check.js';
import { UnsupportedError, ValidationError } from '../base/errors.js';
import type { Adapter, DeviceRequirements } from '../core/index.js';
import { PHASE_RULE_NAMES } from './phase-rule.js';
import { EMULATED_LIMITS, isNative, type Support } from './support.js';
import type { ImageProcessingFeature, ImageProcessingLimits, ImageProcessingOptions } from './types.js';

const VERSION_1 = 'VK_QCOM_image_processing';
const VERSION_2 = 'VK_QCOM_image_processing2';
const VERSION_3 = 'VK_QCOM_image_processing3';

interface Needs {
  readonly extensions: readonly string[];
  readonly limits: readonly (keyof ImageProcessingLimits)[];
}

const NEEDS: Readonly<Record<ImageProcessingFeature, Needs>> = {
  textureSampleWeighted: { extensions: [VERSION_1], limits: ['maxWeightFilterPhases', 'maxWeightFilterDimension'] },
  textureBoxFilter: { extensions: [VERSION_1], limits: ['maxBoxFilterBlockSize'] },
  textureBlockMatch: { extensions: [VERSION_1], limits: ['maxBlockMatchRegion'] },
  textureBlockMatch2: {
    extensions: [VERSION_1, VERSION_2],
    limits: ['maxBlockMatchRegion', 'maxBlockMatchWindow'],
  },
  imageGatherLinear: { extensions: [VERSION_3], limits: [] },
  imageGatherExtendedModes: { extensions: [VERSION_3], limits: [] },
};
const FEATURES = Object.keys(NEEDS) as ImageProcessingFeature[];

/** Some drivers claim a feature with limits of zero. */
function hasFeature(adapter: Adapter, feature: ImageProcessingFeature): boolean {
  const { extensions, limits } = NEEDS[feature];
  const usable = limits.every((name) => {
    const limit = adapter.properties[name] ?? 0;
    return (typeof limit === 'number' ? limit : limit.width * limit.height) > 0;
  });
  return extensions.every((name) => adapter.extensions.has(name)) && adapter.features.has(feature) && usable;
}

export function chooseSupport(adapter: Adapter, options: ImageProcessingOptions, probeFailure?: string): Support {
  const wanted = checkOneOf(options.imageProcessing ?? 'auto', 'imageProcessing', ['auto', 'qcom', 'emulated']);
  const phaseRule = checkOneOf(options.phaseRule ?? 'specification', 'phaseRule', PHASE_RULE_NAMES);
  const hasPhaseRule = options.phaseRule !== undefined;
  if (hasPhaseRule && wanted === 'qcom') {
    throw new ValidationError('phaseRule', "only emulation can be given a rule; the 'qcom' path follows the driver's");
  }
  const emulatesWeights = hasPhaseRule || (probeFailure !== undefined && wanted !== 'qcom');
  const native = FEATURES.filter(
    (feature) =>
      wanted !== 'emulated' &&
      hasFeature(adapter, feature) &&
      !(emulatesWeights && feature === 'textureSampleWeighted'),
  );
  if (wanted === 'qcom' && native.length === 0) {
    throw new UnsupportedError(
      `${adapter.name} lacks ${VERSION_1}.`,
      "Use imageProcessing: 'auto', which emulates it.",
    );
  }
  const features = FEATURES.map((feature) => [feature, native.includes(feature) ? 'qcom' : 'emulated']);
  const limits = native.flatMap((feature) => NEEDS[feature].limits).map((name) => [name, adapter.properties[name]]);
  return {
    adapter,
    features: Object.freeze(Object.fromEntries(features)) as Support['features'],
    limits: { ...EMULATED_LIMITS, ...(Object.fromEntries(limits) as Partial<ImageProcessingLimits>) },
    probeFailure,
    flagsSamplers: native.some((feature) => NEEDS[feature].extensions.includes(VERSION_1)),
    phaseRule: native.includes('textureSampleWeighted') ? 'unknown' : phaseRule,
  };
}

export function requirementsOf(support: Support): DeviceRequirements {
  const features = FEATURES.filter((feature) => isNative(support, feature));
  return { features, extensions: features.flatMap((feature) => NEEDS[feature].extensions) };
}
