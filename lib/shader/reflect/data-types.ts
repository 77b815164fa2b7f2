// SPIR-V types as the layouts that callers fill.
import { Decoration, Op } from '../../binding/generated/spirv.js';
import { SHADER_LIMITS } from '../limits.js';
import { type Instruction, isArray, SpirvFault } from '../spirv/instruction.js';
import type { SpirvModule } from '../spirv/module.js';
import type { DataType, NumericType, StructType } from '../types.js';
import { isFromHlsl, isSlangWrapper, slangMatrix, transposed } from './hlsl.js';

/** The value of an integer constant that gives a size. */
export function sizeValue(module: SpirvModule, id: number): number {
  const value = module.integerValue(id);
  if (value === undefined) throw new SpirvFault('a size does not fold to a constant of 32 bits');
  return value;
}

/** 0 for a runtime array. */
export function arrayLength(module: SpirvModule, { op, operands }: Instruction): number {
  return op === Op.TypeArray ? sizeValue(module, operands[1]) : 0;
}

/** Refuses types that nest so deep that a walk through them could overflow the stack. */
export function checkTypeDepth(module: SpirvModule): void {
  const depths = new Map<number, number>();
  for (const type of module.globals) {
    if (!isArray(type) && type.op !== Op.TypeStruct) continue;
    const depth = 1 + type.operands.reduce((deepest, id) => Math.max(deepest, depths.get(id) ?? 0), 0);
    if (depth > SHADER_LIMITS.typeDepth) {
      throw new SpirvFault(`arrays and structs nest deeper than the limit of ${SHADER_LIMITS.typeDepth}`);
    }
    depths.set(type.id, depth);
  }
}

/** A scalar, a vector or a tightly packed matrix. A boolean counts as 32 bits, and a device address as 64. */
export function numericType(module: SpirvModule, { op, operands }: Instruction): NumericType {
  if (op === Op.TypeVector) return { ...numericType(module, module.get(operands[0])), rows: operands[1] };
  if (op === Op.TypeMatrix) {
    const column = numericType(module, module.get(operands[0]));
    return { ...column, columns: operands[1], columnStride: column.rows * column.rowStride };
  }
  const sized = op === Op.TypeInt || op === Op.TypeFloat;
  const bits = (sized ? operands[0] : op === Op.TypePointer ? 64 : 32) as NumericType['bits'];
  const kind = op === Op.TypeFloat ? 'float' : op === Op.TypeInt && operands[1] === 1 ? 'int' : 'uint';
  return { kind, bits, rows: 1, columns: 1, rowStride: bits / 8, columnStride: 0 };
}

/** The bytes up to the end of the last number, with no padding after it. */
export function sizeOf(type: DataType): number {
  if (type.kind === 'struct') return type.size;
  if (type.kind === 'array') return type.length === 0 ? 0 : (type.length - 1) * type.stride + sizeOf(type.element);
  return (type.columns - 1) * type.columnStride + (type.rows - 1) * type.rowStride + type.bits / 8;
}

interface MatrixLayout {
  readonly stride: number | undefined;
  readonly rowMajor: boolean;
}

function withLayout(matrix: NumericType, layout: MatrixLayout | undefined): NumericType {
  if (layout?.stride === undefined) return matrix;
  return layout.rowMajor
    ? { ...matrix, rowStride: layout.stride, columnStride: matrix.rowStride }
    : { ...matrix, columnStride: layout.stride };
}

/**
 * Describes a module's types as its source language sees them. Those with no explicit layout, as in shared memory,
 * come out tightly packed.
 */
export class DataTypes {
  readonly #structs = new Map<number, StructType>();

  constructor(private readonly module: SpirvModule) {}

  of(type: Instruction, matrix?: MatrixLayout): DataType {
    const { module } = this;
    if (type.op === Op.TypeStruct) {
      const struct = this.struct(type);
      return isSlangWrapper(module, type) ? struct.members[0].type : struct;
    }
    if (isArray(type)) {
      const element = this.of(module.get(type.operands[0]), matrix);
      const stride = module.annotations.get(type.id, Decoration.ArrayStride)?.[0] ?? sizeOf(element);
      return { kind: 'array', element, length: arrayLength(module, type), stride };
    }
    const numeric = numericType(module, type);
    if (type.op !== Op.TypeMatrix) return numeric;
    const laidOut = withLayout(numeric, matrix);
    return isFromHlsl(module) ? transposed(laidOut) : laidOut;
  }

  struct({ id, operands }: Instruction): StructType {
    const known = this.#structs.get(id);
    if (known) return known;
    const { annotations } = this.module;
    let end = 0;
    const members = operands.map((member, index) => {
      const stored = this.of(this.module.get(member), {
        stride: annotations.get(id, Decoration.MatrixStride, index)?.[0],
        rowMajor: annotations.has(id, Decoration.RowMajor, index),
      });
      const type = slangMatrix(annotations.name(id), stored) ?? stored;
      const offset = annotations.get(id, Decoration.Offset, index)?.[0] ?? end;
      const size = sizeOf(type);
      end = Math.max(end, offset + size);
      return { name: annotations.name(id, index) || String(index), offset, size, type, used: true };
    });
    const struct: StructType = { kind: 'struct', members, size: end };
    this.#structs.set(id, struct);
    return struct;
  }
}
