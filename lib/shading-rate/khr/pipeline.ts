// Prepares a pipeline for the KHR extension. Sizes are shrunk here as NVIDIA shrinks them, so the driver never has to.
import { memoize } from '../../base/memoize.js';
import * as vk from '../../binding/vk.js';
import type { ExtensionHost, GraphicsDraft } from '../../core/index.js';
import { emulate } from '../emulated/pipeline.js';
import { noticesRepeats } from '../emulated/refusals.js';
import { type BeforeDraw, possibleRates, type RateSettings } from '../path.js';
import { finalRate, RATES, type ShadingRate, sizeCode } from '../rates.js';
import { adaptFragment } from '../rewrite/adapt.js';
import { factsOf } from '../rewrite/fragment-shader.js';
import { parameterBinder, parameterDefines } from '../rewrite/parameters.js';
import { loadAttacher } from './attachment.js';

const KEEP = vk.FRAGMENT_SHADING_RATE_COMBINER_OP_KEEP_KHR;
const REPLACE = vk.FRAGMENT_SHADING_RATE_COMBINER_OP_REPLACE_KHR;

const fragmentSizesOf = memoize((host: ExtensionHost) =>
  host.queryAdapter('vkGetPhysicalDeviceFragmentShadingRatesKHR'),
);

function hasRate(host: ExtensionHost, rate: ShadingRate, samples: number): boolean {
  const { pFragmentShadingRates } = fragmentSizesOf(host);
  const { width, height } = RATES[rate];
  return pFragmentShadingRates.some(
    ({ fragmentSize, sampleCounts }) =>
      fragmentSize.width === width && fragmentSize.height === height && (sampleCounts & samples) !== 0,
  );
}

/** Where a property is lacking, the driver would drop to 1x1 in silence. */
function isExact(host: ExtensionHost, draft: GraphicsDraft, settings: RateSettings): boolean {
  const { properties } = host.adapter;
  const { palettes, samples } = settings;
  const { VIEWPORTS, LAYERED } = parameterDefines(draft, settings);
  const fragment = draft.shaders.find(({ stage }) => stage === 'fragment');
  const facts = fragment && factsOf(fragment);
  const interlocks = fragment?.reflection.capabilities.some(([name]) => name.includes('Interlock'));
  return [
    possibleRates(settings).every((rate) => hasRate(host, rate, samples)),
    VIEWPORTS === 1 || new Set(palettes?.map(String)).size === 1,
    !LAYERED,
    !facts?.shadesSamples,
    !facts || !noticesRepeats(facts, possibleRates(settings)),
    // Where these fall in a coarse fragment differs between the two extensions.
    !facts || (!facts.usesCentroid && facts.interpolatesAt.size === 0),
    draft.info.pMultisampleState?.pSampleMask === undefined,
    !(facts?.readsMask || facts?.writesMask) || properties.fragmentShadingRateWithShaderSampleMask,
    !facts?.writesDepthOrStencil || properties.fragmentShadingRateWithShaderDepthStencilWrites,
    !interlocks || properties.fragmentShadingRateWithFragmentShaderInterlock,
  ].every(Boolean);
}

export async function prepare(host: ExtensionHost, draft: GraphicsDraft, settings: RateSettings): Promise<BeforeDraw> {
  if (!isExact(host, draft, settings)) return emulate(host, draft, settings);
  const { info } = draft;
  const { samples } = settings;
  info.pDynamicState = {
    pDynamicStates: [...(info.pDynamicState?.pDynamicStates ?? []), vk.DYNAMIC_STATE_FRAGMENT_SHADING_RATE_KHR],
  };
  const [attach, hasParameters] = await Promise.all([
    loadAttacher(host),
    adaptFragment(draft, 'khr', possibleRates(settings)),
  ]);
  // The shader throws away the fragments of 'none', so the fewer the better.
  const skippedAs = hasRate(host, finalRate('4x4', samples), samples) ? '4x4' : '1x1';
  const bind = hasParameters ? parameterBinder(host, samples) : undefined;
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
