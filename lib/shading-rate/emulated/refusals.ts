// What emulation cannot do exactly. docs/shading-rate.md lists the same.
import * as vk from '../../binding/vk.js';
import type { ExtensionHost, GraphicsDraft } from '../../core/index.js';
import { type FragmentFacts, factsOf } from '../rewrite/fragment-shader.js';
import { shapeOf } from '../rewrite/primitives.js';
import { traceStores } from './stores.js';

const LANE_CAPABILITIES = /^GroupNonUniform(?!Quad|$)|^Subgroup|Interlock|FullyCovered|Clock/;

export function needsCoverage({ readsMask, usesCentroid, readsHelper }: FragmentFacts): boolean {
  return readsMask || usesCentroid || readsHelper;
}

/** Names the first thing in a pipeline that rules out emulating coarse fragments, for `cannotEmulate`. */
export async function obstacleOf(host: ExtensionHost, draft: GraphicsDraft): Promise<string | undefined> {
  const { adapter, quirks } = host;
  const { pRasterizationState: raster, pDepthStencilState: tests } = draft.info;
  const fragment = draft.shaders[draft.shaders.length - 1];
  const facts = factsOf(fragment);
  const { bindings, capabilities, executionModes } = fragment.reflection;
  const { corners } = shapeOf(draft);
  const findsSamples = needsCoverage(facts) || facts.stores;
  const testsFirst = executionModes.has('EarlyFragmentTests') && (tests?.depthTestEnable || tests?.stencilTestEnable);
  const capability = capabilities.flat().find((name) => LANE_CAPABILITIES.test(name)) ?? 'subgroups';
  if (draft.shaders.some(({ stage }) => stage === 'mesh')) return 'A mesh shader';
  if (raster?.pNext?.length) return 'Conservative rasterization';
  if (bindings.some(({ used, kind }) => used && kind === 'input-attachment')) return 'An input attachment';
  if (facts.seesLanes) return `A fragment shader that uses SPIR-V's ${capability}`;
  if (facts.readsMask && executionModes.has('PostDepthCoverage')) return 'Post-depth coverage';
  if (facts.stores && testsFirst) return 'A store after a depth or stencil test, under early_fragment_tests,';
  const stores = facts.stores ? await traceStores(fragment) : undefined;
  if (stores?.affectsPicture) return "A picture that depends on an atomic's result, or on what the shader stores to,";
  if (corners === 3 && raster?.polygonMode === vk.POLYGON_MODE_LINE) return "The polygon mode 'line'";
  if (corners === 2 && findsSamples) return 'A store, the coverage or the centroid of a line';
  if (findsSamples && !adapter.limits.standardSampleLocations)
    return 'Coverage at sample locations that are not standard';
  if (!facts.usesQuads) return undefined;
  const loads =
    stores?.readsStoredBuffer ||
    fragment.reflection.addressAccess !== 'none' ||
    bindings.some(({ used, written, kind }) => used && !written && kind === 'storage-buffer');
  if (quirks.helpersLoadZero && loads) return 'A storage buffer beside derivatives, on lavapipe before 26,';
  const { subgroupSupportedStages: stages, subgroupSupportedOperations: operations } = adapter.properties;
  const hasQuads = (stages & vk.SHADER_STAGE_FRAGMENT_BIT) !== 0 && (operations & vk.SUBGROUP_FEATURE_QUAD_BIT) !== 0;
  return hasQuads ? undefined : 'A derivative, on an adapter with no quad operations,';
}
