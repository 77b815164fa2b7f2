// Generates mip levels. A blit is by far the cheapest to record, but it skips texels along an odd side and lets the
// colour under zero alpha show. Such levels are drawn.
import { memoize } from '../base/memoize.js';
import type { Device, Format, GraphicsPipeline, Image, ImageView } from '../index.js';
import fragment from './mipmap.glsl';

export type Layers = Record<'layer' | 'layers', number>;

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

/** Fills the levels from `firstLevel` on, and resolves when the GPU has done that and all earlier work. */
export async function generateMipmaps(
  gpu: Device,
  image: Image,
  { layer: firstLayer, layers }: Layers,
  firstLevel: number,
  weighByAlpha: boolean,
): Promise<void> {
  if (firstLevel >= image.mipLevels) return gpu.idle();
  if (!canGenerateMipmaps(gpu, image.format)) {
    throw new Error(
      `it has ${firstLevel} of ${image.mipLevels} mip levels, and those of ${image.format} cannot be generated`,
    );
  }
  // Only 2D layers can be drawn. For the rest, a blit has to do.
  const canDraw = image.dimension === '2d' || image.dimension === 'cube';
  const halvesEvenly = (size: number, level: number): boolean => size >> level <= 1 || (size >> level) % 2 === 0;
  const blitAverages = !weighByAlpha && gpu.adapter.formats[image.format]?.filterable === true;
  const blitsFrom = (level: number): boolean =>
    !canDraw || (blitAverages && halvesEvenly(image.width, level) && halvesEvenly(image.height, level));
  const sourceLevels = Array.from({ length: image.mipLevels - firstLevel }, (_, i) => firstLevel - 1 + i);
  const pipeline = sourceLevels.every(blitsFrom) ? undefined : await pipelineFor(gpu, image.format);
  const views: ImageView[] = [];
  const done = gpu.submit((cmd) => {
    for (const level of sourceLevels) {
      if (!pipeline || blitsFrom(level)) {
        const [from, to] = [level, level + 1].map((mipLevel) => ({ mipLevel, layer: firstLayer, layers }));
        cmd.blit(image, image, { from, to });
        continue;
      }
      for (let layer = firstLayer; layer < firstLayer + layers; layer++) {
        const above = image.createView({ mipLevel: level, layer, dimension: '2d' });
        views.push(above);
        cmd.render({ color: [{ image, mipLevel: level + 1, layer, clear: [0, 0, 0, 0] }] }, (pass) => {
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
