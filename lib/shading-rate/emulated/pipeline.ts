// Prepares a pipeline whose shading rates are emulated. The driver rasterizes the caller's own primitives through the
// caller's own viewports, so coverage and depth are those of the same draw with no rate.
import type { ExtensionHost, GraphicsDraft } from '../../core/index.js';
import { COMBINERS } from '../combiners.js';
import { possibleRates, type PreparedPipeline, type RateSettings } from '../path.js';
import { isCoarse } from '../rates.js';
import { adaptFragment, mustTestLate } from '../rewrite/adapt.js';
import { dropDeadCode } from '../rewrite/dead-code.js';
import { factsOf, noticesRepeats } from '../rewrite/fragment-shader.js';
import { parameterBinder, parameterDefines } from '../rewrite/parameters.js';
import { shapeOf } from '../rewrite/primitives.js';
import { cachedRewrite } from '../rewrite/wrapper.js';
import { dropPrimitiveRates } from '../translate.js';
import { cannotEmulate } from '../unsupported.js';
import { fitRecord, passCorners } from './corners.js';
import { emulateFragment } from './fragment.js';
import { planRecord } from './record.js';
import { needsCoverage, obstacleOf } from './refusals.js';

interface Settings extends RateSettings {
  /** Whether the hardware will shade cells: smaller blocks of pixels that fit inside the fragments. */
  readonly usesCells?: boolean;
}

async function rewriteShaders(host: ExtensionHost, draft: GraphicsDraft, settings: Settings): Promise<void> {
  const { shaders, info } = draft;
  const [last, fragment] = shaders.slice(-2);
  const facts = factsOf(fragment);
  const skips = possibleRates(settings).includes('none');
  const repeats = noticesRepeats(facts, possibleRates(settings));
  const shape = shapeOf(draft);
  const viaGeometry = shape.corners > 1 && !host.features.has('fragmentShaderBarycentric');
  const feature = draft.views > 0 ? 'multiviewGeometryShader' : 'geometryShader';
  if (viaGeometry) host.requireFeature(feature, 'Emulating a shading rate');
  if (viaGeometry && last.reflection.capabilities.flat().includes('GeometryStreams'))
    throw cannotEmulate('A geometry shader with streams');
  const plan = planRecord(last, fragment, shape, viaGeometry);
  const readsPrimitiveId = fragment.reflection.builtIns.has('PrimitiveId');
  const shared = { ...plan.defines, ...fitRecord(host.limits, last, plan, readsPrimitiveId) };
  // A print is made once for each fragment, like a store, wherever a lane can be elected; it is never a reason to refuse.
  const { prints, executionModes } = fragment.reflection;
  const canElect =
    shape.corners !== 2 && !executionModes.has('EarlyFragmentTests') && host.adapter.limits.standardSampleLocations;
  const cornerDefines = { ...shared, READS_PRIMITIVE_ID: readsPrimitiveId };
  const fragmentDefines = {
    ...shared,
    ...parameterDefines(draft, settings),
    SUBPIXEL_BITS: host.limits.subPixelPrecisionBits,
    CELLS: settings.usesCells ?? false,
    CLIPS_DEPTH: !info.pRasterizationState?.depthClampEnable,
    COMBINER: COMBINERS[settings.combiner].op,
    SKIPS: skips,
    TESTS_LATE: skips && mustTestLate(draft, fragment),
    USES_QUADS: facts.usesQuads,
    NEEDS_COVERAGE: needsCoverage(facts) || repeats,
    REPEATS: repeats,
    WRITES_MASK: facts.writesMask,
    DISCARDS: facts.discards,
    STORES: facts.stores || (prints && canElect),
    SAMPLE_MASK: (info.pMultisampleState?.pSampleMask?.[0] ?? 0xffff) & 0xffff,
    BIASES_DEPTH: info.pRasterizationState?.depthBiasEnable ?? false,
    WRITES_DEPTH: fragment.reflection.builtIns.has('FragDepth'),
  };
  const [before, after] = await Promise.all([
    passCorners(last, plan, cornerDefines),
    cachedRewrite(fragment, [plan.keys, fragmentDefines], () => emulateFragment(fragment, plan, fragmentDefines)),
  ]);
  shaders.splice(-2, 2, ...before, after);
}

export async function emulate(
  host: ExtensionHost,
  draft: GraphicsDraft,
  settings: Settings,
): Promise<PreparedPipeline> {
  await dropDeadCode(draft);
  const rates = possibleRates(settings);
  const fragment = draft.shaders.find(({ stage }) => stage === 'fragment');
  const facts = fragment && !factsOf(fragment).shadesSamples ? factsOf(fragment) : undefined;
  const prepared = { path: 'emulated', beforeDraw: parameterBinder(host, settings.samples) } as const;
  const repeats = facts && noticesRepeats(facts, rates);
  if (repeats && facts.readsHelper && facts.usesQuads)
    throw cannotEmulate("A neighbour's gl_HelperInvocation under a /px entry");
  const isNeeded = repeats || rates.some(isCoarse);
  // A driver that clips triangles at the viewport's sides shades a pixel on a seam twice, each time with some of its
  // samples. Masks and stores show that even at full rate, so emulation hides it where it can.
  const seesSeams = settings.samples > 1 && (facts?.readsMask || facts?.stores);
  if (facts && (isNeeded || seesSeams)) {
    const obstacle = await obstacleOf(host, draft);
    if (!obstacle) {
      await rewriteShaders(host, draft, settings);
      return prepared;
    }
    if (isNeeded) throw cannotEmulate(obstacle);
  }
  await dropPrimitiveRates(draft);
  const needsParameters = await adaptFragment(draft, 'full-rate', rates);
  return needsParameters ? prepared : { ...prepared, beforeDraw: () => undefined };
}
