// The path on VK_KHR_fragment_shading_rate. Sizes are shrunk here as NVIDIA shrinks them, so the driver never has to.
import { vk } from '../../binding/index.js';
import type { Core } from '../../core/core.js';
import type { GraphicsDraft } from '../../core/extension.js';
import { emulate } from '../emulated/index.js';
import { type BeforeDraw, type Path, possibleRates, type RateSettings } from '../path.js';
import { finalRate, RATES, type ShadingRate, sizeCode } from '../rates.js';
import { adaptFragment } from '../rewrite/adapt.js';
import { factsOf } from '../rewrite/fragment-shader.js';
import { parameterBinder, parameterDefines } from '../rewrite/parameters.js';
import { attachmentTexelSize, loadAttacher } from './attachment.js';

const KEEP = vk.FRAGMENT_SHADING_RATE_COMBINER_OP_KEEP_KHR;
const REPLACE = vk.FRAGMENT_SHADING_RATE_COMBINER_OP_REPLACE_KHR;

function hasRate(core: Core, rate: ShadingRate, samples: number): boolean {
  const { pFragmentShadingRates } = core.memo('fragment sizes', () =>
    core.vulkan.call('vkGetPhysicalDeviceFragmentShadingRatesKHR', { physicalDevice: core.device.handle }),
  );
  const { width, height, invocations } = RATES[rate];
  return (
    invocations <= 1 &&
    pFragmentShadingRates.some(
      ({ fragmentSize, sampleCounts }) =>
        fragmentSize.width === width && fragmentSize.height === height && (sampleCounts & samples) !== 0,
    )
  );
}

/** Where a property is lacking, the driver would drop to 1x1 in silence. */
function isExact(core: Core, draft: GraphicsDraft, settings: RateSettings): boolean {
  const { properties } = core.adapter;
  const { palettes, samples } = settings;
  const { VIEWPORTS, LAYERED } = parameterDefines(draft, settings);
  const fragment = draft.shaders.find(({ stage }) => stage === 'fragment');
  const facts = fragment && factsOf(fragment);
  const interlocks = fragment?.reflection.capabilities.some(([name]) => name.includes('Interlock'));
  return [
    possibleRates(settings).every((rate) => hasRate(core, rate, samples)),
    VIEWPORTS === 1 || new Set(palettes?.map(String)).size === 1,
    !LAYERED,
    !facts?.shadesSamples,
    draft.info.pMultisampleState?.pSampleMask === undefined,
    !(facts?.readsMask || facts?.writesMask) || properties.fragmentShadingRateWithShaderSampleMask,
    !facts?.writesDepthOrStencil || properties.fragmentShadingRateWithShaderDepthStencilWrites,
    !interlocks || properties.fragmentShadingRateWithFragmentShaderInterlock,
  ].every(Boolean);
}

async function prepare(core: Core, draft: GraphicsDraft, settings: RateSettings): Promise<BeforeDraw> {
  if (!isExact(core, draft, settings)) return emulate(core, draft, settings);
  const { info } = draft;
  const { samples } = settings;
  info.pDynamicState = {
    pDynamicStates: [...(info.pDynamicState?.pDynamicStates ?? []), vk.DYNAMIC_STATE_FRAGMENT_SHADING_RATE_KHR],
  };
  const skips = possibleRates(settings).includes('none');
  const [attach, hasParameters] = await Promise.all([loadAttacher(core), adaptFragment(draft, 'khr', skips)]);
  // The shader throws away the fragments of 'none', so the fewer the better.
  const skippedAs = hasRate(core, finalRate('4x4', samples), samples) ? '4x4' : '1x1';
  const bind = hasParameters ? parameterBinder(core, samples) : undefined;
  return (pass, palettes, order) => {
    const sizes = palettes[0].map((rate) => finalRate(rate === 'none' ? skippedAs : rate, samples));
    if (pass.rates) attach(pass, pass.rates, sizes.map(sizeCode));
    const { width, height } = RATES[sizes[0]];
    const combinerOps = [KEEP, pass.rates ? REPLACE : KEEP];
    pass.control.call('vkCmdSetFragmentShadingRateKHR', { pFragmentSize: { width, height }, combinerOps });
    bind?.(pass, palettes, order);
    return undefined;
  };
}

export const khr: Path = {
  requirements: {
    extensions: ['VK_KHR_fragment_shading_rate'],
    features: ['pipelineFragmentShadingRate', 'attachmentFragmentShadingRate'],
  },
  suits: (adapter) => attachmentTexelSize(adapter) !== undefined && adapter.formats.r8uint?.storage === true,
  open: (core) => ({
    imageUsage: vk.IMAGE_USAGE_FRAGMENT_SHADING_RATE_ATTACHMENT_BIT_KHR,
    prepare: (draft, settings) => prepare(core, draft, settings),
    // Any pipeline may find itself in a pass that has the attachment, and by default ignores it.
    prepareAny({ info }): void {
      info.flags = Number(info.flags ?? 0) | vk.PIPELINE_CREATE_RENDERING_FRAGMENT_SHADING_RATE_ATTACHMENT_BIT_KHR;
    },
  }),
};
