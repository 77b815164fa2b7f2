// The push constants of a dispatch: `Job` in glsl/common.glsl.
import type { Pass, Rect } from './graph.js';

// Where its members start, in words.
const JOB = { region: 0, bounds: 4, places: 12, targetPlace: 20, integers: 24, floats: 28, words: 32 };

function corners({ x, y, width, height }: Rect): number[] {
  return [x, y, x + width - 1, y + height - 1];
}

/**
 * `needs` is what the kernel may read of each input, in the coordinates of that input's picture. `inputs` and `target`
 * are the rectangles that the bound memory holds.
 */
export function packJob(
  pass: Pass,
  region: Rect,
  needs: readonly Rect[],
  inputs: readonly Rect[],
  target: Rect,
): Int32Array {
  const job = new Int32Array(JOB.words);
  job.set(corners(region), JOB.region);
  inputs.forEach((held, i) => {
    const { x, y } = pass.inputs[i];
    job.set(corners(needs[i]), JOB.bounds + i * 4);
    job.set([x - held.x, y - held.y, held.width], JOB.places + i * 4);
  });
  job.set([-target.x, -target.y, target.width], JOB.targetPlace);
  job.set(pass.integers ?? [], JOB.integers);
  new Float32Array(job.buffer).set(pass.floats ?? [], JOB.floats);
  return job;
}
