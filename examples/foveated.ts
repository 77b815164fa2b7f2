// Shades a scene finely where the eye looks and coarsely elsewhere, and compares it with the same scene at full rate.
// A depth pre-pass with no rate comes first, so that nothing hidden is shaded.
import {
  createRateOverlay,
  foveatedRates,
  fragmentSize,
  type GraphicsPipeline,
  type Recorder,
  type RenderPass,
} from 'scoria';
import type { Example } from './support/example.js';
import { timeFrames } from './support/timing.js';

const [WIDTH, HEIGHT] = [1600, 900];
const FORMAT = 'rgba8unorm-srgb';
const SPHERES = 20;
const RINGS = 20;
const FINISHES = [
  [0.95, 0.93, 0.9, 1],
  [0.85, 0.06, 0.05, 0],
  [1, 0.7, 0.28, 1],
  [0.02, 0.45, 0.5, 0],
  [0.9, 0.86, 0.8, 0],
  [0.95, 0.5, 0.36, 1],
];

/** One large sphere, and the rest in a spiral around it. */
function spiral(): number[][] {
  return Array.from({ length: SPHERES }, (_, i) => {
    const radius = i === 0 ? 1.35 : 0.26 + 0.4 * ((i * 0.755) % 1) ** 2;
    const [angle, distance] = [i * 2.39996 + 1.3, i === 0 ? 0 : 1.35 + 0.92 * Math.sqrt(i)];
    return [1.15 * distance * Math.cos(angle), radius, 0.8 * distance * Math.sin(angle) + 0.6, radius];
  });
}

function describeError(exact: ArrayLike<number>, foveated: ArrayLike<number>): string {
  let [absolute, squared] = [0, 0];
  for (let i = 0; i < exact.length; i++) {
    absolute += Math.abs(exact[i] - foveated[i]);
    squared += (exact[i] - foveated[i]) ** 2;
  }
  // Alpha never differs.
  const count = exact.length * 0.75;
  const decibels = 10 * Math.log10(255 ** 2 / (squared / count));
  return `${(absolute / count).toFixed(2)} of 255 on average, ${decibels.toFixed(1)} dB PSNR`;
}

export default {
  summary: 'a 3D scene shaded finely only where the eye looks, with its rate map',
  async run(context): Promise<void> {
    const { gpu } = context;
    const source = new URL('shaders/spheres.glsl', import.meta.url);
    const palette = gpu.shadingRate.fitPalette(['1x1', '2x2', '4x4']);
    const vertex = { source, defines: { SPHERES, RINGS, VERTEX: 1 } };
    const options = {
      vertex,
      fragment: { source, defines: { SPHERES } },
      targets: [{ format: FORMAT }],
      depthStencil: { format: 'depth32float', depthCompare: 'equal', depthWriteEnabled: false },
    } as const;
    const [prePass, fullRate, foveated, overlay] = await Promise.all([
      gpu.createGraphicsPipeline({ vertex, depthStencil: { format: 'depth32float' } }),
      gpu.createGraphicsPipeline(options),
      gpu.createGraphicsPipeline({ ...options, shadingRate: { palette } }),
      createRateOverlay(gpu, { format: FORMAT }),
    ]);
    const map = foveatedRates({ width: WIDTH, height: HEIGHT, gaze: { x: 800, y: 448 }, radii: [296, 568] });
    const rates = gpu.createImage(map);
    const image = gpu.createImage({ width: WIDTH, height: HEIGHT, format: FORMAT });
    const depth = gpu.createImage({ width: WIDTH, height: HEIGHT, format: 'depth32float' });
    const spheres = spiral();
    const Scene = { spheres, finishes: spheres.map((_, i) => FINISHES[i % FINISHES.length]), aspect: WIDTH / HEIGHT };

    const drawScene = (pass: RenderPass, pipeline: GraphicsPipeline, rows: number): void => {
      pass.setPipeline(pipeline);
      pass.setScissorRect(0, 0, WIDTH, rows);
      pass.bind({ Scene });
      pass.draw(12 * RINGS * RINGS, SPHERES);
      // The floor and the sky.
      pass.draw(6, 2, 0, SPHERES);
    };
    const frame =
      (pipeline: GraphicsPipeline, rows = HEIGHT): Recorder =>
      (cmd) => {
        cmd.render({ depth: { image: depth, clear: 1 } }, (pass) => drawScene(pass, prePass, rows));
        const color = [{ image, clear: [0, 0, 0, 0] }] as const;
        cmd.render({ color, depth: { image: depth }, shadingRateImage: rates }, (pass) =>
          drawScene(pass, pipeline, rows),
        );
      };
    // A software driver compiles on the first draw.
    for (const pipeline of [fullRate, foveated]) await gpu.submit(frame(pipeline, 1));
    const fullTime = await timeFrames(gpu, frame(fullRate));
    const exact = await image.read();
    const foveatedTime = await timeFrames(gpu, frame(foveated));
    const picture = await image.read();
    await gpu.submit((cmd) => {
      overlay.draw(cmd, { image, shadingRateImage: rates, palette, opacity: 0.15 });
    });

    const path = foveated.shadingRatePath;
    const areas = palette.map((rate) => fragmentSize(rate)).map(({ width, height }) => width * height);
    const share = map.data.reduce((sum, index) => sum + 1 / areas[index], 0) / map.data.length;
    console.log(`  fragments  ${Math.round(share * 100)}% of full rate's, on the '${path}' path`);
    console.log(
      `  speed-up   ${(fullTime / foveatedTime).toFixed(2)}x (${fullTime.toFixed(1)} ms to ${foveatedTime.toFixed(1)} ms)` +
        (path === 'emulated' ? '; emulation gives the picture, not the saving' : ''),
    );
    console.log(`  error      ${describeError(exact.data, picture.data)}`);
    await Promise.all([context.save('foveated', picture), context.save('foveated-rates', image)]);
    for (const each of [prePass, fullRate, foveated, overlay, rates, image, depth]) each.dispose();
  },
} satisfies Example;
