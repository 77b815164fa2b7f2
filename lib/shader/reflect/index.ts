import { BuiltIn, Capability, Decoration, ExecutionMode, Op, StorageClass } from '../../binding/generated/spirv.js';
import { SHADER_LIMITS } from '../limits.js';
import { imageOffsetOf, isGather, namesOf, SpirvFault } from '../spirv/instruction.js';
import type { SpirvModule } from '../spirv/module.js';
import type { Reflection } from '../types.js';
import { addressAccessOf } from './addresses.js';
import { branchDepthOf } from './branch-depth.js';
import { checkTypeDepth, DataTypes, sizeOf, sizeValue } from './data-types.js';
import { reflectInterface } from './interface.js';
import { reflectResources } from './resources.js';
import { Usage } from './usage.js';

function executionModesOf(module: SpirvModule): Map<string, number[]> {
  const modes = new Map<string, number[]>();
  for (const {
    op,
    operands: [, mode, ...operands],
  } of module.executionModes) {
    const values = op === Op.ExecutionModeId ? operands.map((id) => module.integerValue(id) ?? 0) : operands;
    for (const name of namesOf(ExecutionMode, mode)) modes.set(name, [...(modes.get(name) ?? []), ...values]);
  }
  return modes;
}

function workgroupSizeOf(module: SpirvModule): [number, number, number] {
  // A constant with this decoration overrides the execution mode.
  const constant = module.globals.find(
    ({ op, id }) => op !== Op.Variable && module.annotations.get(id, Decoration.BuiltIn)?.[0] === BuiltIn.WorkgroupSize,
  );
  const modeOf = (mode: number): number[] | undefined =>
    module.executionModes.find(({ operands }) => operands[1] === mode)?.operands.slice(2);
  const ids = constant?.operands ?? modeOf(ExecutionMode.LocalSizeId);
  const [x = 0, y = 0, z = 0] = ids?.map((id) => sizeValue(module, id)) ?? modeOf(ExecutionMode.LocalSize) ?? [1, 1, 1];
  return [x, y, z];
}

function sharedMemoryOf(module: SpirvModule, types: DataTypes, usage: Usage): number {
  const variables = module.variables(StorageClass.Workgroup).filter(({ id }) => usage.uses(id));
  return variables.reduce((total, { id }) => {
    const type = module.pointeeOf(id);
    const size = sizeOf(types.of(type));
    // Blocks in shared memory all overlay one another.
    return module.annotations.has(type.id, Decoration.Block) ? Math.max(total, size) : total + size;
  }, 0);
}

function checkVariableSizes(module: SpirvModule, types: DataTypes, usage: Usage): void {
  const privates = module.variables(StorageClass.Private).filter(({ id }) => usage.uses(id));
  const locals = module.functions.flatMap(({ body }) => body.filter(({ op }) => op === Op.Variable));
  for (const { id } of [...privates, ...locals]) {
    const bytes = sizeOf(types.of(module.pointeeOf(id)));
    if (bytes <= SHADER_LIMITS.variableBytes) continue;
    throw new SpirvFault(
      `the variable '${module.annotations.name(id) || id}' takes ${bytes} bytes in each invocation, ` +
        `past the limit of ${SHADER_LIMITS.variableBytes}; use a buffer`,
    );
  }
}

/** The components of a constant; none for any other value. */
function integersOf(module: SpirvModule, id: number): number[] {
  const { op, operands } = module.get(id);
  if (op === Op.ConstantComposite) return operands.flatMap((part) => integersOf(module, part));
  return op === Op.Constant ? [operands[0] | 0] : [];
}

function offsetsOf(module: SpirvModule): Pick<Reflection, 'texelOffsets' | 'gatherOffsets'> {
  const [texelOffsets, gatherOffsets] = [new Set<number>(), new Set<number>()];
  for (const { body } of module.functions) {
    for (const instruction of body) {
      const offset = imageOffsetOf(instruction);
      if (offset === undefined) continue;
      const gathers = isGather(instruction.op);
      for (const value of integersOf(module, offset)) (gathers ? gatherOffsets : texelOffsets).add(value);
    }
  }
  return { texelOffsets, gatherOffsets };
}

/** Describes a valid module that has one entry point. */
export function reflect(module: SpirvModule): Reflection {
  checkTypeDepth(module);
  const types = new DataTypes(module);
  const usage = new Usage(module);
  checkVariableSizes(module, types, usage);
  const branchDepth = branchDepthOf(module);
  if (branchDepth > SHADER_LIMITS.branchDepth) {
    throw new SpirvFault(`branches and early returns nest deeper than the limit of ${SHADER_LIMITS.branchDepth}`);
  }
  return {
    ...offsetsOf(module),
    ...reflectResources(module, types, usage),
    ...reflectInterface(module, usage),
    executionModes: executionModesOf(module),
    capabilities: [...module.capabilities].map((capability) => namesOf(Capability, capability)),
    extensions: [...module.extensions],
    branchDepth,
    addressAccess: addressAccessOf(module),
    prints: module.imports('NonSemantic.DebugPrintf'),
    workgroupSize: workgroupSizeOf(module),
    sharedMemoryBytes: sharedMemoryOf(module, types, usage),
  };
}
