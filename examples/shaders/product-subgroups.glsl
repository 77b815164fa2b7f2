#version 460
// c = a * b, by GL_KHR_cooperative_matrix. A subgroup takes 4 by 4 of the adapter's own M by N tiles.
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_control_flow_attributes : require

#define EACH(i) [[unroll]] for (uint i = 0; i < 4; i++)
#define SUM(type) coopmat<type, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>

layout(local_size_x = THREADS) in;
layout(binding = 0) readonly buffer A { float16_t a[]; };
layout(binding = 1) readonly buffer B { float16_t b[]; };
layout(binding = 2) writeonly buffer C { float16_t c[]; };

void main() {
  const int byRows = gl_CooperativeMatrixLayoutRowMajor;
  uint row = gl_WorkGroupID.y * 4 * M, column = gl_WorkGroupID.x * 4 * N;
  SUM(float) sums[4][4];
  EACH(i) EACH(j) sums[i][j] = SUM(float)(0);
  for (uint k = 0; k < SIDE; k += K) {
    coopmat<float16_t, gl_ScopeSubgroup, M, K, gl_MatrixUseA> left;
    coopmat<float16_t, gl_ScopeSubgroup, K, N, gl_MatrixUseB> right[4];
    EACH(j) coopMatLoad(right[j], b, k * SIDE + column + j * N, SIDE, byRows);
    EACH(i) {
      coopMatLoad(left, a, (row + i * M) * SIDE + k, SIDE, byRows);
      EACH(j) sums[i][j] = coopMatMulAdd(left, right[j], sums[i][j]);
    }
  }
  EACH(i) EACH(j) coopMatStore(SUM(float16_t)(sums[i][j]), c, (row + i * M) * SIDE + column + j * N, SIDE, byRows);
}
