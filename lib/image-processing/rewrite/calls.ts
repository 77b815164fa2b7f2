// Describes each image-processing instruction of a shader by the bindings that it reads.
import { type BoundDescriptors, type Descriptor, slotKey } from '../../core/index.js';
import {
  arrayLength,
  type Handle,
  IMAGE_OPERATIONS,
  imageOperandsOf,
  type ImageOperation,
  type ImageRole,
  type Instruction,
  isArray,
  slotOf,
  type SpirvModule,
} from '../../shader/index.js';

/** The elements of one of the caller's bindings that an operand can reach. */
export interface Reach {
  readonly slot: string;
  readonly isArray: boolean;
  readonly first: number;
  readonly count: number;
  /** The id of the array index, where that is not constant. */
  readonly index: number | undefined;
  readonly nonUniform: boolean;
}

export interface Operand {
  readonly role: ImageRole;
  readonly image: Reach;
  readonly sampler: Reach;
}

/** One image-processing instruction in a shader. */
export interface Call {
  readonly instruction: Instruction;
  readonly operation: ImageOperation;
  /** Its sampled images. */
  readonly operands: readonly Operand[];
  /** The ids of its other operands. */
  readonly values: readonly number[];
}

function reachOf(module: SpirvModule, { variable, index, nonUniform }: Handle): Reach {
  const type = module.pointeeOf(variable);
  const shared = { slot: slotKey(slotOf(module, variable)), isArray: isArray(type), nonUniform };
  const first = index === undefined ? 0 : module.integerValue(index);
  return first === undefined
    ? { ...shared, first: 0, count: arrayLength(module, type), index }
    : { ...shared, first, count: 1, index: undefined };
}

export function describeCall(module: SpirvModule, instruction: Instruction): Call {
  const operands = imageOperandsOf(module, instruction)!;
  return {
    instruction,
    operation: IMAGE_OPERATIONS.get(instruction.op)!,
    operands: operands.map(({ role, image, sampler }) => ({
      role,
      image: reachOf(module, image),
      sampler: reachOf(module, sampler),
    })),
    values: instruction.operands.filter((_, at) => !operands.some(({ position }) => position === at)),
  };
}

/** The descriptors that are bound at those elements. */
export function reached(bound: BoundDescriptors, { slot, first, count }: Reach): readonly Descriptor[] {
  return bound(slot).slice(first, first + count);
}
