// What emulation cannot do exactly. docs/shading-rate.md lists the same.
import { vk } from '../../binding/index.js';
import type { Core } from '../../core/core.js';
import type { GraphicsDraft } from '../../core/extension.js';
import { BuiltIn, Decoration, type Shader } from '../../shader/index.js';
import { type FragmentFacts, factsOf, INTERPOLATE_AT } from '../rewrite/fragment-shader.js';
import { cannotEmulate } from '../unsupported.js';

/** These would tell the pixels of one fragment apart. */
const PER_PIXEL_CAPABILITIES =
  /^GroupNonUniform(?!Quad|$)|^Subgroup|Interlock|PostDepth|Barycentric|FullyCovered|Clock/;

export function needsCoverage({ readsMask, inputs, interpolatesAt }: FragmentFacts): boolean {
  return (
    readsMask ||
    interpolatesAt.has(INTERPOLATE_AT.centroid) ||
    inputs.some(
      ({ builtIn, qualifiers }) => builtIn === BuiltIn.HelperInvocation || qualifiers.includes(Decoration.Centroid),
    )
  );
}

export function checkEmulable(core: Core, { info }: GraphicsDraft, fragment: Shader, corners: number): void {
  const { limits, properties } = core.adapter;
  const facts = factsOf(fragment);
  const { capabilities, builtIns } = fragment.reflection;
  if (facts.stores) throw cannotEmulate('A store or an atomic operation in a fragment shader');
  const perPixel = [...capabilities.flat(), ...builtIns].find((name) => PER_PIXEL_CAPABILITIES.test(name));
  if (perPixel) throw cannotEmulate(`A fragment shader that uses SPIR-V's ${perPixel}`);
  if (corners === 2 && needsCoverage(facts)) throw cannotEmulate('The coverage or the centroid of a line');
  if (corners === 3 && info.pRasterizationState?.polygonMode === vk.POLYGON_MODE_LINE && needsCoverage(facts)) {
    throw cannotEmulate('The coverage or the centroid of a line');
  }
  if (needsCoverage(facts) && !limits.standardSampleLocations)
    throw cannotEmulate('Coverage at sample locations that are not the standard ones');
  const hasQuads =
    (properties.subgroupSupportedStages & vk.SHADER_STAGE_FRAGMENT_BIT) !== 0 &&
    (properties.subgroupSupportedOperations & vk.SUBGROUP_FEATURE_QUAD_BIT) !== 0;
  if (facts.usesQuads && !hasQuads) throw cannotEmulate('A derivative, on an adapter with no quad operations,');
}
