// Generates mip levels. A blit would skip texels along an odd side, and let the colour under zero alpha show.
import { memoize } from '../base/memoize.js';
import type { Device, Format, GraphicsPipeline, Image, ImageView } from '../index.js';
import fragment from './mipmap.glsl';

const vertex = `#version 450
  void main() { gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, 1); }`;

const pipelinesOf = memoize<Device, Partial<Record<Format, Promise<GraphicsPipeline>>>>(() => ({}));

function pipelineFor(gpu: Device, format: Format): Promise<GraphicsPipeline> {
  const compile = async (): Promise<GraphicsPipeline> =>
    (await gpu.createGraphicsPipeline({ vertex, fragment, targets: [{ format }] })).hide();
  return (pipelinesOf(gpu)[format] ??= compile());
}

export function canGenerateMipmaps(gpu: Device, format: Format): boolean {
  return gpu.adapter.formats[format]?.attachment === true && !/int$|^depth|^stencil/.test(format);
}

/** Fills the levels from `firstLevel` on, in `layers` layers from `firstLayer`. */
export async function generateMipmaps(
  gpu: Device,
  image: Image,
  { firstLevel, firstLayer, layers }: Record<'firstLevel' | 'firstLayer' | 'layers', number>,
  weighByAlpha: boolean,
): Promise<void> {
  if (firstLevel >= image.mipLevels) return;
  if (!canGenerateMipmaps(gpu, image.format)) {
    throw new Error(
      `it has ${firstLevel} of ${image.mipLevels} mip levels, and those of ${image.format} cannot be generated`,
    );
  }
  const pipeline = ['2d', 'cube'].includes(image.dimension) && (await pipelineFor(gpu, image.format));
  const views: ImageView[] = [];
  const done = gpu.submit((cmd) => {
    for (let mipLevel = firstLevel; mipLevel < image.mipLevels; mipLevel++) {
      for (let layer = firstLayer; layer < firstLayer + layers; layer++) {
        const [from, to] = [
          { mipLevel: mipLevel - 1, layer },
          { mipLevel, layer },
        ];
        if (!pipeline) {
          cmd.blit(image, image, { from, to });
          continue;
        }
        const above = image.createView({ ...from, dimension: '2d' });
        views.push(above);
        cmd.render({ color: [{ image, ...to, clear: [0, 0, 0, 0] }] }, (pass) => {
          pass.setPipeline(pipeline);
          pass.bind({ above });
          pass.push({ weighByAlpha: Number(weighByAlpha) });
          pass.draw(3);
        });
      }
    }
  });
  for (const view of views) view.dispose();
  await done;
}
