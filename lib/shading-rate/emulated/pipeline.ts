// Prepares a pipeline whose shading rates are emulated.
import * as vk from '../../binding/vk.js';
import type { ExtensionHost, GraphicsDraft } from '../../core/index.js';
import type { Shader } from '../../shader/index.js';
import { type BeforeDraw, possibleRates, type RateSettings } from '../path.js';
import { isCoarse, type ShadingRate } from '../rates.js';
import { adaptFragment, mustTestLate } from '../rewrite/adapt.js';
import { factsOf, fragmentOf } from '../rewrite/fragment-shader.js';
import { parameterBinder, parameterDefines } from '../rewrite/parameters.js';
import { once } from '../rewrite/wrapper.js';
import { cannotEmulate } from '../unsupported.js';
import { emulateFragment } from './fragment.js';
import { findRoom, passCorners, shapeOf } from './geometry.js';
import { planRecord } from './record.js';
import { needsCoverage, noticesRepeats, obstacleOf } from './refusals.js';
import { driverWindow, shaderWindow } from './windows.js';

const MATCHES_DEPTH: readonly unknown[] = [
  vk.COMPARE_OP_EQUAL,
  vk.COMPARE_OP_LESS_OR_EQUAL,
  vk.COMPARE_OP_GREATER_OR_EQUAL,
];

function matchesDepth({ info }: GraphicsDraft): boolean {
  return MATCHES_DEPTH.includes(info.pDepthStencilState?.depthCompareOp);
}

/** Whether the shader can tell one coarse fragment from the two that a seam between a triangle's pieces makes of it. */
function seesSeams(draft: GraphicsDraft, fragment: Shader, settings: RateSettings): boolean {
  return shapeOf(draft)[0] === 3 && needsCoverage(factsOf(fragment)) && possibleRates(settings).some(isCoarse);
}

async function rewriteShaders(
  host: ExtensionHost,
  draft: GraphicsDraft,
  settings: RateSettings,
  seams: boolean,
): Promise<void> {
  const { shaders, info } = draft;
  const fragment = await fragmentOf(draft);
  const last = shaders[shaders.length - 2];
  const facts = factsOf(fragment);
  const rates = possibleRates(settings);
  const [corners, inputVertices] = shapeOf(draft);
  const plan = planRecord(last, fragment, corners);
  const clipsDepth = !info.pRasterizationState?.depthClampEnable;
  // To insist on room for more than two cuts would refuse many pipelines for a triangle that hardly ever comes.
  const cuts = seams ? Math.min(clipsDepth ? 2 : Number(plan.defines.CLIP_DISTANCES), 2) : 0;
  const vertexRoom = findRoom(host, last, plan, corners, cuts);

  const shared = {
    ...parameterDefines(draft, settings),
    ...plan.defines,
    CLIPS_DEPTH: clipsDepth,
  };
  const ofGeometry = {
    ...shared,
    ...vertexRoom,
    INPUT_VERTICES: inputVertices,
    READS_PRIMITIVE_ID: fragment.reflection.builtIns.has('PrimitiveId'),
  };
  const ofFragment = {
    ...shared,
    SKIPS: rates.includes('none'),
    TESTS_LATE: rates.includes('none') && mustTestLate(draft, fragment),
    USES_QUADS: facts.usesQuads,
    NEEDS_COVERAGE: needsCoverage(facts),
    WRITES_MASK: facts.writesMask,
    DISCARDS: facts.discards,
    SAMPLE_MASK: (info.pMultisampleState?.pSampleMask?.[0] ?? 0xffff) & 0xffff,
    BIASES_DEPTH: info.pRasterizationState?.depthBiasEnable ?? false,
  };
  const [before, after] = await Promise.all([
    passCorners(last, plan, ofGeometry),
    once(fragment, [plan.keys, ofFragment], () => emulateFragment(fragment, plan, ofFragment)),
  ]);
  shaders.splice(-2, 2, ...before, after);
}

/** Whether the driver's own fragments will not do. Throws if emulated ones will not either. */
function needsEmulation(host: ExtensionHost, draft: GraphicsDraft, rates: readonly ShadingRate[]): boolean {
  const fragment = draft.shaders.find(({ stage }) => stage === 'fragment');
  if (!fragment || factsOf(fragment).shadesSamples) return false;
  const facts = factsOf(fragment);
  if (noticesRepeats(facts, rates))
    throw cannotEmulate('A store or gl_HelperInvocation under several invocations for each pixel');
  const obstacle = obstacleOf(host, draft, fragment, shapeOf(draft)[0]);
  if (obstacle && rates.some(isCoarse)) throw cannotEmulate(obstacle);
  // Even at full rate, the way that triangles are clipped shows in masks, and in depths that have to match.
  return rates.some(isCoarse) || ((facts.readsMask || matchesDepth(draft)) && !obstacle);
}

export async function emulate(host: ExtensionHost, draft: GraphicsDraft, settings: RateSettings): Promise<BeforeDraw> {
  const rates = possibleRates(settings);
  const bind = parameterBinder(host, settings.samples);
  if (!needsEmulation(host, draft, rates)) {
    const hasParameters = await adaptFragment(draft, 'full-rate', rates);
    return (pass, palettes, order) => {
      if (hasParameters) bind(pass, palettes, order);
      return undefined;
    };
  }
  const drawsTriangles = shapeOf(draft)[0] === 3;
  const seams = seesSeams(draft, await fragmentOf(draft), settings);
  await rewriteShaders(host, draft, settings, seams);
  return (pass, palettes, order) => {
    // After a depth pre-pass, the driver has to clip as it did then, or the depths would differ in their last bits.
    const enlarges = drawsTriangles && !(matchesDepth(draft) && pass.hasPlainDepth);
    const windows = pass.control.windows.map((window) => shaderWindow(host.limits, window, enlarges));
    if (seams && enlarges && windows.some(({ enlargement }) => enlargement === 1)) {
      throw cannotEmulate("The coverage or the centroid, in a viewport over half the adapter's largest,");
    }
    bind(pass, palettes, order, windows);
    return enlarges ? windows.map(driverWindow) : undefined;
  };
}
