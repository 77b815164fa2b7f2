// The sizes that a primitive's rate and a palette's entry give together.
import { createFrame, createPipeline, RATED_ROWS } from './frames.js';
import { readSamples } from './samples.js';
import { COARSE } from './scenes.js';

const ENTRIES = ['1x1', ...COARSE];
const CODES = [0, 1, 2, 4, 5, 6, 8, 9, 10];
const ROWS = 11;

/** A row for each of `CODES`, with a size for each of `ENTRIES`; and the path that the pipeline took. */
export async function drawCombined(gpu, primitive, samples) {
  const vertex = { source: RATED_ROWS, constants: { ROWS } };
  const pipeline = await createPipeline(gpu, { palette: ENTRIES, primitive }, { vertex, samples });
  const width = 16 * ENTRIES.length;
  const image = createFrame(gpu, width, 4 * ROWS, { samples });
  const data = Uint8Array.from({ length: ENTRIES.length * 3 }, (_, i) => i % ENTRIES.length);
  const shadingRateImage = gpu.createImage({
    width: ENTRIES.length,
    height: 3,
    format: 'r8uint',
    usage: ['shading-rate'],
    data,
  });
  await gpu.submit((cmd) =>
    cmd.render({ color: [{ image }], shadingRateImage }, (pass) => {
      pass.setPipeline(pipeline);
      for (const code of CODES) pass.draw(3, 1, 0, code);
    }),
  );
  const values = await readSamples(gpu, image);
  for (const each of [image, shadingRateImage]) each.dispose();
  const sizeAt = (x, y) =>
    values
      .subarray((y * width + x) * samples * 4)
      .subarray(2, 4)
      .join('x');
  const rows = CODES.map((code) => ENTRIES.map((_, entry) => sizeAt(16 * entry + 9, 4 * code + 2)).join(' '));
  return { rows, path: pipeline.shadingRatePath };
}
