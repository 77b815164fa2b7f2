// The hooks that shading rates add to the core. Each checks what the caller gave, and then calls the device's path.
import * as vk from '../binding/vk.js';
import type { Extension, ExtensionHost, GraphicsDraft, GraphicsPipeline, PipelineDraft } from '../core/index.js';
import { writesPrimitiveRate } from './built-ins.js';
import { PassRates, type RatedPipelines } from './pass.js';
import type { OpenPath, RateSettings } from './path.js';
import { dropPrimitiveRates, translateBuiltIns } from './translate.js';
import { checkRateImageShape, checkState, missingCombiner } from './rules.js';
import { checkMeshRate, sampleShadingWithRate } from './unsupported.js';

export function createExtension(host: ExtensionHost, path: OpenPath): Extension {
  const settingsOf = new WeakMap<PipelineDraft, RateSettings>();
  const namesCombiner = new WeakSet<PipelineDraft>();
  // Made with the first pipeline that has a rate, so that other programs pay no look-up when they change pipelines.
  let rated: RatedPipelines | undefined;

  async function prepare(draft: GraphicsDraft): Promise<void> {
    const settings = settingsOf.get(draft);
    const writer = draft.shaders.find(writesPrimitiveRate);
    if (writer) checkMeshRate(host, writer);
    if (settings && writer && !namesCombiner.has(draft)) throw missingCombiner(writer.stage);
    await dropPrimitiveRates(draft, settings !== undefined && settings.combiner !== 'keep');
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
      if (shadingRate?.primitive !== undefined) namesCombiner.add(draft);
      path.prepareAny?.(draft);
    },
    async shaders(draft): Promise<void> {
      if (!('info' in draft)) return;
      const graphics = draft as GraphicsDraft;
      if (!host.quirks.roundsDepthAfterGeometryStage) return prepare(graphics);
      const { withUniformRounding } = await import('./rewrite/depth-rounding.js');
      await withUniformRounding(host.limits, graphics, () => prepare(graphics));
    },
    // The validation layer counts an array in a block of outputs as one location, and so misses some that the stage of
    // depth-rounding.ts reads. The core has checked the caller's own stages against each other.
    isFalseAlarm: ({ id, text }) =>
      host.quirks.roundsDepthAfterGeometryStage &&
      id === 'VUID-RuntimeSpirv-OpEntryPoint-08743' &&
      text.includes('GEOMETRY_BIT has a declared Input'),
    render: (control, options) => new PassRates(host, rated, control, options),
  };
}
