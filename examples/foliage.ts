// Alpha-tested leaves, shaded once for every 4x4 pixels. `discard` drops whole fragments, so their outlines turn blocky.
// Two things keep them sharp: a depth pre-pass at full rate, or a coverage mask that is written in a known sample order.
import { type CoarseRate, customSampleOrder, type GraphicsPipeline, type GraphicsPipelineOptions } from 'scoria';
import type { Example } from './support/example.js';

const SIDE = 512;
const LEAVES = 110;
const FORMAT = 'rgba8unorm-srgb';

/** Counts the pixels where a panel shows another leaf than the first panel, which is at full rate. */
function countMiscut(depths: ArrayLike<number>, panel: number, panels: number): number {
  let count = 0;
  for (let i = 0; i < SIDE * SIDE; i++) {
    const first = Math.floor(i / SIDE) * panels * SIDE + (i % SIDE);
    if (Math.abs(depths[first] - depths[first + panel * SIDE]) > 0.5 / LEAVES) count++;
  }
  return count;
}

export default {
  summary: 'leaves at full rate, and at 4x4 with discard, after a depth pre-pass, and with a coverage mask',
  async run(context): Promise<void> {
    const { gpu } = context;
    const source = new URL('shaders/leaves.glsl', import.meta.url);
    const create = (
      defines: Record<string, number>,
      options?: Partial<GraphicsPipelineOptions>,
    ): Promise<GraphicsPipeline> =>
      gpu.createGraphicsPipeline({
        vertex: { source, defines: { VERTEX: 1, LEAVES } },
        fragment: { source, defines },
        primitive: { topology: 'triangle-strip' },
        targets: [{ format: FORMAT }],
        depthStencil: { format: 'depth32float' },
        ...options,
      });
    const palette = gpu.shadingRate.fitPalette(['4x4']);
    const byColumns = customSampleOrder(palette[0] as CoarseRate, 1, ({ pixelX, pixelY }) => pixelX * 4 + pixelY);
    const equal = { format: 'depth32float', depthCompare: 'equal', depthWriteEnabled: false } as const;
    // AMD's GPUs shade every pixel of a shader that writes a mask, so the pre-pass is the way to save work on them.
    const hasMasks = gpu.shadingRate.path !== 'khr' || gpu.adapter.properties.fragmentShadingRateWithShaderSampleMask;
    const panels = await Promise.all(
      [
        [create({})],
        [create({}, { shadingRate: { palette } })],
        [
          create({}, { targets: [{ format: FORMAT, writeMask: 0 }] }),
          create({ UNCUT: 1 }, { depthStencil: equal, shadingRate: { palette } }),
        ],
        ...(hasMasks ? [[create({ PER_PIXEL: 1 }, { shadingRate: { palette, sampleOrder: [byColumns] } })]] : []),
      ].map((pipelines) => Promise.all(pipelines)),
    );
    const image = gpu.createImage({ width: panels.length * SIDE, height: SIDE, format: FORMAT });
    const depth = gpu.createImage({ width: panels.length * SIDE, height: SIDE, format: 'depth32float' });
    await gpu.submit((cmd) => {
      cmd.render({ color: [{ image, clear: [0.75, 0.83, 0.88, 1] }], depth: { image: depth, clear: 1 } }, (pass) => {
        panels.forEach((pipelines, panel) => {
          pass.setViewport(panel * SIDE, 0, SIDE, SIDE);
          for (const pipeline of pipelines) {
            pass.setPipeline(pipeline);
            pass.draw(4, LEAVES);
          }
        });
      });
    });
    const { data } = await depth.read();
    const miscut = (panel: number): number => countMiscut(data, panel, panels.length);
    console.log(
      `  pixels cut unlike full rate: ${miscut(1)} with discard${hasMasks ? `, ${miscut(3)} with the mask` : ''}`,
    );
    await context.save('foliage', image);
    for (const each of [...panels.flat(), image, depth]) each.dispose();
  },
} satisfies Example;
