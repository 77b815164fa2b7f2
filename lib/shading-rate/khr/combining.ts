// Whether the hardware joins a primitive's rate to the palette's as NVIDIA's does.
import type { ExtensionHost, GraphicsDraft } from '../../core/index.js';
import { combinedRate, joinSizes, PRIMITIVE_CODES } from '../combiners.js';
import { entriesOf, type RateSettings } from '../path.js';
import { sizeCode } from '../rates.js';
import { clampedCode, largestWithin } from './sizes.js';

export function combinesExactly(host: ExtensionHost, { shaders }: GraphicsDraft, settings: RateSettings): boolean {
  const { combiner, samples, viewports } = settings;
  if (combiner === 'keep') return true;
  const { properties } = host.adapter;
  const hasViewports = viewports > 1 || shaders.some(({ reflection }) => reflection.builtIns.has('ViewportIndex'));
  const isAble = [
    host.features.has('primitiveFragmentShadingRate'),
    !hasViewports || properties.primitiveFragmentShadingRateWithMultipleViewports,
    combiner === 'replace' || properties.fragmentShadingRateNonTrivialCombinerOps,
    combiner !== 'mul' || properties.fragmentShadingRateStrictMultiplyCombiner,
  ];
  if (!isAble.every(Boolean)) return false;
  const clamp = (code: number): number => clampedCode(host, code, samples);
  const entries = entriesOf(settings).filter((entry) => entry !== 'none');
  return entries.every((entry) => {
    const given = sizeCode(largestWithin(host, [entry], samples));
    return PRIMITIVE_CODES.every((code) => {
      const wanted = sizeCode(combinedRate(combiner, entry, code, samples));
      // A driver that does not promise to clamp the primitive's rate first may still do so.
      const inputs = properties.fragmentShadingRateClampCombinerInputs ? [clamp(code)] : [clamp(code), code];
      return inputs.every((input) => clamp(joinSizes(combiner, given, input)) === wanted);
    });
  });
}
