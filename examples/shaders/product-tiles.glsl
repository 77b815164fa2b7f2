#version 460
// c = a * b, by GL_NV_cooperative_matrix2. A workgroup takes one tile of c, and the compiler stages a and b for it.
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_NV_cooperative_matrix2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x = THREADS) in;
layout(binding = 0) readonly buffer A { float16_t a[]; };
layout(binding = 1) readonly buffer B { float16_t b[]; };
layout(binding = 2) writeonly buffer C { float16_t c[]; };

void main() {
  // Workgroups that run together take a block of tiles, so that they share their rows and columns in the cache.
  const uint band = min(BAND, SIDE / M), perBand = band * (SIDE / N);
  uint index = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
  uint row = (index / perBand * band + index % band) * M, column = index % perBand / band * N;

  tensorLayoutNV<2> whole = setTensorLayoutDimensionNV(createTensorLayoutNV(2), SIDE, SIDE);
  coopmat<float, gl_ScopeWorkgroup, M, N, gl_MatrixUseAccumulator> sum =
      coopmat<float, gl_ScopeWorkgroup, M, N, gl_MatrixUseAccumulator>(0);
  [[dont_unroll]] for (uint first = 0; first < SIDE; first += K * UNROLL) {
    [[unroll]] for (uint k = 0; k < K * UNROLL; k += K) {
      coopmat<float16_t, gl_ScopeWorkgroup, M, K, gl_MatrixUseA> left;
      coopmat<float16_t, gl_ScopeWorkgroup, K, N, gl_MatrixUseB> right;
      coopMatLoadTensorNV(left, a, 0, sliceTensorLayoutNV(whole, row, M, first + k, K));
      coopMatLoadTensorNV(right, b, 0, sliceTensorLayoutNV(whole, first + k, K, column, N));
      sum = coopMatMulAdd(left, right, sum);
    }
  }
  coopMatStoreTensorNV(coopmat<float16_t, gl_ScopeWorkgroup, M, N, gl_MatrixUseAccumulator>(sum), c, 0,
                       sliceTensorLayoutNV(whole, row, M, column, N));
}
