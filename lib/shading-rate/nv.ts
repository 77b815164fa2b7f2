// The path on VK_NV_shading_rate_image itself.
import type { RecordedCommands, VkShadingRatePaletteNV } from '../binding/index.js';
import * as vk from '../binding/vk.js';
import type { GraphicsDraft } from '../core/index.js';
import { emulated, EMULATION_EXTRAS } from './emulated/index.js';
import type { Palette, SampleOrder } from './options.js';
import type { BeforeDraw, Path, PreparedPipeline, RatePass, RateSettings } from './path.js';
import { MAX_COARSE_SAMPLES, PALETTE_SIZE, RATES, TEXEL_SIZE } from './rates.js';
import { translateBuiltIns } from './translate.js';

const ORDER_TYPES = {
  default: vk.COARSE_SAMPLE_ORDER_TYPE_DEFAULT_NV,
  'pixel-major': vk.COARSE_SAMPLE_ORDER_TYPE_PIXEL_MAJOR_NV,
  'sample-major': vk.COARSE_SAMPLE_ORDER_TYPE_SAMPLE_MAJOR_NV,
};

function orderFields(order: SampleOrder): RecordedCommands['vkCmdSetCoarseSampleOrderNV'] {
  if (typeof order === 'string') return { sampleOrderType: ORDER_TYPES[order] };
  return {
    sampleOrderType: vk.COARSE_SAMPLE_ORDER_TYPE_CUSTOM_NV,
    pCustomSampleOrders: order.map(({ shadingRate, sampleCount, sampleLocations }) => ({
      shadingRate: RATES[shadingRate].entry,
      sampleCount,
      pSampleLocations: sampleLocations,
    })),
  };
}

function paletteStruct(palette: Palette): VkShadingRatePaletteNV {
  return { pShadingRatePaletteEntries: palette.map((rate) => RATES[rate].entry) };
}

function chainState({ info }: GraphicsDraft, { palettes, order, viewports }: RateSettings): void {
  info.pViewportState = {
    ...info.pViewportState,
    pNext: [
      {
        sType: 'VkPipelineViewportShadingRateImageStateCreateInfoNV',
        shadingRateImageEnable: true,
        viewportCount: viewports,
        pShadingRatePalettes: palettes?.map(paletteStruct),
      },
      { sType: 'VkPipelineViewportCoarseSampleOrderStateCreateInfoNV', ...orderFields(order ?? 'default') },
    ],
  };
  const pDynamicStates = [...(info.pDynamicState?.pDynamicStates ?? [])];
  if (!palettes) pDynamicStates.push(vk.DYNAMIC_STATE_VIEWPORT_SHADING_RATE_PALETTE_NV);
  if (!order) pDynamicStates.push(vk.DYNAMIC_STATE_VIEWPORT_COARSE_SAMPLE_ORDER_NV);
  info.pDynamicState = { pDynamicStates };
}

const boundInSegment = new WeakMap<RatePass, number>();

/** Binds the rate image once in each segment. A pass with none binds null, or an earlier pass's would stay bound. */
function bindImage(pass: RatePass): void {
  const { rates, control } = pass;
  if (boundInSegment.get(pass) === control.segment) return;
  boundInSegment.set(pass, control.segment);
  const view = rates?.range.layers === 1 ? rates.image.ownView({ ...rates.range, dimension: '2d' }) : rates;
  control.call('vkCmdBindShadingRateImageNV', { imageView: view?.handle ?? 0, imageLayout: vk.IMAGE_LAYOUT_GENERAL });
}

async function prepare(draft: GraphicsDraft, settings: RateSettings): Promise<PreparedPipeline> {
  chainState(draft, settings);
  await translateBuiltIns(draft, 'nv');
  const beforeDraw: BeforeDraw = (pass, palettes, order) => {
    const { control } = pass;
    bindImage(pass);
    if (!settings.palettes) {
      control.call('vkCmdSetViewportShadingRatePaletteNV', { pShadingRatePalettes: palettes.map(paletteStruct) });
    }
    if (!settings.order) control.call('vkCmdSetCoarseSampleOrderNV', orderFields(order));
  };
  return { path: 'nv', beforeDraw };
}

export const nv: Path = {
  requirements: {
    extensions: ['VK_NV_shading_rate_image'],
    features: ['shadingRateImage', 'shadingRateCoarseSampleOrder'],
  },
  optional: () => EMULATION_EXTRAS,
  suits: ({ properties }) =>
    properties.shadingRateTexelSize?.width === TEXEL_SIZE &&
    properties.shadingRateTexelSize.height === TEXEL_SIZE &&
    Number(properties.shadingRatePaletteSize) >= PALETTE_SIZE &&
    properties.shadingRateMaxCoarseSamples === MAX_COARSE_SAMPLES,
  open: (host) => ({
    // NVIDIA's name for this bit is an alias.
    imageUsage: () => vk.IMAGE_USAGE_FRAGMENT_SHADING_RATE_ATTACHMENT_BIT_KHR,
    // This extension has no per-primitive rates, and excludes the KHR extension, which has. So those are emulated.
    prepare: (draft, settings) =>
      settings.combiner === 'keep' ? prepare(draft, settings) : emulated.open(host).prepare(draft, settings),
  }),
};
