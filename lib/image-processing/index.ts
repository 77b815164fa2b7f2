// VK_QCOM_image_processing and its later versions, on every adapter.
//
// Each feature takes the driver's own instructions (paths/qcom.ts) or emulated ones (paths/emulated/). The rules are
// checked above both, and one SPIR-V pass (rewrite/) links in whichever routine the path gives.
import type { Adapter, DeviceRequirements, Extension, ExtensionHost, ImageView } from '../core/index.js';
import { GATHER_EXTENSION } from '../shader/index.js';
import { chooseSupport, requirementsOf } from './choose.js';
import type { TestDevice } from './conformance/harness.js';
import { chooseGathers } from './gather.js';
import type { ImageProcessing } from './info.js';
import { Kernels } from './kernels.js';
import { isFalseAlarm } from './paths/qcom.js';
import { extendSampler, reserveSamplers } from './samplers.js';
import { createStandIns } from './stand-ins.js';
import { isNative, type Support, usesImageProcessing } from './support.js';
import type { ImageProcessingOptions, WeightViewOptions } from './types.js';
import { viewHooks } from './views.js';
import { createWeightView } from './weight-view.js';

export interface AttachedImageProcessing {
  readonly extension: Extension;
  readonly info: ImageProcessing;
  createWeightView(options: WeightViewOptions): ImageView;
  /** Finds a driver's phase rule; to be called once the device works. It rejects with a `ProbeFailure`. */
  start(gpu: TestDevice): Promise<void>;
}

/** The driver's own weighted sampling failed as the device opened. The message is that of the cause. */
export class ProbeFailure extends Error {}

function attach(host: ExtensionHost, support: Support): AttachedImageProcessing {
  const standIns = createStandIns(host, support);
  return {
    extension: {
      options: { view: ['sampleWeight'], sampler: ['imageProcessing', 'blockMatchWindow'] },
      ...viewHooks(support),
      sampler: (draft, options) => extendSampler(support, draft, options),
      async shaders(draft) {
        const samplings = draft.shaders.flatMap(({ reflection }) => reflection.samplings);
        for (const [at, shader] of draft.shaders.entries()) {
          if (shader.reflection.extensions.includes(GATHER_EXTENSION))
            draft.shaders[at] = await chooseGathers(shader, support);
        }
        if (draft.shaders.some(usesImageProcessing)) {
          await (await import('./rewrite/index.js')).rewriteShaders(draft, support, standIns);
        }
        reserveSamplers(draft, samplings);
      },
      isFalseAlarm,
    },
    info: Object.freeze({
      path: Object.values(support.features).includes('qcom') ? 'qcom' : 'emulated',
      features: support.features,
      ...structuredClone(support.limits),
      get phaseRule() {
        return support.phaseRule;
      },
      probeFailure: support.probeFailure,
      kernels: new Kernels(support),
    }),
    createWeightView: (options) => createWeightView(host, support, options),
    async start(gpu) {
      if (!isNative(support, 'textureSampleWeighted') || support.probeFailure !== undefined) return;
      const { probePhaseRule } = await import('./conformance/probe.js');
      support.phaseRule = await probePhaseRule(gpu).catch((cause: Error) => {
        throw new ProbeFailure(cause.message, { cause });
      });
    },
  };
}

/** Picks each feature's path, before the device opens. `probeFailure` is from an earlier attempt to open it. */
export function chooseImageProcessing(
  adapter: Adapter,
  options: ImageProcessingOptions,
  probeFailure: string | undefined,
): { requirements: DeviceRequirements; attach(host: ExtensionHost): AttachedImageProcessing } {
  const support = chooseSupport(adapter, options, probeFailure);
  return { requirements: requirementsOf(support), attach: (host) => attach(host, support) };
}
