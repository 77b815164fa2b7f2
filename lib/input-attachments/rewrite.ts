// Edits the `subpassInput`s of a fragment shader, for each of the two ways to read them.
import { checkRule } from '../base/check.js';
import {
  arrayLength,
  BuiltIn,
  Capability,
  type Code,
  Decoration,
  Dim,
  finishShader,
  ImageOperands,
  type Instruction,
  isArray,
  Op,
  replaceInstructions,
  type Shader,
  SpirvModule,
  StorageClass,
  usedVariables,
} from '../shader/index.js';
import type { InputAttachment, LocalInput } from './types.js';

const SAMPLED = 1;
const CAPABILITIES_OF_TEXTURES = [
  [Capability.InputAttachment, Capability.Shader],
  [Capability.InputAttachmentArrayDynamicIndexing, Capability.SampledImageArrayDynamicIndexing],
  [Capability.InputAttachmentArrayNonUniformIndexing, Capability.SampledImageArrayNonUniformIndexing],
];

function isInputType({ op, operands }: Instruction): boolean {
  return op === Op.TypeImage && operands[1] === Dim.SubpassData;
}

function inputVariables(module: SpirvModule): Instruction[] {
  return module
    .variables(StorageClass.UniformConstant)
    .filter(({ id }) => isInputType(module.innermost(module.pointeeOf(id))));
}

function loadBuiltIn(code: Code, builtIn: number, type: number): number {
  const { module } = code;
  const declared = module
    .variables(StorageClass.Input)
    .find(({ id }) => module.annotations.get(id, Decoration.BuiltIn)?.[0] === builtIn);
  const variable =
    declared?.id ?? module.addGlobal(Op.Variable, module.pointerType(StorageClass.Input, type), [StorageClass.Input]);
  module.annotations.set(variable, Decoration.BuiltIn, [builtIn]);
  if (builtIn !== BuiltIn.FragCoord) module.annotations.set(variable, Decoration.Flat);
  return code.load(variable);
}

function ownTexel(code: Code, layer: 'ViewIndex' | 'Layer' | undefined): number {
  const { module } = code;
  const int = module.numericType('int');
  const position = loadBuiltIn(code, BuiltIn.FragCoord, module.numericType('float', 4));
  const xy = code.value(Op.VectorShuffle, module.numericType('float', 2), position, position, 0, 1);
  const texel = code.value(Op.ConvertFToS, module.numericType('int', 2), xy);
  if (layer === undefined) return texel;
  const given = loadBuiltIn(code, BuiltIn[layer], int);
  const z = module.typeOf(given).id === int ? given : code.value(Op.Bitcast, int, given);
  return code.value(Op.CompositeConstruct, module.numericType('int', 3), texel, z);
}

/** Makes each `subpassInput` a texture, fetched at the fragment's own pixel and in the layer that `layer` names. */
export function fetchInputs(shader: Shader, layer: 'ViewIndex' | 'Layer' | undefined): Promise<Shader> {
  const module = new SpirvModule(shader.code);
  const { capabilities } = module;
  for (const { id } of inputVariables(module)) module.annotations.delete(id, Decoration.InputAttachmentIndex);
  replaceInstructions(module, (instruction, code) => {
    if (instruction.op !== Op.ImageRead || !isInputType(module.typeOf(instruction.operands[0]))) return undefined;
    const [image, , ...given] = instruction.operands;
    const [mask = 0] = given;
    const level = [mask | ImageOperands.Lod, module.constant('int', 0)];
    const operands = mask & ImageOperands.Sample ? given : level;
    return code.value(Op.ImageFetch, instruction.type, image, ownTexel(code, layer), ...operands);
  });
  const images = module.globals.filter(({ op }) => op === Op.TypeImage);
  for (const type of images.filter(isInputType)) {
    const [sampledType, , , , multisampled, , format] = type.operands;
    // SPIR-V forbids two equal types. Vulkan ignores an image type's Depth operand, so that can tell this one apart.
    const choices = [0, 2, 1].map((depth) => [
      sampledType,
      Dim['2D'],
      depth,
      layer ? 1 : 0,
      multisampled,
      SAMPLED,
      format,
    ]);
    type.operands =
      choices.find((each) => images.every(({ operands }) => operands.join() !== each.join())) ?? choices[0];
  }
  for (const [old, added] of CAPABILITIES_OF_TEXTURES) if (capabilities.delete(old)) capabilities.add(added);
  if (layer) capabilities.add(layer === 'Layer' ? Capability.Geometry : Capability.MultiView);
  if (layer === 'ViewIndex') module.extensions.add('SPV_KHR_multiview');
  return finishShader(shader, module);
}

/**
 * Gives each `subpassInput` the `input_attachment_index` that Vulkan expects by default, so that a pass never has to
 * change its mapping: the index of the colour target, or none for depth and stencil.
 */
export async function placeInputs(
  shader: Shader,
  sourceByIndex: readonly (InputAttachment | null)[],
): Promise<{ shader: Shader; inputs: LocalInput[] }> {
  const module = new SpirvModule(shader.code);
  const { annotations } = module;
  const used = usedVariables(module);
  const inputs = inputVariables(module)
    .filter(({ id }) => used.has(id))
    .map(({ id }): LocalInput => {
      const type = module.pointeeOf(id);
      const [index = 0] = annotations.get(id, Decoration.InputAttachmentIndex) ?? [];
      const length = isArray(type) ? arrayLength(module, type) : 1;
      const sources = sourceByIndex.slice(index, index + length).filter((source) => source !== null);
      const [first] = sources;
      const [path, input] = [`inputAttachments[${index}]`, `the fragment shader's '${annotations.name(id) || index}'`];
      checkRule(length > 0 && sources.length === length, path, `it names no attachment for ${input}`);
      const isRun = length === 1 || (typeof first === 'number' && sources.every((source, i) => source === first + i));
      checkRule(isRun, path, `${input} is an array, so it reads colour targets that follow one another`);
      if (typeof first === 'number') annotations.set(id, Decoration.InputAttachmentIndex, [first]);
      else annotations.delete(id, Decoration.InputAttachmentIndex);
      const name = `${annotations.name(id)} (${path})`;
      annotations.rename(id, name);
      return { name, sources };
    });
  return { shader: await finishShader(shader, module), inputs };
}
