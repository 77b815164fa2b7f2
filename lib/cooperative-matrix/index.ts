// Checks a shader's cooperative matrices against the adapter's shapes, since a driver crashes on any other. This folder
// loads only for a device that has asked for them.
import { checkLimit } from '../base/check.js';
import { UnsupportedError } from '../base/errors.js';
import type { ValidationMessage } from '../binding/index.js';
import { type Extension, type ExtensionHost, STAGES } from '../core/index.js';
import { callTree, type Instruction, Op, type Shader, SpirvModule } from '../shader/index.js';
import { type MatrixShape, queryShapes } from './shapes.js';

export interface CooperativeMatrices {
  readonly extension: Extension;
  readonly shapes: readonly MatrixShape[];
}

type Role = 'a' | 'b' | 'c' | 'result';

interface Matrix {
  readonly type: string;
  readonly scope: MatrixShape['scope'] | 'other';
  readonly rows: number;
  readonly columns: number;
  readonly roles: readonly Role[];
}

// By SPIR-V's Scope, CooperativeMatrixUse and FPEncoding.
const SCOPES: Partial<Record<number, Matrix['scope']>> = { 2: 'workgroup', 3: 'subgroup' };
const ROLES: readonly (readonly Role[])[] = [['a'], ['b'], ['c', 'result']];
const ENCODINGS: Partial<Record<number, string>> = { 0: 'bfloat16', 4214: 'floate4m3', 4215: 'floate5m2' };
// A flag of OpCooperativeMatrixMulAddKHR. The four bits below it say which of a, b, c and the result are signed.
const SATURATES = 0x10;

function matrixOf(module: SpirvModule, { operands: [component, ...sizes] }: Instruction): Matrix {
  const [scope, rows, columns, use] = sizes.map((id) => module.integerValue(id) ?? 0);
  const { op, operands } = module.get(component);
  const [bits, variant] = operands;
  const type = op === Op.TypeFloat ? (ENCODINGS[variant] ?? `float${bits}`) : `${variant ? '' : 'u'}int${bits}`;
  return { type, scope: SCOPES[scope] ?? 'other', rows, columns, roles: ROLES.at(use) ?? [] };
}

function fits(shape: MatrixShape, role: Role, { type, scope, rows, columns }: Matrix): boolean {
  const [height, width] = [role === 'b' ? shape.k : shape.m, role === 'a' ? shape.k : shape.n];
  const sizeFits = shape.flexible ? rows % height === 0 && columns % width === 0 : rows === height && columns === width;
  return sizeFits && shape.scope === scope && shape[role] === type;
}

function describe({ type, rows, columns, scope }: Matrix): string {
  return `${rows}x${columns} ${type} (${scope})`;
}

function checkShader(host: ExtensionHost, allShapes: readonly MatrixShape[], shader: Shader): void {
  const { stage, name, reflection } = shader;
  if (!reflection.capabilities.some((names) => names.includes('CooperativeMatrixKHR'))) return;
  const { adapter } = host;
  const lacking = (what: string): UnsupportedError =>
    new UnsupportedError(
      `The ${stage} shader (${name}) has ${what}, which ${adapter.name} lacks.`,
      'See `gpu.matrixShapes` for the sizes and types that it has.',
    );
  if (!((adapter.properties.cooperativeMatrixSupportedStages ?? 0) & STAGES[stage].bit)) {
    throw new UnsupportedError(
      `${adapter.name} has no cooperative matrices in ${stage} shaders.`,
      'Use a compute shader.',
    );
  }
  const invocations = reflection.workgroupSize.reduce((product, side) => product * side);
  const shapes = allShapes.filter(({ workgroupInvocations = invocations }) => workgroupInvocations === invocations);
  const module = new SpirvModule(shader.code);
  const matrices = module.globals
    .filter(({ op }) => op === Op.TypeCooperativeMatrixKHR)
    .map((type) => matrixOf(module, type));
  for (const matrix of matrices) {
    if (matrix.scope === 'workgroup')
      host.requireFeature('cooperativeMatrixWorkgroupScope', 'A matrix of a whole workgroup');
    const fitting = shapes.filter((shape) => matrix.roles.some((role) => fits(shape, role, matrix)));
    const inGroup = matrix.scope === 'workgroup' ? ` in a workgroup of ${invocations}` : '';
    if (fitting.length === 0) throw lacking(`a ${describe(matrix)} matrix as the operand ${matrix.roles[0]}${inGroup}`);
    if (!fitting.every(({ flexible }) => flexible)) continue;
    const limit = adapter.properties.cooperativeMatrixFlexibleDimensionsMaxDimension ?? 0;
    checkLimit('shader', 'the side of a cooperative matrix', Math.max(matrix.rows, matrix.columns), limit);
  }
  if (matrices.some(({ scope }) => scope === 'workgroup')) {
    const reserved = adapter.properties.cooperativeMatrixWorkgroupScopeReservedSharedMemory ?? 0;
    const limit = host.limits.maxComputeSharedMemorySize - reserved;
    checkLimit('shader', "shared memory beside a workgroup's matrices, in bytes,", reflection.sharedMemoryBytes, limit);
  }
  for (const { op, type, operands } of callTree(module).flatMap(({ body }) => body)) {
    if (op !== Op.CooperativeMatrixMulAddKHR) continue;
    const flags = operands.at(3) ?? 0;
    // Here the instruction says which integers are signed, and the types do not.
    const terms = [...operands.slice(0, 3).map((id) => module.typeOf(id)), module.get(type)].map((each, i) => {
      const matrix = matrixOf(module, each);
      return { ...matrix, type: matrix.type.replace(/^u?int/, flags & (1 << i) ? 'int' : 'uint') };
    });
    const matches = (shape: MatrixShape): boolean =>
      shape.saturates === ((flags & SATURATES) !== 0) && ROLES.flat().every((role, i) => fits(shape, role, terms[i]));
    const [a, b, c] = terms.map(describe);
    if (!shapes.some(matches)) throw lacking(`the ${flags & SATURATES ? 'saturating ' : ''}product ${a} * ${b} + ${c}`);
  }
}

/** The validation layer mistakes a matrix's access to a buffer for an image's layout transition, and reports a hazard. */
function isFalseAlarm({ id, text }: ValidationMessage): boolean {
  return id.startsWith('SYNC-HAZARD') && /hazard detected.* VkBuffer /.test(text) && text.includes('layout transition');
}

export function attachCooperativeMatrices(host: ExtensionHost): CooperativeMatrices {
  const shapes = queryShapes(host);
  return {
    shapes,
    extension: {
      isFalseAlarm,
      shaders: ({ shaders }) => shaders.forEach((shader) => checkShader(host, shapes, shader)),
    },
  };
}
