// A stage's inputs, outputs and built-ins.
import { BuiltIn, Decoration, ExecutionModel, Op, StorageClass } from '../../binding/generated/spirv.js';
import { SHADER_LIMITS } from '../limits.js';
import { type Instruction, isArray, namesOf, SpirvFault } from '../spirv/instruction.js';
import type { SpirvModule } from '../spirv/module.js';
import type { InterfaceSlot, Reflection } from '../types.js';
import { arrayLength, numericType } from './data-types.js';
import type { Usage } from './usage.js';

/** Whether a variable has the decoration, or the members of its block have. */
function isDecorated(module: SpirvModule, variable: number, decoration: number): boolean {
  const block = module.innermost(module.pointeeOf(variable)).id;
  return module.annotations.has(variable, decoration) || module.annotations.has(block, decoration, 0);
}

/** Whether an input's or output's outer array runs over vertices or primitives, and so takes no locations. */
export function isPerVertex(module: SpirvModule, { id, operands }: Instruction): boolean {
  const { model } = module.entryPoint;
  if (!isArray(module.pointeeOf(id)) || isDecorated(module, id, Decoration.Patch)) return false;
  if (model === ExecutionModel.TessellationControl) return true;
  if (operands[0] !== StorageClass.Input) return model === ExecutionModel.MeshEXT;
  if (model === ExecutionModel.Fragment) return module.annotations.has(id, Decoration.PerVertexKHR);
  return model === ExecutionModel.TessellationEvaluation || model === ExecutionModel.Geometry;
}

/** The `BuiltIn` of each member, where the variable is a block of built-ins. */
function builtInMembers(module: SpirvModule, variable: number): number[] {
  const { op, id, operands } = module.innermost(module.pointeeOf(variable));
  if (op !== Op.TypeStruct) return [];
  return operands.flatMap((_, member) => module.annotations.get(id, Decoration.BuiltIn, member) ?? []);
}

function slotsOf(module: SpirvModule, variable: Instruction): InterfaceSlot[] {
  const { annotations } = module;
  const { id } = variable;
  const declared = module.pointeeOf(id);
  const patch = isDecorated(module, id, Decoration.Patch);
  const perPrimitive = isDecorated(module, id, Decoration.PerPrimitiveEXT);
  const index = annotations.get(id, Decoration.Index)?.[0] ?? 0;
  const slots: InterfaceSlot[] = [];
  let location = annotations.get(id, Decoration.Location)?.[0] ?? 0;
  let steps = 0;

  function add(type: Instruction, name: string, component: number): void {
    if (++steps > SHADER_LIMITS.interfaceSlots) throw new SpirvFault(`'${name}' takes too many locations`);
    if (type.op === Op.TypeStruct) {
      for (const [member, memberType] of type.operands.entries()) {
        location = annotations.get(type.id, Decoration.Location, member)?.[0] ?? location;
        const memberName = [name, annotations.name(type.id, member)].filter(Boolean).join('.');
        add(module.get(memberType), memberName, annotations.get(type.id, Decoration.Component, member)?.[0] ?? 0);
      }
    } else if (isArray(type) || type.op === Op.TypeMatrix) {
      const length = isArray(type) ? arrayLength(module, type) : type.operands[1];
      for (let element = 0; element < length; element++) add(module.get(type.operands[0]), name, component);
    } else {
      const { kind, bits, rows } = numericType(module, type);
      const perLocation = bits === 64 ? 2 : 4;
      for (let left = rows; left > 0; left -= perLocation) {
        const components = Math.min(left, perLocation);
        slots.push({ name, location: location++, component, components, kind, bits, index, patch, perPrimitive });
      }
    }
  }

  const perVertex = isPerVertex(module, variable);
  const component = annotations.get(id, Decoration.Component)?.[0] ?? 0;
  add(perVertex ? module.get(declared.operands[0]) : declared, annotations.name(id), component);
  return slots;
}

export function reflectInterface(
  module: SpirvModule,
  usage: Usage,
): Pick<Reflection, 'inputs' | 'outputs' | 'builtIns'> {
  const builtIns = new Set<string>();
  const [inputs, outputs] = [StorageClass.Input, StorageClass.Output].map((storageClass) =>
    module.variables(storageClass).flatMap((variable) => {
      const { id } = variable;
      if (!module.entryPoint.interface.has(id)) return [];
      const own = module.annotations.get(id, Decoration.BuiltIn);
      const declared = own ?? builtInMembers(module, id);
      for (const [member, builtIn] of declared.entries()) {
        if (!(own ? usage.uses(id) : usage.usesMember(id, member))) continue;
        for (const name of namesOf(BuiltIn, builtIn)) builtIns.add(name);
      }
      return declared.length > 0 ? [] : slotsOf(module, variable);
    }),
  );
  return { inputs, outputs, builtIns };
}
