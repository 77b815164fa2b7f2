// Leaves shaded once for every 4x4 pixels. `discard` takes whole fragments and leaves steps; a coverage mask, written
// in a known sample order, cuts each pixel on its own.
import { customSampleOrder, type GraphicsPipeline, type ShadingRateState } from 'scoria';
import type { Example } from './support/example.js';

const SIDE = 512;
const LEAVES = 110;
const FORMAT = 'rgba8unorm-srgb';
const BY_COLUMNS = customSampleOrder('4x4', 1, ({ pixelX, pixelY }) => pixelX * 4 + pixelY);

/** The pixels where a panel and the first show different leaves. */
function countMiscut(depths: ArrayLike<number>, panel: number): number {
  let count = 0;
  for (let i = 0; i < SIDE * SIDE; i++) {
    const first = Math.floor(i / SIDE) * 3 * SIDE + (i % SIDE);
    if (Math.abs(depths[first] - depths[first + panel * SIDE]) > 0.5 / LEAVES) count++;
  }
  return count;
}

export default {
  summary: 'leaves at full rate, at 4x4 with discard, and at 4x4 with an alpha test for each pixel',
  async run(context): Promise<void> {
    const { gpu } = context;
    const source = new URL('shaders/leaves.glsl', import.meta.url);
    const create = (defines: Record<string, number>, shadingRate?: ShadingRateState): Promise<GraphicsPipeline> =>
      gpu.createGraphicsPipeline({
        vertex: { source, defines: { VERTEX: 1, LEAVES } },
        fragment: { source, defines },
        primitive: { topology: 'triangle-strip' },
        targets: [{ format: FORMAT }],
        depthStencil: { format: 'depth32float' },
        shadingRate,
      });
    const pipelines = await Promise.all([
      create({}),
      create({}, { palette: ['4x4'] }),
      create({ PER_PIXEL: 1 }, { palette: ['4x4'], sampleOrder: [BY_COLUMNS] }),
    ]);
    const image = gpu.createImage({ width: 3 * SIDE, height: SIDE, format: FORMAT });
    const depth = gpu.createImage({ width: 3 * SIDE, height: SIDE, format: 'depth32float' });
    await gpu.submit((cmd) => {
      cmd.render({ color: [{ image, clear: [0.75, 0.83, 0.88, 1] }], depth: { image: depth, clear: 1 } }, (pass) => {
        pipelines.forEach((pipeline, panel) => {
          pass.setPipeline(pipeline);
          pass.setViewport(panel * SIDE, 0, SIDE, SIDE);
          pass.draw(4, LEAVES);
        });
      });
    });
    const { data } = await depth.read();
    console.log(
      `  pixels cut unlike full rate: ${countMiscut(data, 1)} with discard, ${countMiscut(data, 2)} with the mask`,
    );
    await context.save('foliage', image);
    for (const each of [...pipelines, image, depth]) each.dispose();
  },
} satisfies Example;
