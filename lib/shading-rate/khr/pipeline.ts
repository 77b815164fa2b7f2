// Prepares a pipeline for the KHR extension. Sizes are shrunk here as NVIDIA shrinks them, so the driver never has to.
import { memoize } from '../../base/memoize.js';
import * as vk from '../../binding/vk.js';
import type { ExtensionHost, GraphicsDraft } from '../../core/index.js';
import { COMBINERS } from '../combiners.js';
import { emulate } from '../emulated/pipeline.js';
import type { Palette } from '../options.js';
import { type BeforeDraw, possibleRates, type PreparedPipeline, type RateSettings } from '../path.js';
import { isCoarse, RATES, sizeCode } from '../rates.js';
import { adaptFragment } from '../rewrite/adapt.js';
import { dropDeadCode } from '../rewrite/dead-code.js';
import { factsOf, type FragmentFacts, noticesRepeats } from '../rewrite/fragment-shader.js';
import { parameterBinder, picksLayer, reachableViewports } from '../rewrite/parameters.js';
import { dropPrimitiveRates } from '../translate.js';
import { loadAttacher } from './attachment.js';
import { combinesExactly } from './combining.js';
import { hasRate, largestWithin } from './sizes.js';

const [KEEP, REPLACE] = [COMBINERS.keep.op, COMBINERS.replace.op];

/** Whether the pipeline needs a layer of rates for each view or `gl_Layer`, and the adapter's attachments have only one. */
function lacksLayers({ adapter }: ExtensionHost, draft: GraphicsDraft, settings: RateSettings): boolean {
  const readsLayers = picksLayer(draft) && settings.combiner !== 'replace';
  return readsLayers && !adapter.properties.layeredShadingRateAttachments;
}

/**
 * Whether the hardware shades this pipeline exactly as NVIDIA's extension does. Where an adapter lacks one of these
 * properties, its driver falls back to 1x1 in silence.
 */
function isExact(host: ExtensionHost, draft: GraphicsDraft, settings: RateSettings, facts: FragmentFacts): boolean {
  const { properties } = host.adapter;
  const { palettes, samples } = settings;
  const rates = possibleRates(settings);
  const interlocks = draft.shaders.at(-1)?.reflection.capabilities.some(([name]) => name.includes('Interlock'));
  const atAnySize = !facts.shadesSamples && !noticesRepeats(facts, rates) && combinesExactly(host, draft, settings);
  const whenCoarse = [
    rates.every((rate) => hasRate(host, rate, samples)),
    reachableViewports(draft, settings.viewports) === 1 || new Set(palettes?.map(String)).size === 1,
    !lacksLayers(host, draft, settings),
    // Where these fall in a coarse fragment differs between the two extensions.
    !facts.usesCentroid && facts.interpolatesAt.size === 0,
    draft.info.pMultisampleState?.pSampleMask === undefined || properties.fragmentShadingRateWithSampleMask,
    !(facts.readsMask || facts.writesMask) || properties.fragmentShadingRateWithShaderSampleMask,
    !facts.writesDepthOrStencil || properties.fragmentShadingRateWithShaderDepthStencilWrites,
    !draft.info.pRasterizationState?.pNext?.length || properties.fragmentShadingRateWithConservativeRasterization,
    !interlocks || properties.fragmentShadingRateWithFragmentShaderInterlock,
  ];
  return atAnySize && (!rates.some(isCoarse) || whenCoarse.every(Boolean));
}

/** Has the hardware shade the largest fragments that it can within each palette entry. */
async function useHardware(host: ExtensionHost, draft: GraphicsDraft, settings: RateSettings): Promise<BeforeDraw> {
  const { info } = draft;
  info.pDynamicState = {
    pDynamicStates: [...(info.pDynamicState?.pDynamicStates ?? []), vk.DYNAMIC_STATE_FRAGMENT_SHADING_RATE_KHR],
  };
  const viewports = reachableViewports(draft, settings.viewports);
  const sharesLayer = lacksLayers(host, draft, settings);
  const sizesOf = memoize((palettes: readonly Palette[]) =>
    palettes[0].map((_, index) => {
      // The shader throws away the fragments of 'none', so the fewer the better.
      const rates = palettes.slice(0, viewports).map((palette) => palette[index]);
      return largestWithin(
        host,
        rates.filter((rate) => rate !== 'none'),
        settings.samples,
      );
    }),
  );
  const attach = await loadAttacher(host);
  const { op } = COMBINERS[settings.combiner];
  return (pass, palettes) => {
    const { rates, control } = pass;
    const sizes = sizesOf(palettes);
    const attaches = rates !== undefined && op !== REPLACE;
    if (attaches) attach(pass, rates, sizes.map(sizeCode), sharesLayer);
    const { width, height } = RATES[rates ? '1x1' : sizes[0]];
    // The first joins the pipeline's rate to the primitive's, and the second joins that to the attachment's.
    const withAttachment = op === KEEP ? [KEEP, REPLACE] : [REPLACE, op];
    const combinerOps = attaches ? withAttachment : [op, KEEP];
    control.call('vkCmdSetFragmentShadingRateKHR', { pFragmentSize: { width, height }, combinerOps });
  };
}

function inTurn(...steps: (BeforeDraw | undefined)[]): BeforeDraw {
  return (pass, palettes, order) => {
    for (const step of steps) step?.(pass, palettes, order);
  };
}

export async function prepare(
  host: ExtensionHost,
  draft: GraphicsDraft,
  settings: RateSettings,
): Promise<PreparedPipeline> {
  await dropDeadCode(draft);
  const rates = possibleRates(settings);
  const fragment = draft.shaders.find(({ stage }) => stage === 'fragment');
  const facts = fragment && factsOf(fragment);
  const paletteOnly = { ...settings, combiner: 'keep' } as const;
  // With no fragment shader, nothing can tell one size from another.
  if (!facts) await dropPrimitiveRates(draft);
  if (!facts || isExact(host, draft, settings, facts)) {
    const [setRates, hasParameters] = await Promise.all([
      useHardware(host, draft, facts ? settings : paletteOnly),
      adaptFragment(draft, 'khr', rates),
    ]);
    return {
      path: 'khr',
      beforeDraw: inTurn(setRates, hasParameters ? parameterBinder(host, settings.samples) : undefined),
    };
  }
  // Emulation can build its fragments from the hardware's smaller ones, unless it has to know the samples of each pixel.
  const stores = facts.stores || fragment.reflection.prints;
  const needsPixels = facts.readsMask || facts.writesMask || facts.readsHelper || stores || facts.shadesSamples;
  // Those cells follow the palette alone, so they would be too large where a primitive's rate makes fragments smaller.
  const usesCells = !needsPixels && settings.combiner !== 'min' && possibleRates(paletteOnly).some(isCoarse);
  const setRates = usesCells ? await useHardware(host, draft, paletteOnly) : undefined;
  const { path, beforeDraw } = await emulate(host, draft, { ...settings, usesCells });
  return { path, beforeDraw: inTurn(setRates, beforeDraw) };
}
