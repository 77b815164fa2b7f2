import { Capability, Op, StorageClass } from '../../binding/generated/spirv.js';
import { callTree } from '../spirv/calls.js';
import { namesOf } from '../spirv/instruction.js';
import type { SpirvModule } from '../spirv/module.js';
import type { Reflection } from '../types.js';

/** The instructions that only pass a pointer on. */
const CARRIERS = /AccessChain|^(Bitcast|Convert|Composite|CopyObject|FunctionCall|Phi|Select|ReturnValue|Ptr|Variable)/;
const READERS = /Load|CooperativeVectorMatrixMul/;

/** What the entry point does to the memory behind buffer addresses. */
export function addressAccessOf(module: SpirvModule): Reflection['addressAccess'] {
  if (!module.capabilities.has(Capability.PhysicalStorageBufferAddresses)) return 'none';
  const isAddress = (id: number): boolean => {
    const type = module.get(id).type === 0 ? undefined : module.typeOf(id);
    return type?.op === Op.TypePointer && type.operands[0] === StorageClass.PhysicalStorageBuffer;
  };
  let access: Reflection['addressAccess'] = 'none';
  for (const instruction of callTree(module).flatMap(({ body }) => body)) {
    const { op, operands } = instruction;
    const [name] = namesOf(Op, op);
    // A store's second operand is the value, which may be an address itself.
    const positions = op === Op.Store ? [0] : module.idPositions(instruction);
    if (CARRIERS.test(name) || !positions.some((at) => isAddress(operands[at]))) continue;
    if (!READERS.test(name)) return 'write';
    access = 'read';
  }
  return access;
}
