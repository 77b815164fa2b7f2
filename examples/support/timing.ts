import type { Device, Recorder } from 'scoria';

/** The GPU's time for a frame: the median over a third of a second, in milliseconds. */
export async function timeFrames(gpu: Device, frame: Recorder): Promise<number> {
  const times: number[] = [];
  for (const start = performance.now(); performance.now() - start < 300;) {
    const { timings } = await gpu.submit((cmd) => {
      cmd.time('frame', frame);
    });
    times.push(timings.frame);
  }
  return times.sort((a, b) => a - b)[times.length >> 1];
}
