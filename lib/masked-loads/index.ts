// lavapipe runs both sides of a branch under a mask, but ignores the mask for a load whose address is the same in every
// invocation. So `if (pointer != null) load(pointer)` crashes the process. On such a driver, each address has a zero
// added to it that the compiler takes to differ between invocations.
import type { Extension, ExtensionHost } from '../core/index.js';
import {
  BuiltIn,
  Capability,
  type Code,
  Decoration,
  finishShader,
  type Instruction,
  isAccessChain,
  Op,
  raiseVersion,
  replaceInstructions,
  type Shader,
  SPIRV_1_3,
  SpirvModule,
  StorageClass,
} from '../shader/index.js';

/** An input that differs between invocations. Ray stages take the launch id, as a trace may change the subgroup's. */
function varyingInput(module: SpirvModule, { stage }: Shader): number {
  const { annotations, capabilities } = module;
  const isRayStage = /^(rayGeneration|intersection|anyHit|closestHit|miss|callable)$/.test(stage);
  const builtIn = isRayStage ? BuiltIn.LaunchIdKHR : BuiltIn.SubgroupLocalInvocationId;
  const own = module
    .variables(StorageClass.Input)
    .find(({ id }) => annotations.get(id, Decoration.BuiltIn)?.[0] === builtIn);
  if (own) return own.id;
  const type = module.pointerType(StorageClass.Input, module.numericType('uint', isRayStage ? 3 : 1));
  const variable = module.addGlobal(Op.Variable, type, [StorageClass.Input]);
  annotations.set(variable, Decoration.BuiltIn, [builtIn]);
  if (stage === 'fragment') annotations.set(variable, Decoration.Flat);
  if (isRayStage) return variable;
  raiseVersion(module, SPIRV_1_3);
  capabilities.add(Capability.GroupNonUniform);
  return variable;
}

/** `n * (n + 1) & 1`, which is always zero, though the compiler cannot tell. */
function varyingZero(code: Code, input: number): number {
  const { module } = code;
  const [uint, one] = [module.numericType('uint'), module.constant('uint', 1)];
  const isVector = module.pointeeOf(input).op === Op.TypeVector;
  const number = code.load(isVector ? code.access(input, module.constant('uint', 0)) : input);
  const product = code.value(Op.IMul, uint, number, code.value(Op.IAdd, uint, number, one));
  return code.value(Op.BitwiseAnd, uint, product, one);
}

/** The access chains that lead to a pointer, outermost first, and the pointer that they start from. */
function chainsOf(module: SpirvModule, pointer: number): { root: number; chains: Instruction[] } {
  const chains: Instruction[] = [];
  let root = pointer;
  for (; isAccessChain(module.get(root)); root = module.get(root).operands[0]) chains.unshift(module.get(root));
  return { root, chains };
}

function maskLoads(shader: Shader): Promise<Shader> {
  const module = new SpirvModule(shader.code);
  const input = varyingInput(module, shader);
  module.capabilities.add(Capability.Int64);
  const wide = module.type(Op.TypeInt, 64, 0);
  replaceInstructions(module, ({ op, operands }, code) => {
    const at = op === Op.Load ? 0 : op === Op.CopyMemory ? 1 : -1;
    if (at < 0 || module.typeOf(operands[at]).operands[0] !== StorageClass.PhysicalStorageBuffer) return undefined;
    // A matrix's layout belongs to the struct that holds it, so the zero is added before any step into that.
    const { root, chains } = chainsOf(module, operands[at]);
    const zero = code.value(Op.UConvert, wide, varyingZero(code, input));
    const address = code.value(Op.IAdd, wide, code.value(Op.ConvertPtrToU, wide, root), zero);
    operands[at] = chains.reduce(
      (base, chain) => code.value(chain.op, chain.type, base, ...chain.operands.slice(1)),
      code.value(Op.ConvertUToPtr, module.get(root).type, address),
    );
    return undefined;
  });
  return finishShader(shader, module);
}

export function maskedLoads({ quirks }: ExtensionHost): Extension {
  if (!quirks.loadsInSkippedBranches) return {};
  return {
    async shaders({ shaders }) {
      for (const [at, shader] of shaders.entries())
        if (shader.reflection.addressAccess !== 'none') shaders[at] = await maskLoads(shader);
    },
  };
}
