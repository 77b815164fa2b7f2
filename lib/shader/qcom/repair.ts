// Compilers write image-processing shaders that do not validate: too old a version of SPIR-V, or decorations that
// are misplaced or optimised away. And the validator does not check these instructions' types. Both are mended here.
import { Decoration, Dim, Op } from '../../binding/generated/spirv.js';
import { inlineCalls } from '../finish.js';
import { numericType } from '../reflect/data-types.js';
import { slotOf } from '../reflect/resources.js';
import { SPIRV_1_4 } from '../spirv/binary.js';
import type { Code } from '../spirv/code.js';
import { raiseVersion, removeUnusedHandles, replaceInstructions } from '../spirv/edit.js';
import { type Instruction, namesOf, SpirvFault } from '../spirv/instruction.js';
import { SpirvModule } from '../spirv/module.js';
import {
  declareImageOperations,
  IMAGE_OPERATIONS,
  imageInstructionsOf,
  type ImageOperation,
  imageOperandsOf,
  loadSampledImage,
  traceHandle,
} from './operations.js';

export function declaresImageProcessing(module: SpirvModule): boolean {
  return [...IMAGE_OPERATIONS.values()].some(({ capability }) => module.capabilities.has(capability));
}

/** A copy that can be validated before the repair: each image-processing instruction only reads its operands. */
export function withoutImageProcessing(words: Uint32Array): Uint32Array {
  const module = new SpirvModule(words);
  replaceInstructions(module, ({ op, type, operands }, code) => {
    if (!IMAGE_OPERATIONS.has(op)) return undefined;
    for (const operand of operands) code.value(Op.CopyObject, module.get(operand).type, operand);
    return code.value(Op.Undef, type);
  });
  declareImageOperations(module);
  return module.write();
}

function isVector(module: SpirvModule, type: Instruction, float: boolean, components: number): boolean {
  if (type.op !== Op.TypeVector || module.get(type.operands[0]).op === Op.TypeBool) return false;
  const { kind, bits, rows } = numericType(module, type);
  return (kind === 'float') === float && bits === 32 && rows === components;
}

function isFloatImage(module: SpirvModule, type: Instruction, dims: readonly number[], arrayed: boolean): boolean {
  if (type.op !== Op.TypeSampledImage) return false;
  const [texel, dim, , layered, multisampled] = module.get(type.operands[0]).operands;
  const { op, operands } = module.get(texel);
  return (
    op === Op.TypeFloat && operands[0] === 32 && dims.includes(dim) && layered === Number(arrayed) && !multisampled
  );
}

function checkTypes(module: SpirvModule, { type, operands }: Instruction, operation: ImageOperation): void {
  const { name, kind } = operation;
  if (operands.length !== operation.operands.length || !isVector(module, module.get(type), true, 4)) {
    throw new SpirvFault(`${name} takes ${operation.operands.length} operands and gives a vec4`);
  }
  for (const [position, role] of operation.operands.entries()) {
    const given = module.typeOf(operands[position]);
    const require = (holds: boolean, what: string): void => {
      if (!holds) throw new SpirvFault(`operand ${position + 1} of ${name} must be ${what}`);
    };
    if (role === 'float' || role === 'integer') {
      require(isVector(module, given, role === 'float', 2), `a vector of two 32-bit ${role}s`);
    } else if (role === 'weights') {
      require(isFloatImage(module, given, [Dim['1D'], Dim['2D']], true), 'a sampler1DArray or a sampler2DArray');
    } else {
      const rule = kind === 'match' ? 'OpImageBlockMatchSSDQCOM-06983' : 'OpImageBlockMatchWindow-09220';
      const what = role === 'block' ? `a sampler2D (VUID-RuntimeSpirv-${rule})` : 'a sampler2D';
      require(isFloatImage(module, given, [Dim['2D']], false), what);
    }
  }
}

/** Loads each sampled image afresh, since the validator wants each operand to come straight from a variable. */
function loadOperands(module: SpirvModule, instruction: Instruction, code: Code): void {
  const operands = imageOperandsOf(module, instruction);
  if (operands === undefined) {
    throw new SpirvFault(`each texture and sampler of ${IMAGE_OPERATIONS.get(instruction.op)?.name} must be a uniform`);
  }
  for (const { position, image, sampler } of operands) {
    const { type } = module.get(instruction.operands[position]);
    instruction.operands[position] = loadSampledImage(code, type, image, sampler);
  }
}

/** The validator would refuse this too, but without saying which texture. */
function checkExclusiveUse(module: SpirvModule): void {
  const { annotations } = module;
  for (const { op, operands } of module.functions.flatMap(({ body }) => body)) {
    if (IMAGE_OPERATIONS.has(op) || !namesOf(Op, op)[0].startsWith('Image')) continue;
    const handle = traceHandle(module, operands[0], 'image');
    if (handle === undefined || handle.index !== undefined) continue;
    const { variable } = handle;
    if (
      [Decoration.WeightTextureQCOM, Decoration.BlockMatchTextureQCOM].some((each) => annotations.has(variable, each))
    ) {
      const name = annotations.name(variable) || Object.values(slotOf(module, variable)).join('.');
      throw new SpirvFault(
        `'${name}' holds weights or is block-matched, so Vulkan allows it no ordinary use, not even textureSize; ` +
          'give the image another binding for that',
      );
    }
  }
}

/** Takes a module that is valid `withoutImageProcessing`, and leaves every operand traceable to its variable. */
export async function repairImageProcessing(original: SpirvModule): Promise<SpirvModule> {
  const instructions = imageInstructionsOf(original);
  for (const instruction of instructions) checkTypes(original, instruction, IMAGE_OPERATIONS.get(instruction.op)!);
  const indirect = instructions.some((instruction) => imageOperandsOf(original, instruction) === undefined);
  const module = indirect ? await inlineCalls(original) : original;
  raiseVersion(module, SPIRV_1_4);
  replaceInstructions(module, (instruction, code) => void loadOperands(module, instruction, code));
  removeUnusedHandles(module);
  declareImageOperations(module);
  checkExclusiveUse(module);
  return module;
}
