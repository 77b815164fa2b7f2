/** It takes the macro THREADS. */
export const glsl = (text) => `#version 460
  #extension GL_KHR_memory_scope_semantics : require
  #extension GL_KHR_cooperative_matrix : require
  #extension GL_EXT_shader_explicit_arithmetic_types : require
  ${text}
  layout(local_size_x = THREADS) in;`;

export const typeOf = (type, rows, columns, use, scope = 'subgroup') =>
  `coopmat<${type}_t, gl_Scope${scope === 'subgroup' ? 'Subgroup' : 'Workgroup'}, ${rows}, ${columns}, gl_MatrixUse${use}>`;

/** C = A * B + 1, for one of `gpu.matrixShapes`. */
export function productOf({ m, n, k, a, b, result, scope, saturates }) {
  const sum = typeOf(result, m, n, 'Accumulator', scope);
  return glsl(`layout(binding = 0) readonly buffer A { ${a}_t a[]; };
    layout(binding = 1) readonly buffer B { ${b}_t b[]; };
    layout(binding = 2) buffer C { ${result}_t c[]; };
    void main() {
      ${typeOf(a, m, k, 'A', scope)} left;
      ${typeOf(b, k, n, 'B', scope)} right;
      coopMatLoad(left, a, 0, ${k}, 0);
      coopMatLoad(right, b, 0, ${n}, 0);
      const int operands = ${saturates ? 'gl_MatrixOperandsSaturatingAccumulation' : 0};
      coopMatStore(coopMatMulAdd(left, right, ${sum}(1), operands), c, 0, ${n}, 0);
    }`);
}
