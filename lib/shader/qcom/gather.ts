// OpImageGatherQCOM, of SPV_QCOM_image_processing3, as two ordinary gathers. That form is the emulation, and is also
// what the SPIR-V tools are given, since they know the instruction only from 2026 on.
import { Capability, Decoration, Dim, ImageOperands, Op } from '../../binding/generated/spirv.js';
import type { Code } from '../spirv/code.js';
import { replaceInstructions } from '../spirv/edit.js';
import { type Instruction, SpirvFault } from '../spirv/instruction.js';
import { SpirvModule } from '../spirv/module.js';

export const GATHER_EXTENSION = 'SPV_QCOM_image_processing3';
const GLSL_FLOOR = 8;

interface GatherMode {
  /** As in the names of GLSL's functions. */
  readonly name: string;
  readonly capability: number;
  /** Whether its footprint starts at the nearest texel, and not at the 2x2 of linear filtering. */
  readonly nearest: boolean;
  /** The offsets of the two ordinary gathers. Each gives the texels (0, 1), (1, 1), (1, 0) and (0, 0) from there. */
  readonly offsets: readonly (readonly [number, number])[];
  /** Which four of those eight texels make the result. */
  readonly picks: readonly number[];
}

const { ImageGatherLinearQCOM: LINEAR, ImageGatherExtendedModesQCOM: EXTENDED } = Capability;

/** By the instruction's Mode operand. */
// prettier-ignore
export const GATHER_MODES: readonly GatherMode[] = [
  { name: '4x1', capability: LINEAR, nearest: true, offsets: [[0, 0], [2, 0]], picks: [3, 2, 7, 6] },
  { name: 'D', capability: EXTENDED, nearest: true, offsets: [[0, 0], [-1, -1]], picks: [0, 2, 6, 4] },
  { name: 'H2', capability: EXTENDED, nearest: false, offsets: [[-1, 0], [1, 0]], picks: [0, 5, 6, 3] },
  { name: 'V2', capability: EXTENDED, nearest: false, offsets: [[0, 1], [0, -1]], picks: [0, 1, 6, 7] },
];

/** The coordinate at which an ordinary gather finds the footprint's origin, moved by the caller's `offset`. */
function originOf(code: Code, sampledImage: number, coordinate: number, nearest: boolean, offset?: number): number {
  if (!nearest && offset === undefined) return coordinate;
  const { module } = code;
  const [imageType] = module.typeOf(sampledImage).operands;
  const arrayed = module.get(imageType).operands[3];
  const [vec2, ivec2] = [module.numericType('float', 2), module.numericType('int', 2)];
  const firstTwo = (type: number, vector: number): number => code.value(Op.VectorShuffle, type, vector, vector, 0, 1);
  module.capabilities.add(Capability.ImageQuery);
  const image = code.value(Op.Image, imageType, sampledImage);
  if (module.annotations.has(sampledImage, Decoration.NonUniform)) module.annotations.set(image, Decoration.NonUniform);
  const extent = code.value(
    Op.ImageQuerySizeLod,
    module.numericType('int', 2 + arrayed),
    image,
    module.constant('int', 0),
  );
  const size = code.value(Op.ConvertSToF, vec2, firstTwo(ivec2, extent));
  let texels = code.value(Op.FMul, vec2, firstTwo(vec2, coordinate), size);
  if (nearest) {
    // The far corner of the nearest texel is the very middle of the 2x2 that starts there.
    const corner = code.value(Op.ExtInst, vec2, module.instructionSet('GLSL.std.450'), GLSL_FLOOR, texels);
    texels = code.value(Op.FAdd, vec2, corner, module.constant('float', 1, 1));
  }
  // The caller's offset and the mode's together could pass the range that an offset may have.
  if (offset !== undefined) texels = code.value(Op.FAdd, vec2, texels, code.value(Op.ConvertSToF, vec2, offset));
  const moved = code.value(Op.FDiv, vec2, texels, size);
  return arrayed ? code.value(Op.VectorShuffle, module.numericType('float', 3), moved, coordinate, 0, 1, 4) : moved;
}

/** Writes the two gathers. It checks the instruction's own rules too, since the validator never sees it. */
function lower(code: Code, { type, operands }: Instruction): number {
  const { module } = code;
  const [sampledImage, coordinate, component, modeId, mask = 0, offset] = operands;
  const {
    op,
    operands: [imageType],
  } = module.typeOf(sampledImage);
  if (op !== Op.TypeSampledImage || module.get(imageType).operands[1] !== Dim['2D']) {
    throw new SpirvFault('OpImageGatherQCOM takes a sampler2D or a sampler2DArray');
  }
  const mode = GATHER_MODES.at(module.integerValue(modeId) ?? GATHER_MODES.length);
  if (mode === undefined) throw new SpirvFault("OpImageGatherQCOM's mode must be a constant from 0 to 3");
  const offsetBits = ImageOperands.ConstOffset | ImageOperands.Offset;
  const extendBits = mask & (ImageOperands.SignExtend | ImageOperands.ZeroExtend);
  if (mask & ~(offsetBits | extendBits))
    throw new SpirvFault('OpImageGatherQCOM takes no image operand but one offset');
  const origin = originOf(code, sampledImage, coordinate, mode.nearest, mask & offsetBits ? offset : undefined);
  const gathers = mode.offsets.map(([x, y]) => {
    const rest = [ImageOperands.ConstOffset | extendBits, module.constant('int', x, y)];
    return code.value(Op.ImageGather, type, sampledImage, origin, component, ...rest);
  });
  return code.value(Op.VectorShuffle, type, ...gathers, ...mode.picks);
}

/** Replaces every OpImageGatherQCOM, and returns whether the module declared the extension. It need not be validated. */
export function lowerGathers(module: SpirvModule): boolean {
  if (!module.extensions.delete(GATHER_EXTENSION)) return false;
  for (const { capability } of GATHER_MODES) module.capabilities.delete(capability);
  replaceInstructions(module, (instruction, code) =>
    instruction.op === Op.ImageGatherQCOM ? lower(code, instruction) : undefined,
  );
  return true;
}

/** The same for a module as words, which it parses only if they hold the extension's name. */
export function withoutGathers(words: Uint32Array): Uint32Array {
  if (!Buffer.from(words.buffer, words.byteOffset, words.byteLength).includes(GATHER_EXTENSION)) return words;
  const module = new SpirvModule(words);
  return lowerGathers(module) ? module.write() : words;
}
