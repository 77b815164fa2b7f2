const source = (multisampled) => `#version 450
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform texture2D${multisampled ? 'MS' : ''}Array image;
layout(binding = 1) writeonly buffer Result { vec4 values[]; };
layout(push_constant) uniform Push { ivec3 size; int samples; };
void main() {
  ivec3 at = ivec3(gl_GlobalInvocationID);
  if (any(greaterThanEqual(at, size))) return;
  for (int i = 0; i < samples; i++) values[((at.z * size.y + at.y) * size.x + at.x) * samples + i] = texelFetch(image, at, i);
}`;

const kernels = new WeakMap();

/** Four floats for each sample of each pixel of each layer. */
export async function readSamples(gpu, image) {
  const { width, height, layers, samples } = image;
  if (!kernels.has(gpu)) {
    kernels.set(gpu, Promise.all([false, true].map((many) => gpu.createComputePipeline({ shader: source(many) }))));
  }
  const kernel = (await kernels.get(gpu))[Number(samples > 1)];
  const Result = gpu.createBuffer({ size: width * height * layers * samples * 16 });
  const groups = [Math.ceil(width / 8), Math.ceil(height / 8), layers];
  const push = { size: [width, height, layers], samples };
  const [, bytes] = await Promise.all([
    gpu.submit((cmd) => cmd.dispatch(kernel, { groups, bind: { image, Result }, push })),
    Result.read(),
  ]);
  Result.dispose();
  return new Float32Array(bytes.slice().buffer);
}

export function hasSampleCount(gpu, samples) {
  return ['rgba32float', 'depth32float'].every((format) => gpu.adapter.formats[format].sampleCounts.includes(samples));
}
