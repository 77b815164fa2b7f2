// A shader may read a fragment's size from NVIDIA's built-ins or the KHR extension's, whichever the driver has.
import type { GraphicsDraft } from '../core/index.js';
import type { Shader } from '../shader/index.js';

/** By where a fragment's size comes from: the SPIR-V capabilities that the driver lacks. adapt.glsl has the same order. */
export const MISSING_CAPABILITIES = {
  'full-rate': ['FragmentShadingRateKHR', 'ShadingRateNV'],
  nv: ['FragmentShadingRateKHR'],
  khr: ['ShadingRateNV'],
};

export type SizeSource = keyof typeof MISSING_CAPABILITIES;

export function writesPrimitiveRate({ reflection }: Shader): boolean {
  return reflection.builtIns.has('PrimitiveShadingRateKHR');
}

/** Whether any of the pipeline's shaders uses a built-in that the driver lacks. */
export function lacksBuiltIns({ shaders }: GraphicsDraft, source: SizeSource): boolean {
  return shaders.some(({ reflection }) =>
    reflection.capabilities.flat().some((name) => MISSING_CAPABILITIES[source].includes(name)),
  );
}
