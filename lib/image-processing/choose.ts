// Picks the path of each feature for an adapter.
import { checkOneOf } from '../base/check.js';
import { UnsupportedError, ValidationError } from '../base/errors.js';
import type { Adapter, DeviceRequirements } from '../core/index.js';
import { PHASE_RULE_NAMES } from './phase-rule.js';
import { EMULATED_LIMITS, isNative, type Support } from './support.js';
import type { ImageProcessingFeature, ImageProcessingLimits, ImageProcessingOptions } from './types.js';

const [VERSION_1, VERSION_2] = ['VK_QCOM_image_processing', 'VK_QCOM_image_processing2'];

const LIMITS_OF: Readonly<Record<ImageProcessingFeature, readonly (keyof ImageProcessingLimits)[]>> = {
  textureSampleWeighted: ['maxWeightFilterPhases', 'maxWeightFilterDimension'],
  textureBoxFilter: ['maxBoxFilterBlockSize'],
  textureBlockMatch: ['maxBlockMatchRegion'],
  textureBlockMatch2: ['maxBlockMatchRegion', 'maxBlockMatchWindow'],
};
const FEATURES = Object.keys(LIMITS_OF) as ImageProcessingFeature[];

/** Some drivers claim a feature with limits of zero. */
function hasFeature({ extensions, features, properties }: Adapter, feature: ImageProcessingFeature): boolean {
  const usable = LIMITS_OF[feature].every((name) => {
    const limit = properties[name] ?? 0;
    return (typeof limit === 'number' ? limit : limit.width * limit.height) > 0;
  });
  return extensions.has(VERSION_1) && features.has(feature) && usable;
}

export function chooseSupport(adapter: Adapter, options: ImageProcessingOptions): Support {
  const wanted = checkOneOf(options.imageProcessing ?? 'auto', 'imageProcessing', ['auto', 'qcom', 'emulated']);
  const phaseRule = checkOneOf(options.phaseRule ?? 'specification', 'phaseRule', PHASE_RULE_NAMES);
  const ruled = options.phaseRule !== undefined;
  if (ruled && wanted === 'qcom') {
    throw new ValidationError('phaseRule', "only emulation can be given a rule; the 'qcom' path follows the driver's");
  }
  const native = FEATURES.filter(
    (feature) =>
      wanted !== 'emulated' && hasFeature(adapter, feature) && !(ruled && feature === 'textureSampleWeighted'),
  );
  if (wanted === 'qcom' && native.length === 0) {
    throw new UnsupportedError(
      `${adapter.name} lacks ${VERSION_1}.`,
      "Use imageProcessing: 'auto', which emulates it.",
    );
  }
  const features = FEATURES.map((feature) => [feature, native.includes(feature) ? 'qcom' : 'emulated']);
  const limits = native.flatMap((feature) => LIMITS_OF[feature]).map((name) => [name, adapter.properties[name]]);
  return {
    adapter,
    features: Object.freeze(Object.fromEntries(features)) as Support['features'],
    limits: { ...EMULATED_LIMITS, ...(Object.fromEntries(limits) as Partial<ImageProcessingLimits>) },
    phaseRule: native.includes('textureSampleWeighted') ? 'unknown' : phaseRule,
  };
}

export function requirementsOf(support: Support): DeviceRequirements {
  const features = FEATURES.filter((feature) => isNative(support, feature));
  const extensions = isNative(support, 'textureBlockMatch2') ? [VERSION_1, VERSION_2] : [VERSION_1];
  return { features, extensions: features.length > 0 ? extensions : [] };
}
