// The SPIR-V pass of both paths: each image-processing instruction becomes a call to a routine.
import type { PipelineDraft } from '../../core/index.js';
import {
  callTree,
  type Code,
  declareImageOperations,
  finishShader,
  IMAGE_OPERATIONS,
  imageInstructionsOf,
  Linker,
  loadRoutines,
  Op,
  removeUnusedHandles,
  replaceInstructions,
  SpirvModule,
} from '../../shader/index.js';
import type { StandIns } from '../stand-ins.js';
import { type Support, usesImageProcessing } from '../support.js';
import { type Call, describeCall } from './calls.js';
import { HiddenBindings } from './hidden-bindings.js';
import { writeRoutine } from './routine.js';
import { checkBound, checkConstantSize } from './rules.js';

/** Integers may come signed, and an index in any width. */
function toUnsigned(code: Code, value: number, components: number): number {
  const { id, op, operands } = code.module.typeOf(value);
  const type = code.module.numericType('uint', components);
  return id === type
    ? value
    : code.value(op === Op.TypeInt && operands[0] !== 32 ? Op.UConvert : Op.Bitcast, type, value);
}

function writeCall(code: Code, routine: number, { operation, operands, values }: Call): number {
  const { module } = code;
  const indices = operands.flatMap(({ image, sampler }) => [image.index, sampler.index]);
  const elements = [0, 1, 2, 3].map((at) => toUnsigned(code, indices[at] ?? module.constant('uint', 0), 1));
  const args = operation.operands.includes('integer') ? values.map((value) => toUnsigned(code, value, 2)) : values;
  return code.call(routine, code.value(Op.CompositeConstruct, module.numericType('uint', 4), ...elements), ...args);
}

export async function rewriteShaders(draft: PipelineDraft, support: Support, standIns: StandIns): Promise<void> {
  for (const opcode of IMAGE_OPERATIONS.keys()) draft.ownSamplings.add(opcode);
  const hidden = new HiddenBindings(draft);

  for (const [at, shader] of draft.shaders.entries()) {
    if (!usesImageProcessing(shader)) continue;
    const module = new SpirvModule(shader.code);
    module.functions = callTree(module);
    const calls = new Map<number, [number, Call]>();
    const routines = new Map<string, number>();
    for (const instruction of imageInstructionsOf(module)) {
      const call = describeCall(module, instruction);
      checkConstantSize(module, call, support, shader.name);
      draft.checks.push((bound, nameOf) => checkBound(call, support, bound, nameOf));
      for (const { role, image } of call.operands) if (role === 'weights') draft.anyDimension.add(image.slot);
      const source = writeRoutine(call, support, hidden, standIns);
      if (!routines.has(source)) {
        routines.set(source, new Linker(module, await loadRoutines(source, 'compute')).get('enter'));
      }
      calls.set(instruction.id, [routines.get(source)!, call]);
    }
    replaceInstructions(module, ({ id }, code) => {
      const found = calls.get(id);
      return found && writeCall(code, ...found);
    });
    removeUnusedHandles(module);
    declareImageOperations(module);
    draft.shaders[at] = await finishShader(shader, module);
  }
}
