// Compiles, with no device, what older releases of glslang lack.
import { loadShader } from './node_modules/scoria/dist/shader/index.js';

const COOPERATIVE_MATRIX_2 = `#version 460
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_NV_cooperative_matrix2 : require
layout(binding = 0) buffer Values { float values[]; };
void main() {
  coopmat<float, gl_ScopeWorkgroup, 16, 16, gl_MatrixUseAccumulator> tile;
  coopMatLoadTensorNV(tile, values, 0, createTensorLayoutNV(2));
  coopMatStore(tile, values, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
}`;

const IMAGE_PROCESSING_3 = `#version 460
#extension GL_QCOM_image_processing3 : require
layout(binding = 0) uniform sampler2D source;
layout(binding = 1) buffer Result { vec4 result; };
void main() { result = textureGather4x1QCOM(source, vec2(0.5), 0); }`;

for (const source of [COOPERATIVE_MATRIX_2, IMAGE_PROCESSING_3]) await loadShader(source, 'compute', 'shader');
console.log('compiled');
