// Descriptors, push constants and the pairs of image and sampler.
import { UnsupportedError } from '../../base/errors.js';
import { Decoration, Dim, ImageFormat, Op, StorageClass } from '../../binding/generated/spirv.js';
import { type Instruction, isArray, isGather, namesOf, SpirvFault } from '../spirv/instruction.js';
import type { SpirvModule } from '../spirv/module.js';
import type { BindingUse, ImageType, Reflection, Sampling, Shader, ShaderBinding, StructType } from '../types.js';
import type { Reference } from './accesses.js';
import { arrayLength, type DataTypes, numericType } from './data-types.js';
import type { Usage } from './usage.js';

const DESCRIPTORS: readonly number[] = [StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer];
const DIMENSIONS: Partial<Record<number, readonly ImageType['dimension'][]>> = {
  [Dim['1D']]: ['1d', '1d-array'],
  [Dim['2D']]: ['2d', '2d-array'],
  [Dim['3D']]: ['3d'],
  [Dim.Cube]: ['cube', 'cube-array'],
  [Dim.SubpassData]: ['2d'],
};
const STORAGE_IMAGE = 2;

// The VkFormat of each SPIR-V image format. Neither vk.xml nor SPIR-V's grammar has this table.
// prettier-ignore
const VK_FORMATS: Record<keyof typeof ImageFormat, number> = {
  Unknown: 0,
  R8: 9, R8Snorm: 10, R8ui: 13, R8i: 14,
  Rg8: 16, Rg8Snorm: 17, Rg8ui: 20, Rg8i: 21,
  Rgba8: 37, Rgba8Snorm: 38, Rgba8ui: 41, Rgba8i: 42,
  Rgb10A2: 64, Rgb10a2ui: 68, R11fG11fB10f: 122,
  R16: 70, R16Snorm: 71, R16ui: 74, R16i: 75, R16f: 76,
  Rg16: 77, Rg16Snorm: 78, Rg16ui: 81, Rg16i: 82, Rg16f: 83,
  Rgba16: 91, Rgba16Snorm: 92, Rgba16ui: 95, Rgba16i: 96, Rgba16f: 97,
  R32ui: 98, R32i: 99, R32f: 100,
  Rg32ui: 101, Rg32i: 102, Rg32f: 103,
  Rgba32ui: 107, Rgba32i: 108, Rgba32f: 109,
  R64ui: 110, R64i: 111,
};

type Resource = Pick<ShaderBinding, 'kind' | 'block' | 'image' | 'texels'>;

function imageResource(module: SpirvModule, type: Instruction): Resource | undefined {
  const combined = type.op === Op.TypeSampledImage;
  const { op, operands } = combined ? module.get(type.operands[0]) : type;
  const [sampledType, dim, , arrayed, multisampled, sampled, format] = operands;
  if (op !== Op.TypeImage) return undefined;
  const storage = sampled === STORAGE_IMAGE;
  const texels = {
    sampledKind: numericType(module, module.get(sampledType)).kind,
    format: storage ? VK_FORMATS[namesOf(ImageFormat, format)[0] as keyof typeof ImageFormat] : 0,
  };
  if (dim === Dim.Buffer) return { kind: storage ? 'storage-texel-buffer' : 'uniform-texel-buffer', texels };
  const dimension = DIMENSIONS[dim]?.[arrayed];
  if (dimension === undefined) return undefined;
  const image = { dimension, multisampled: multisampled === 1, ...texels };
  if (dim === Dim.SubpassData) return { kind: 'input-attachment', image };
  return { kind: combined ? 'combined-image-sampler' : storage ? 'storage-image' : 'sampled-image', image };
}

export function descriptorVariables(module: SpirvModule): Instruction[] {
  return module.variables().filter(({ operands }) => DESCRIPTORS.includes(operands[0]));
}

/** The instance name, then the block name. */
export function descriptorNames(module: SpirvModule, variable: number): string[] {
  const type = module.innermost(module.pointeeOf(variable));
  const ids = type.op === Op.TypeStruct ? [variable, type.id] : [variable];
  return [...new Set(ids.map((id) => module.annotations.name(id)))].filter(Boolean);
}

/** Where a descriptor variable is bound. */
export function slotOf(module: SpirvModule, variable: number): { set: number; binding: number } {
  const [set, binding] = [Decoration.DescriptorSet, Decoration.Binding].map(
    (decoration) => module.annotations.get(variable, decoration)?.[0] ?? 0,
  );
  return { set, binding };
}

function useOf(module: SpirvModule, { root, path }: Reference): BindingUse {
  return { ...slotOf(module, root), index: path[0] ?? undefined };
}

function reflectSamplings(module: SpirvModule, usage: Usage): Sampling[] {
  return usage.accesses.flatMap(({ target, sampling }) => {
    if (sampling === undefined) return [];
    const { opcode, operand, offsetOrBias } = sampling;
    const [name] = namesOf(Op, opcode);
    return {
      image: useOf(module, target),
      sampler: useOf(module, target.sampler ?? target),
      opcode,
      operand,
      compares: name.includes('Dref'),
      gathers: isGather(opcode),
      needsNormalized: /ImplicitLod|Proj|Dref|QueryLod/.test(name) || isGather(opcode) || offsetOrBias,
    };
  });
}

export function reflectResources(
  module: SpirvModule,
  types: DataTypes,
  usage: Usage,
): Pick<Reflection, 'bindings' | 'samplings' | 'pushConstants'> {
  const { annotations } = module;

  function blockOf(variable: number, type: Instruction): StructType {
    const struct = types.struct(type);
    const members = struct.members.map((member, index) => ({ ...member, used: usage.usesMember(variable, index) }));
    return { ...struct, members };
  }

  function resourceOf({ id, operands }: Instruction, type: Instruction): Resource | undefined {
    if (type.op === Op.TypeSampler) return { kind: 'sampler' };
    if (type.op === Op.TypeAccelerationStructureKHR) return { kind: 'acceleration-structure' };
    if (type.op !== Op.TypeStruct) return imageResource(module, type);
    const storage = operands[0] === StorageClass.StorageBuffer || annotations.has(type.id, Decoration.BufferBlock);
    return { kind: storage ? 'storage-buffer' : 'uniform-buffer', block: blockOf(id, type) };
  }

  function bindingOf(variable: Instruction): ShaderBinding[] {
    const { id } = variable;
    const declared = module.pointeeOf(id);
    const type = isArray(declared) ? module.get(declared.operands[0]) : declared;
    const slot = slotOf(module, id);
    const names = descriptorNames(module, id);
    const resource = resourceOf(variable, type);
    const used = usage.uses(id);
    if (resource === undefined) {
      if (!used) return [];
      const name = names[0] ?? `${slot.set}.${slot.binding}`;
      if (isArray(type)) throw new SpirvFault(`'${name}' is an array of arrays, which Vulkan cannot bind`);
      throw new UnsupportedError(
        `The shader's '${name}' is a kind of resource that scoria does not bind.`,
        'Use a storage buffer or an image.',
      );
    }
    const length = isArray(declared) ? arrayLength(module, declared) : undefined;
    const [written, atomic] = [usage.does('write', id), usage.does('atomic', id)];
    return [{ ...slot, names, ...resource, length, used, written, atomic, readsTexels: usage.does('image-read', id) }];
  }

  const pushes = module.variables(StorageClass.PushConstant);
  const push = pushes.find(({ id }) => usage.uses(id)) ?? pushes.at(0);
  return {
    bindings: descriptorVariables(module).flatMap(bindingOf),
    samplings: reflectSamplings(module, usage),
    pushConstants: push && blockOf(push.id, module.pointeeOf(push.id)),
  };
}

/** A binding of set 0 above all that the shaders declare there, for a rewriting pass to use. */
export function unusedBinding(shaders: readonly Shader[]): number {
  const taken = shaders.flatMap(({ reflection }) => reflection.bindings.filter(({ set }) => set === 0));
  return Math.max(-1, ...taken.map(({ binding }) => binding)) + 1;
}
