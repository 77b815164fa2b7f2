// What emulation cannot do exactly. docs/shading-rate.md lists the same.
import * as vk from '../../binding/vk.js';
import type { Adapter, ExtensionHost, GraphicsDraft } from '../../core/index.js';
import type { Shader } from '../../shader/index.js';
import { isRepeated, type ShadingRate } from '../rates.js';
import { type FragmentFacts, factsOf } from '../rewrite/fragment-shader.js';

/** These would tell the pixels of one fragment apart. */
const PER_PIXEL_CAPABILITIES =
  /^GroupNonUniform(?!Quad|$)|^Subgroup|Interlock|PostDepth|Barycentric|FullyCovered|Clock/;

export function needsCoverage({ readsMask, usesCentroid, readsHelper }: FragmentFacts): boolean {
  return readsMask || usesCentroid || readsHelper;
}

/** Several invocations for a pixel all see the same inputs, so most shaders cannot tell them from one. */
export function noticesRepeats({ stores, readsHelper }: FragmentFacts, rates: readonly ShadingRate[]): boolean {
  return (stores || readsHelper) && rates.some(isRepeated);
}

/** Seen on lavapipe 22.3 and not on 26. Those in between are untried. */
function helpersLoadZero({ driver }: Adapter): boolean {
  return Number(/^llvmpipe Mesa (\d+)/.exec(driver)?.[1]) < 26;
}

/** The first thing in a pipeline that stands in the way, if any does. */
export function obstacleOf(
  host: ExtensionHost,
  { info }: GraphicsDraft,
  fragment: Shader,
  corners: number,
): string | undefined {
  const { limits, properties } = host.adapter;
  const facts = factsOf(fragment);
  const { bindings, capabilities, builtIns } = fragment.reflection;
  if (facts.stores) return 'A store or an atomic operation in a fragment shader';
  const perPixel = [...capabilities.flat(), ...builtIns].find((name) => PER_PIXEL_CAPABILITIES.test(name));
  if (perPixel) return `A fragment shader that uses SPIR-V's ${perPixel}`;
  if (corners === 3 && info.pRasterizationState?.polygonMode === vk.POLYGON_MODE_LINE) return "The polygon mode 'line'";
  if (corners === 2 && needsCoverage(facts)) return 'The coverage or the centroid of a line';
  if (needsCoverage(facts) && !limits.standardSampleLocations)
    return 'Coverage at sample locations that are not standard';
  const loads = bindings.some(({ used, kind }) => used && kind === 'storage-buffer');
  if (facts.usesQuads && loads && helpersLoadZero(host.adapter))
    return 'A storage buffer beside derivatives, on lavapipe before 26,';
  const hasQuads =
    (properties.subgroupSupportedStages & vk.SHADER_STAGE_FRAGMENT_BIT) !== 0 &&
    (properties.subgroupSupportedOperations & vk.SUBGROUP_FEATURE_QUAD_BIT) !== 0;
  return facts.usesQuads && !hasQuads ? 'A derivative, on an adapter with no quad operations,' : undefined;
}
