// Image-processing samplers and their rules.
import { checkBoolean, checkOneOf, checkOptions, checkRule } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import * as vk from '../binding/vk.js';
import { type PipelineDraft, type Sampler, type SamplerDraft, type SamplerOptions, slotKey } from '../core/index.js';
import type { Sampling } from '../shader/index.js';
import { checkExtent, isNative, type Support } from './support.js';
import type { BlockMatchWindow } from './types.js';

interface SamplerState {
  /** Whether u, and v, read transparent black outside the image. */
  readonly border: readonly [boolean, boolean];
  readonly unnormalized: boolean;
  readonly reduction: Sampler['reduction'];
  readonly window: Required<BlockMatchWindow> | undefined;
}

/** An ordinary sampler has no entry. */
export const samplerStates = new WeakMap<Sampler, SamplerState>();

function checkRules({ info }: SamplerDraft, options: SamplerOptions): void {
  type Key = keyof SamplerOptions;
  function rule(holds: boolean, own: Key, shared: Key, needs: string, number: string): void {
    const path = options[own] === undefined ? shared : own;
    checkRule(holds, path, `imageProcessing needs ${needs}`, `VUID-VkSamplerCreateInfo-flags-${number}`);
  }
  rule(info.minFilter === vk.FILTER_NEAREST, 'minFilter', 'filter', "'nearest'", '06964');
  rule(info.magFilter === vk.FILTER_NEAREST, 'magFilter', 'filter', "'nearest'", '06964');
  rule(info.mipmapMode === vk.SAMPLER_MIPMAP_MODE_NEAREST, 'mipmapFilter', 'filter', "'nearest'", '06965');
  rule(info.minLod === 0, 'lodMinClamp', 'lodMinClamp', '0', '06966');
  rule(info.maxLod === 0, 'lodMaxClamp', 'lodMaxClamp', '0', '06966');
  for (const key of ['addressModeU', 'addressModeV'] as const) {
    const border = info[key] === vk.SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
    const clamps = border || info[key] === vk.SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    rule(clamps, key, 'addressMode', "'clamp-to-edge' or 'clamp-to-border'", '06967');
    const transparent = info.borderColor === vk.BORDER_COLOR_FLOAT_TRANSPARENT_BLACK;
    rule(!border || transparent, 'borderColor', 'borderColor', "'transparent-black'", '06968');
  }
  rule(!info.anisotropyEnable, 'maxAnisotropy', 'maxAnisotropy', '1', '06969');
  rule(!info.compareEnable, 'compare', 'compare', 'no comparison', '06970');
}

function checkWindow(window: BlockMatchWindow, { limits }: Support): Required<BlockMatchWindow> {
  const path = 'blockMatchWindow';
  const { windowExtent, windowCompareMode = 'min' } = checkOptions(window, path, ['windowExtent', 'windowCompareMode']);
  const vuid = 'VUID-VkSamplerBlockMatchWindowCreateInfoQCOM-WindowExtent-09210';
  return {
    windowExtent: checkExtent(windowExtent, `${path}.windowExtent`, limits.maxBlockMatchWindow, [vuid, vuid]),
    windowCompareMode: checkOneOf(windowCompareMode, `${path}.windowCompareMode`, ['min', 'max']),
  };
}

export function extendSampler(support: Support, draft: SamplerDraft, options: SamplerOptions): void {
  const { imageProcessing = false, blockMatchWindow } = options;
  if (!checkBoolean(imageProcessing, 'imageProcessing')) {
    if (blockMatchWindow !== undefined) throw new ValidationError('blockMatchWindow', 'it needs imageProcessing: true');
    return;
  }
  const { info } = draft;
  if (options.lodMaxClamp === undefined) info.maxLod = 0;
  checkRules(draft, options);
  const window = blockMatchWindow === undefined ? undefined : checkWindow(blockMatchWindow, support);

  if (support.flagsSamplers) {
    info.flags = vk.SAMPLER_CREATE_IMAGE_PROCESSING_BIT_QCOM;
  } else {
    // Emulation reduces in the shader, so it needs no such feature of the driver.
    info.pNext = info.pNext.filter(({ sType }) => sType !== 'VkSamplerReductionModeCreateInfo');
  }
  if (window && isNative(support, 'textureBlockMatch2')) {
    const modes = {
      min: vk.BLOCK_MATCH_WINDOW_COMPARE_MODE_MIN_QCOM,
      max: vk.BLOCK_MATCH_WINDOW_COMPARE_MODE_MAX_QCOM,
    };
    const windowCompareMode = modes[window.windowCompareMode];
    info.pNext.push({ sType: 'VkSamplerBlockMatchWindowCreateInfoQCOM', ...window, windowCompareMode });
  }
  const [u, v] = [info.addressModeU, info.addressModeV].map((mode) => mode === vk.SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER);
  const unnormalized = info.unnormalizedCoordinates === true;
  draft.created.push((sampler) =>
    samplerStates.set(sampler, { border: [u, v], unnormalized, reduction: sampler.reduction, window }),
  );
}

/** Adds the check that no ordinary instruction gets an image-processing sampler. Call it after `rewriteShaders`. */
export function reserveSamplers(draft: PipelineDraft, samplings: readonly Sampling[]): void {
  const uses = samplings.filter(({ opcode }) => !draft.ownSamplings.has(opcode)).map(({ sampler }) => sampler);
  if (uses.length === 0) return;
  draft.checks.push((bound, nameOf) => {
    for (const use of uses) {
      const slot = slotKey(use);
      if (bound(slot).some(({ sampler }, at) => (use.index ?? at) === at && samplerStates.has(sampler!))) {
        const problem = 'a sampler created with imageProcessing: true cannot serve ordinary sampling';
        throw new ValidationError(nameOf(slot), problem, ['VUID-vkCmdDraw-OpImageSampleWeightedQCOM-06978']);
      }
    }
  });
}
