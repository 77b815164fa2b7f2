// Takes gl_PrimitiveShadingRateEXT out of a stage, for a pipeline whose driver is not to see it.
import { memoize } from '../../base/memoize.js';
import { BuiltIn, Capability, finishShader, type Shader, SpirvModule, StorageClass } from '../../shader/index.js';
import { makePrivate, scalarsOf } from './scalars.js';

/** Makes the output a private variable, so that the code that writes it can stay. */
export function hidePrimitiveRate(module: SpirvModule): void {
  const outputs = scalarsOf(module, StorageClass.Output).declared;
  makePrivate(
    module,
    outputs.filter(({ builtIn }) => builtIn === BuiltIn.PrimitiveShadingRateKHR),
  );
  module.capabilities.delete(Capability.FragmentShadingRateKHR);
  module.extensions.delete('SPV_KHR_fragment_shading_rate');
}

export const withoutPrimitiveRate = memoize((shader: Shader): Promise<Shader> => {
  const module = new SpirvModule(shader.code);
  hidePrimitiveRate(module);
  return finishShader(shader, module);
});
