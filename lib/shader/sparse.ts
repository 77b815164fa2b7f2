// scoria makes no sparse images, so every texel is resident. Compilers still emit the residency instructions, for HLSL's
// `Load` with a status for one, and lavapipe crashes on them. Each becomes its ordinary twin.
import { Capability, Op } from '../binding/generated/spirv.js';
import { replaceInstructions } from './spirv/edit.js';
import { namesOf } from './spirv/instruction.js';
import type { SpirvModule } from './spirv/module.js';

/** Returns whether anything changed. */
export function removeSparseResidency(module: SpirvModule): boolean {
  if (!module.capabilities.delete(Capability.SparseResidency)) return false;
  replaceInstructions(module, ({ op, type, operands }, code) => {
    if (op === Op.ImageSparseTexelsResident) return module.constant('bool', 1);
    const [name] = namesOf(Op, op);
    if (!name.startsWith('ImageSparse')) return undefined;
    const [statusType, texelType] = module.get(type).operands;
    const texel = code.value(Op[name.replace('Sparse', '') as keyof typeof Op], texelType, ...operands);
    return code.value(Op.CompositeConstruct, type, module.share(Op.ConstantNull, statusType, []), texel);
  });
  return true;
}
