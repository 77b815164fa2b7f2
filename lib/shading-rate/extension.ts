// Joins a path to the core, with the rules in between.
import * as vk from '../binding/vk.js';
import type { Extension, ExtensionHost, GraphicsDraft, GraphicsPipeline, PipelineDraft } from '../core/index.js';
import { PassRates, type RatedPipelines } from './pass.js';
import type { OpenPath, RateSettings } from './path.js';
import { translateBuiltIns } from './translate.js';
import { checkRateImageShape, checkState } from './rules.js';
import { checkNoPrimitiveRate, sampleShadingWithRate } from './unsupported.js';

export function createExtension(host: ExtensionHost, path: OpenPath): Extension {
  const settingsOf = new WeakMap<PipelineDraft, RateSettings>();
  // Until there is one, a change of pipeline costs not even a look-up.
  let rated: RatedPipelines | undefined;

  async function prepare(draft: GraphicsDraft): Promise<void> {
    const settings = settingsOf.get(draft);
    if (!settings) return translateBuiltIns(draft, 'full-rate');
    const { path: taken, beforeDraw } = await path.prepare(draft, settings);
    draft.properties.shadingRatePath = taken;
    draft.created.push((pipeline) =>
      (rated ??= new WeakMap()).set(pipeline as GraphicsPipeline, { settings, beforeDraw }),
    );
  }

  return {
    options: { graphicsPipeline: ['shadingRate'], render: ['shadingRateImage'] },
    imageUsages: {
      'shading-rate'(shape): number {
        checkRateImageShape(shape);
        return path.imageUsage(shape) | vk.IMAGE_USAGE_SAMPLED_BIT;
      },
    },
    graphicsPipeline(draft, { shadingRate, viewports = 1, samples = 1, minSampleShading }): void {
      if (shadingRate !== undefined && minSampleShading) throw sampleShadingWithRate();
      if (shadingRate !== undefined) settingsOf.set(draft, checkState(host, shadingRate, viewports, samples));
      path.prepareAny?.(draft);
    },
    async shaders(draft): Promise<void> {
      if (!('info' in draft)) return;
      checkNoPrimitiveRate(draft);
      const graphics = draft as GraphicsDraft;
      if (!host.quirks.roundsDepthAfterGeometryStage) return prepare(graphics);
      const { onGeometryRoute } = await import('./rewrite/same-route.js');
      await onGeometryRoute(host.limits, graphics, () => prepare(graphics));
    },
    render: (control, options) => new PassRates(host, rated, control, options),
  };
}
