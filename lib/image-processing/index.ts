// VK_QCOM_image_processing and its second version, on every adapter.
//
// Each feature takes the driver's own instructions (paths/qcom.ts) or emulated ones (paths/emulated/). The rules are
// checked above both, and one SPIR-V pass (rewrite/) links in whichever routine the path gives.
import type { Adapter, DeviceRequirements, Extension, ExtensionHost, ImageView } from '../core/index.js';
import { chooseSupport, requirementsOf } from './choose.js';
import type { TestDevice } from './conformance/harness.js';
import { Kernels } from './kernels.js';
import { isFalseAlarm } from './paths/qcom.js';
import { extendSampler, reserveSamplers } from './samplers.js';
import { isAnyNative, isNative, type Support, usesImageProcessing } from './support.js';
import type { ImageProcessing, ImageProcessingOptions, WeightViewOptions } from './types.js';
import { viewHooks } from './views.js';
import { createWeightView } from './weight-view.js';

export interface AttachedImageProcessing {
  readonly extension: Extension;
  readonly info: ImageProcessing;
  createWeightView(options: WeightViewOptions): ImageView;
  /** Finds a driver's phase rule; to be called once the device works. */
  start(gpu: TestDevice): Promise<void>;
}

function createStandIn(host: ExtensionHost, support: Support, separable: boolean): ImageView {
  const weights = separable ? { horizontal: [0], vertical: [0] } : [0];
  const shape = { filterSize: { width: 1, height: 1 }, filterCenter: { x: 0, y: 0 }, numPhases: 1 };
  return createWeightView(host, support, { ...shape, weights }).hide();
}

function attach(host: ExtensionHost, support: Support): AttachedImageProcessing {
  const path = isAnyNative(support) ? 'qcom' : 'emulated';
  const standIns: (ImageView | undefined)[] = [];
  const standIn = (separable: boolean): ImageView =>
    (standIns[Number(separable)] ??= createStandIn(host, support, separable));
  return {
    extension: {
      options: { view: ['sampleWeight'], sampler: ['imageProcessing', 'blockMatchWindow'] },
      ...viewHooks(support),
      sampler: (draft, options) => extendSampler(support, draft, options),
      async shaders(draft) {
        const samplings = draft.shaders.flatMap(({ reflection }) => reflection.samplings);
        if (draft.shaders.some(usesImageProcessing)) {
          await (await import('./rewrite/index.js')).rewriteShaders(draft, support, standIn);
        }
        reserveSamplers(draft, samplings);
      },
      isFalseAlarm,
    },
    info: Object.freeze({
      path,
      features: support.features,
      ...structuredClone(support.limits),
      get phaseRule() {
        return support.phaseRule;
      },
      kernels: new Kernels(support),
    }),
    createWeightView: (options) => createWeightView(host, support, options),
    async start(gpu) {
      if (!isNative(support, 'textureSampleWeighted')) return;
      support.phaseRule = await (await import('./conformance/probe.js')).probePhaseRule(gpu);
    },
  };
}

/** Picks each feature's path, before the device opens. */
export function chooseImageProcessing(
  adapter: Adapter,
  options: ImageProcessingOptions,
): { requirements: DeviceRequirements; attach(host: ExtensionHost): AttachedImageProcessing } {
  const support = chooseSupport(adapter, options);
  return { requirements: requirementsOf(support), attach: (host) => attach(host, support) };
}
