// The instructions of SPV_QCOM_image_processing and SPV_QCOM_image_processing2, and where their operands come from.
import { Capability, Decoration, Op } from '../../binding/generated/spirv.js';
import type { Code } from '../spirv/code.js';
import { type Instruction, isAccessChain } from '../spirv/instruction.js';
import type { SpirvModule } from '../spirv/module.js';

/** What an instruction uses a sampled image for. */
export type ImageRole = 'source' | 'weights' | 'block';

export interface ImageOperation {
  readonly kind: 'weighted' | 'box' | 'match' | 'window' | 'gather';
  /** The GLSL function. */
  readonly name: string;
  readonly capability: number;
  /** Each is a sampled image, or a vector of two floats or two integers. */
  readonly operands: readonly (ImageRole | 'float' | 'integer')[];
  /** For block matching: whether it sums squares. */
  readonly squared?: boolean;
}

function blockMatch(kind: ImageOperation['kind'], name: string): ImageOperation {
  return {
    kind,
    name: `textureBlockMatch${name}QCOM`,
    capability: kind === 'match' ? Capability.TextureBlockMatchQCOM : Capability.TextureBlockMatch2QCOM,
    operands: ['block', 'integer', 'block', 'integer', 'integer'],
    squared: name.endsWith('SSD'),
  };
}

/** By opcode. */
export const IMAGE_OPERATIONS: ReadonlyMap<number, ImageOperation> = new Map<number, ImageOperation>([
  [
    Op.ImageSampleWeightedQCOM,
    {
      kind: 'weighted',
      name: 'textureWeightedQCOM',
      capability: Capability.TextureSampleWeightedQCOM,
      operands: ['source', 'float', 'weights'],
    },
  ],
  [
    Op.ImageBoxFilterQCOM,
    {
      kind: 'box',
      name: 'textureBoxFilterQCOM',
      capability: Capability.TextureBoxFilterQCOM,
      operands: ['source', 'float', 'float'],
    },
  ],
  [Op.ImageBlockMatchSADQCOM, blockMatch('match', 'SAD')],
  [Op.ImageBlockMatchSSDQCOM, blockMatch('match', 'SSD')],
  [Op.ImageBlockMatchWindowSADQCOM, blockMatch('window', 'WindowSAD')],
  [Op.ImageBlockMatchWindowSSDQCOM, blockMatch('window', 'WindowSSD')],
  [Op.ImageBlockMatchGatherSADQCOM, blockMatch('gather', 'GatherSAD')],
  [Op.ImageBlockMatchGatherSSDQCOM, blockMatch('gather', 'GatherSSD')],
]);

/** An image, a sampler or a combined one, loaded from a variable or from one element of an array. */
export interface Handle {
  readonly variable: number;
  /** What was loaded: the variable, or a pointer into it. */
  readonly pointer: number;
  /** The id of the element's index. */
  readonly index: number | undefined;
  readonly nonUniform: boolean;
}

/** A sampled-image operand. Both handles are the same for a combined sampler. */
interface ImageOperand {
  readonly role: ImageRole;
  /** Its index among the instruction's operands. */
  readonly position: number;
  readonly image: Handle;
  readonly sampler: Handle;
}

/** Where a value or a pointer of an image or sampler type comes from. */
export function traceHandle(module: SpirvModule, operand: number, part: 'image' | 'sampler'): Handle | undefined {
  let [pointer, index, nonUniform, wanted] = [0, undefined as number | undefined, false, part];
  for (let id = operand; ;) {
    const step = module.get(id);
    nonUniform ||= module.annotations.has(id, Decoration.NonUniform);
    if (step.op === Op.Variable) {
      return module.globals.includes(step) ? { variable: id, pointer, index, nonUniform } : undefined;
    }
    if (step.op === Op.Load) pointer ||= step.operands[0];
    else if (step.op === Op.Image) wanted = 'image';
    else if (isAccessChain(step)) index ??= step.operands[1];
    else if (step.op === Op.CompositeExtract) index ??= module.constant('uint', step.operands[1]);
    else if (step.op !== Op.SampledImage && step.op !== Op.CopyObject) return undefined;
    id = step.operands[step.op === Op.SampledImage && wanted === 'sampler' ? 1 : 0];
  }
}

/**
 * An instruction's sampled-image operands. Undefined if one comes through a function's parameter, an OpSelect or an
 * OpPhi, which never happens in a shader from `loadShader`.
 */
export function imageOperandsOf(module: SpirvModule, { op, operands }: Instruction): ImageOperand[] | undefined {
  const found: ImageOperand[] = [];
  for (const [position, role] of IMAGE_OPERATIONS.get(op)?.operands.entries() ?? []) {
    if (role === 'float' || role === 'integer') continue;
    const [image, sampler] = (['image', 'sampler'] as const).map((part) =>
      traceHandle(module, operands[position], part),
    );
    if (image === undefined || sampler === undefined) return undefined;
    found.push({ role, position, image, sampler });
  }
  return found;
}

/** Loads and pairs two handles, or loads one combined sampler. `type` is the result's. */
export function loadSampledImage(code: Code, type: number, image: Handle, sampler: Handle): number {
  const { module } = code;
  function marked(id: number, nonUniform: boolean): number {
    if (nonUniform) module.annotations.set(id, Decoration.NonUniform);
    return id;
  }
  function load({ variable, index, nonUniform }: Handle): number {
    const pointer = index === undefined ? variable : marked(code.access(variable, index), nonUniform);
    return marked(code.load(pointer), nonUniform);
  }
  if (image.variable === sampler.variable) return load(image);
  let texture = load(image);
  if (module.typeOf(texture).op === Op.TypeSampledImage) {
    texture = marked(code.value(Op.Image, module.typeOf(texture).operands[0], texture), image.nonUniform);
  }
  return marked(code.value(Op.SampledImage, type, texture, load(sampler)), image.nonUniform || sampler.nonUniform);
}

export function imageInstructionsOf(module: SpirvModule): Instruction[] {
  return module.functions.flatMap(({ body }) => body.filter(({ op }) => IMAGE_OPERATIONS.has(op)));
}

const DECORATIONS: readonly number[] = [
  Decoration.WeightTextureQCOM,
  Decoration.BlockMatchTextureQCOM,
  Decoration.BlockMatchSamplerQCOM,
];

/** Gives a module exactly the capabilities, extensions and decorations that its image-processing instructions need. */
export function declareImageOperations(module: SpirvModule): void {
  const { annotations, capabilities, extensions } = module;
  const [first, second] = ['SPV_QCOM_image_processing', 'SPV_QCOM_image_processing2'];
  for (const { capability } of IMAGE_OPERATIONS.values()) capabilities.delete(capability);
  for (const extension of [first, second]) extensions.delete(extension);
  annotations.deleteEverywhere(DECORATIONS);

  // Vulkan wants the decoration on the variable, and Khronos' validator on the pointer that was loaded.
  function decorate({ variable, pointer }: Handle, decoration: number): void {
    for (const id of [variable, pointer]) annotations.set(id, decoration);
  }
  for (const instruction of imageInstructionsOf(module)) {
    const { kind, capability } = IMAGE_OPERATIONS.get(instruction.op)!;
    capabilities.add(capability);
    extensions.add(first);
    if (capability === Capability.TextureBlockMatch2QCOM) extensions.add(second);
    for (const { role, image, sampler } of imageOperandsOf(module, instruction) ?? []) {
      if (role === 'weights') decorate(image, Decoration.WeightTextureQCOM);
      if (role === 'block') decorate(image, Decoration.BlockMatchTextureQCOM);
      if (kind === 'window') decorate(sampler, Decoration.BlockMatchSamplerQCOM);
    }
  }
}
