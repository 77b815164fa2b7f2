// Multiplies a vector by matrices of each shape and layout, in each kind of block. After an edit, run:
//   glslangValidator -V -D -S comp -e main matrices.hlsl -o matrices.spv
struct Joint {
  float weight;
  float3x3 turn;
};

[[vk::binding(0)]] cbuffer Scene {
  float4x4 square;
  row_major float4x4 squareByRows;
  column_major float2x3 wide;
  row_major float3x2 tall;
  float3x4 bones[2];
  Joint joints[2];
};
[[vk::binding(1)]] StructuredBuffer<float2x4> list;
[[vk::binding(2)]] RWStructuredBuffer<float4> results;

[[vk::push_constant]] cbuffer Push {
  row_major float2x4 pushed;
};

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  float4 v = float4(1, 10, 100, 1000);
  results[0] = mul(square, v);
  results[1] = mul(squareByRows, v);
  results[2] = float4(mul(wide, v.xyz), 0, 0);
  results[3] = float4(mul(tall, v.xy), 0);
  // An index that is not constant gets clamped, so the module is reflected after a rewrite.
  results[4] = float4(mul(bones[id.x + 1], v), 0);
  results[5] = float4(mul(joints[1].turn, v.xyz), joints[1].weight);
  results[6] = float4(mul(list[1], v), 0, 0);
  results[7] = float4(mul(pushed, v), 0, 0);
}
