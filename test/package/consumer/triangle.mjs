const vertex = `#version 450
const vec2 corners[] = { vec2(0.1, -0.8), vec2(0.8, 0.8), vec2(-0.8, 0.6) };
layout(location = 0) out vec3 tint;
void main() { gl_Position = vec4(corners[gl_VertexIndex], 0, 1); tint = mat3(1)[gl_VertexIndex]; }`;
const fragment = `#version 450
layout(location = 0) in vec3 tint;
layout(location = 0) out vec4 color;
void main() { color = vec4(tint, 1); }`;

export async function drawTriangle(gpu) {
  const image = gpu.createImage({ width: 64, height: 64, format: 'rgba8unorm' });
  const pipeline = await gpu.createGraphicsPipeline({ vertex, fragment, targets: [{ format: 'rgba8unorm' }] });
  await gpu.submit((cmd) => {
    cmd.render({ color: [{ image, clear: [0, 0, 0, 1] }] }, (pass) => {
      pass.setPipeline(pipeline);
      pass.draw(3);
    });
  });
  pipeline.dispose();
  return image;
}
