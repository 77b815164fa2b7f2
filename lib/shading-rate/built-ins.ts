// Shaders may use NVIDIA's built-ins or the portable ones.
import type { GraphicsDraft } from '../core/index.js';
import type { Shader } from '../shader/index.js';

/** Where a fragment's size comes from, with the capabilities that the driver then lacks. In the order of adapt.glsl. */
export const SOURCES = {
  'full-rate': ['FragmentShadingRateKHR', 'ShadingRateNV'],
  nv: ['FragmentShadingRateKHR'],
  khr: ['ShadingRateNV'],
};

export type Source = keyof typeof SOURCES;

export function writesPrimitiveRate({ reflection }: Shader): boolean {
  return reflection.builtIns.has('PrimitiveShadingRateKHR');
}

export function lacksBuiltIns({ shaders }: GraphicsDraft, source: Source): boolean {
  return shaders.some(({ reflection }) =>
    reflection.capabilities.flat().some((name) => SOURCES[source].includes(name)),
  );
}
