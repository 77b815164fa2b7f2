// Reads what a ray-tracing shader passes to the others, and keeps its choice of them inside the binding table.
import { checkRule } from '../base/check.js';
import { UnsupportedError } from '../base/errors.js';
import {
  callTree,
  clampIndex,
  DataTypes,
  finishShader,
  Op,
  replaceInstructions,
  type Shader,
  sizeOf,
  SpirvModule,
  StorageClass,
  type StructType,
  usedVariables,
} from '../shader/index.js';

export interface RayShader {
  readonly shader: Shader;
  /** The option that held it. */
  readonly path: string;
  readonly traces: boolean;
  /** Its `shaderRecordEXT` block. */
  readonly record: StructType | undefined;
  /** The size of the largest variable that it uses in a storage class. */
  bytesIn(storageClass: number): number;
}

/** The operands that choose a miss shader and a callable one. */
const [MISS_INDEX, CALLABLE_INDEX] = [5, 0];

/**
 * Clamps a miss index to the empty entry after the miss shaders, and a callable index to the last callable, since Vulkan
 * allows no empty one. Returns whether it changed the module.
 */
function clampChoices(module: SpirvModule, path: string, missCount: number, callableCount: number): boolean {
  let changed = false;
  replaceInstructions(
    module,
    ({ op, operands }, code) => {
      if (op !== Op.TraceRayKHR && op !== Op.ExecuteCallableKHR) return undefined;
      const isMiss = op === Op.TraceRayKHR;
      const [list, at, count] = isMiss ? ['miss', MISS_INDEX, missCount] : ['callable', CALLABLE_INDEX, callableCount];
      const index = module.integerValue(operands[at]) ?? 0;
      checkRule(
        index < count || (isMiss && count === 0),
        path,
        `it runs ${list}[${index}], but the pipeline has ${count}`,
      );
      const clamped = clampIndex(code, operands[at], isMiss ? count + 1 : count);
      changed ||= clamped !== operands[at];
      operands[at] = clamped;
      return undefined;
    },
    callTree(module),
  );
  return changed;
}

export async function prepareShader(
  shader: Shader,
  path: string,
  missCount: number,
  callableCount: number,
): Promise<RayShader> {
  const module = new SpirvModule(shader.code);
  const [types, used] = [new DataTypes(module), usedVariables(module)];
  const variablesIn = (storageClass: number): number[] =>
    module.variables(storageClass).flatMap(({ id }) => (used.has(id) ? id : []));
  const record = variablesIn(StorageClass.ShaderRecordBufferKHR)
    .map((id) => types.struct(module.pointeeOf(id)))
    .at(0);
  if (record?.members.some(({ type }) => type.kind === 'array' && type.length === 0)) {
    throw new UnsupportedError(`The record of ${path} ends in an array with no length.`, 'Give the array a length.');
  }
  return {
    shader: clampChoices(module, path, missCount, callableCount) ? await finishShader(shader, module) : shader,
    path,
    traces: callTree(module).some(({ body }) => body.some(({ op }) => op === Op.TraceRayKHR)),
    record,
    bytesIn: (storageClass) =>
      Math.max(0, ...variablesIn(storageClass).map((id) => sizeOf(types.of(module.pointeeOf(id))))),
  };
}

/** Which shader calls which is known only at run time, but a payload larger than any that is passed is always wrong. */
export function checkPassedData(shaders: readonly RayShader[]): void {
  const pairs = [
    ['payload', StorageClass.RayPayloadKHR, StorageClass.IncomingRayPayloadKHR],
    ['callable data', StorageClass.CallableDataKHR, StorageClass.IncomingCallableDataKHR],
  ] as const;
  for (const [what, outgoing, incoming] of pairs) {
    const given = Math.max(...shaders.map((each) => each.bytesIn(outgoing)));
    for (const each of given > 0 ? shaders : []) {
      const taken = each.bytesIn(incoming);
      checkRule(taken <= given, each.path, `its ${what} has ${taken} bytes, but no shader passes more than ${given}`);
    }
  }
}
