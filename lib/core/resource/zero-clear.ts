import { recordClear } from '../format/clear-value.js';
import type { Claim } from '../queue/lifetimes.js';
import type { Queue } from '../queue/queue.js';
import type { ImageShape } from './image-shape.js';

/** Puts a clear of a whole image, which must not be compressed, on the queue. */
export function clearToZero(queue: Queue, image: Claim, { info, mipLevels, layers }: ImageShape): void {
  const range = { aspectMask: info.aspects, levelCount: mipLevels, layerCount: layers };
  queue.tracker.use(image, true);
  recordClear(queue.stream, image.handle, info, [0, 0, 0, 0], range);
  queue.commit();
}
