import type { Bindings, CommandEncoder, Device, Format, Image, PushValues } from 'scoria';

/** Draws a fragment shader over the whole of `target`. */
export type ScreenPass = (cmd: CommandEncoder, target: Image, bind: Bindings, push?: PushValues) => void;

const VERTEX = `#version 450
layout(location = 0) out vec2 uv;
void main() {
  uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
  gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
}`;

/** `fragment` may read `uv` at location 0, which runs from 0 to 1 across the target. */
export async function createScreenPass(gpu: Device, format: Format, fragment: string): Promise<ScreenPass> {
  const pipeline = await gpu.createGraphicsPipeline({ vertex: VERTEX, fragment, targets: [{ format }] });
  return (cmd, target, bind, push) =>
    cmd.render({ color: [{ image: target, clear: [0, 0, 0, 0] }] }, (pass) => {
      pass.setPipeline(pipeline);
      pass.bind(bind);
      if (push) pass.push(push);
      pass.draw(3);
    });
}
