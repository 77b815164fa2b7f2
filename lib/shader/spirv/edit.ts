// The edits that rewriting passes share.
import { Decoration, Op, StorageClass } from '../../binding/generated/spirv.js';
import { SPIRV_1_4 } from './binary.js';
import { usedVariables } from './calls.js';
import { Code } from './code.js';
import { type Instruction, isAccessChain } from './instruction.js';
import type { SpirvFunction, SpirvModule } from './module.js';

const INTERFACE: readonly number[] = [StorageClass.Input, StorageClass.Output];
const HANDLES: readonly number[] = [Op.TypeImage, Op.TypeSampler, Op.TypeSampledImage];
const HANDLE_STEPS: readonly number[] = [
  ...[Op.AccessChain, Op.InBoundsAccessChain, Op.Load, Op.CompositeExtract],
  ...[Op.CopyObject, Op.SampledImage, Op.Image],
];

/** Adds a function. `write` returns the id of its result, or nothing for `void`. */
export function addFunction(
  module: SpirvModule,
  parameterTypes: readonly number[],
  write: (code: Code, ...parameters: number[]) => number | void,
): number {
  const parameters = parameterTypes.map((type) =>
    module.define({ op: Op.FunctionParameter, type, id: module.newId(), operands: [] }),
  );
  const code = new Code(module);
  code.label();
  const result = write(code, ...parameters.map(({ id }) => id)) ?? 0;
  if (result === 0) code.do(Op.Return);
  else code.do(Op.ReturnValue, result);
  const type = result === 0 ? module.type(Op.TypeVoid) : module.get(result).type;
  const signature = module.type(Op.TypeFunction, type, ...parameterTypes);
  const header = module.define({ op: Op.Function, type, id: module.newId(), operands: [0, signature] });
  module.functions.push({ header, parameters, body: code.instructions });
  return header.id;
}

/** Makes another function the entry point, with the same execution modes. The old one can then be called. */
export function setEntryFunction(module: SpirvModule, id: number): void {
  module.entryPoint.id = id;
  for (const { operands } of module.executionModes) operands[0] = id;
}

/**
 * Offers each instruction of `functions` to `replace`, which writes what goes before it and returns `undefined` to
 * keep it, `null` to drop it, or the id of a value to take its place.
 */
export function replaceInstructions(
  module: SpirvModule,
  replace: (instruction: Instruction, code: Code) => number | null | undefined,
  functions: readonly SpirvFunction[] = module.functions,
): void {
  for (const each of [...functions]) {
    const code = new Code(module);
    for (const instruction of each.body) {
      const result = replace(instruction, code);
      if (result === undefined) code.instructions.push(instruction);
      else if (result !== null) {
        code.instructions.push(module.define({ ...instruction, op: Op.CopyObject, operands: [result] }));
      }
    }
    each.body = code.instructions;
  }
}

/** Drops the images and samplers that are loaded but never used, so that their variables may count as unused. */
export function removeUnusedHandles(module: SpirvModule): void {
  function isHandle({ op, type }: Instruction): boolean {
    if (!HANDLE_STEPS.includes(op)) return false;
    const result = module.innermost(module.get(type));
    return result.op === Op.TypePointer
      ? result.operands[0] === StorageClass.UniformConstant
      : HANDLES.includes(result.op);
  }
  for (const each of module.functions) {
    const used = new Set<number>();
    const kept = each.body.toReversed().filter((instruction) => {
      if (isHandle(instruction) && !used.has(instruction.id)) return false;
      for (const at of module.idPositions(instruction)) used.add(instruction.operands[at]);
      return true;
    });
    each.body = kept.reverse();
  }
}

/** Gives a global variable another pointer type. */
export function retypeVariable(module: SpirvModule, id: number, storageClass: number, pointee: number): void {
  const variable = module.get(id);
  variable.type = module.pointerType(storageClass, pointee);
  variable.operands[0] = storageClass;
  // It has to follow its new type, and only debug information can refer to it.
  const others = module.globals.filter((global) => global !== variable);
  const isDebug = ({ op }: Instruction): boolean => op === Op.ExtInst || op === Op.ExtInstWithForwardRefsKHR;
  module.globals = [...others.filter((global) => !isDebug(global)), variable, ...others.filter(isDebug)];
}

/** Moves a global variable, and the pointers into it, to another storage class. `Private` loses its decorations. */
export function changeStorageClass(module: SpirvModule, id: number, storageClass: number): void {
  retypeVariable(module, id, storageClass, module.pointeeOf(id).id);
  if (storageClass === StorageClass.Private) module.annotations.undecorate(id);
  const moved = new Set([id]);
  for (const pointer of module.functions.flatMap(({ body }) => body)) {
    if (!(isAccessChain(pointer) || pointer.op === Op.CopyObject) || !moved.has(pointer.operands[0])) continue;
    pointer.type = module.pointerType(storageClass, module.pointeeOf(pointer.id).id);
    moved.add(pointer.id);
  }
}

/** Brings a module up to at least this version of SPIR-V. */
export function raiseVersion(module: SpirvModule, version: number): void {
  const { annotations } = module;
  if (module.version < SPIRV_1_4 && version >= SPIRV_1_4) {
    const blocks = new Set(module.globals.filter(({ id }) => annotations.has(id, Decoration.BufferBlock)));
    for (const { id } of module.variables(StorageClass.Uniform)) {
      if (!blocks.has(module.innermost(module.pointeeOf(id)))) continue;
      changeStorageClass(module, id, StorageClass.StorageBuffer);
    }
    for (const { id } of blocks) {
      annotations.delete(id, Decoration.BufferBlock);
      annotations.set(id, Decoration.Block);
    }
  }
  module.version = Math.max(module.version, version);
}

/** Makes the entry point list the variables that it must, and none that it may not. */
export function updateInterface(module: SpirvModule): void {
  const { entryPoint, version } = module;
  const variables = [...entryPoint.interface, ...usedVariables(module)];
  entryPoint.interface = new Set(
    variables.filter((id) => version >= SPIRV_1_4 || INTERFACE.includes(module.get(id).operands[0])),
  );
}
