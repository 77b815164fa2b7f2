// Where the types in SPIR-V from HLSL and Slang differ from those in the source.
import type { Instruction } from '../spirv/instruction.js';
import type { SpirvModule } from '../spirv/module.js';
import type { DataType, NumericType } from '../types.js';

/** Values of SPIR-V's `SourceLanguage`. */
const LANGUAGES: readonly number[] = Object.values({ hlsl: 5, slang: 11 });
/** Ids from the registry of SPIR-V generators. glslang has one id for both GLSL and HLSL, so it cannot be listed. */
const GENERATORS: readonly number[] = Object.values({ dxc: 14, slang: 40 });

/** Slang names its wrappers like `_MatrixStorage_float3x4_ColMajorstd140` and `_Array_std430_uint6`. */
const MATRIX_WRAPPER = /^_MatrixStorage_\w+?\dx\d(_ColMajor)?/;
const ARRAY_WRAPPER = /^_Array_(std140|std430|natural|c|default)_/;

/**
 * Whether the source was HLSL or Slang. There `m[i]` is a row, and in SPIR-V it is a column, so their compilers
 * declare the transpose of each matrix. A module whose `OpSource` is stripped or `Unknown` is known by its compiler.
 */
export function isFromHlsl({ sourceLanguage, generator }: SpirvModule): boolean {
  return sourceLanguage ? LANGUAGES.includes(sourceLanguage) : GENERATORS.includes(generator >>> 16);
}

/** The same numbers in the same bytes, with rows and columns exchanged. */
export function transposed(matrix: NumericType): NumericType {
  const { rows, columns, rowStride, columnStride } = matrix;
  return { ...matrix, rows: columns, columns: rows, rowStride: columnStride, columnStride: rowStride };
}

/** Whether Slang added this struct around a matrix or an array in a block. */
export function isSlangWrapper(module: SpirvModule, { id, operands }: Instruction): boolean {
  const name = module.annotations.name(id);
  return operands.length === 1 && (MATRIX_WRAPPER.test(name) || ARRAY_WRAPPER.test(name));
}

/**
 * The matrix that a struct's member stands for, if the struct is Slang's wrapper of one. The member is an array of
 * vectors, and only the struct's name says whether they are columns or rows.
 */
export function slangMatrix(structName: string, member: DataType): NumericType | undefined {
  const match = MATRIX_WRAPPER.exec(structName);
  if (!match || member.kind !== 'array' || !('rows' in member.element)) return undefined;
  const asColumns = { ...member.element, columns: member.length, columnStride: member.stride };
  const matrix = match[1] ? asColumns : transposed(asColumns);
  // One row is described as a vector, as other compilers declare it.
  return matrix.rows === 1 ? transposed(matrix) : matrix;
}
