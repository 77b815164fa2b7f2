// The path on VK_KHR_fragment_shading_rate.
import * as vk from '../../binding/vk.js';
import { formatHas } from '../../core/index.js';
import { EMULATION_EXTRAS } from '../emulated/index.js';
import type { Path } from '../path.js';
import { attachmentTexelSize, fitRate } from './sizes.js';

export const khr: Path = {
  requirements: {
    extensions: ['VK_KHR_fragment_shading_rate'],
    features: ['pipelineFragmentShadingRate', 'attachmentFragmentShadingRate'],
  },
  optional(features) {
    const ofMeshes = features.some((name) => /^(mesh|task)Shader$/.test(name))
      ? ['primitiveFragmentShadingRateMeshShader']
      : [];
    return {
      ...EMULATION_EXTRAS,
      features: [...EMULATION_EXTRAS.features, 'primitiveFragmentShadingRate', ...ofMeshes],
    };
  },
  suits: (adapter) =>
    attachmentTexelSize(adapter) !== undefined && formatHas(adapter, 'r8uint', vk.FORMAT_FEATURE_2_STORAGE_IMAGE_BIT),
  open: (host) => ({
    // The hidden attachments are created with the usage 'shading-rate' too, and only they need this bit. It is left
    // off a layered image where the adapter would then refuse a view of several layers.
    imageUsage: ({ layers }) =>
      layers === 1 || host.adapter.properties.layeredShadingRateAttachments
        ? vk.IMAGE_USAGE_FRAGMENT_SHADING_RATE_ATTACHMENT_BIT_KHR
        : 0,
    prepare: async (draft, settings) => (await import('./pipeline.js')).prepare(host, draft, settings),
    fit: (rate, samples) => fitRate(host, rate, samples),
    // A pipeline with no rate may be used in a pass that has the attachment, so every pipeline needs this flag.
    prepareAny({ info }): void {
      info.flags = Number(info.flags ?? 0) | vk.PIPELINE_CREATE_RENDERING_FRAGMENT_SHADING_RATE_ATTACHMENT_BIT_KHR;
    },
  }),
};
