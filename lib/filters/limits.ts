import { ValidationError } from '../base/errors.js';
import type { Size } from './graph.js';

/** What filters refuse to go past. Only `pixels` can be raised, by the option `maxPixels`. */
export const FILTER_LIMITS = Object.freeze({
  pixels: 2 ** 28,
  side: 2 ** 17,
  sigma: 1000,
  radius: 4096,
  /** Along each side of a 2D kernel. */
  kernelSide: 255,
  steps: 256,
});

/** `what` names the picture, for the message. */
export function checkSize({ width, height }: Size, maxPixels: number, path: string, what: string): void {
  const refuse = (limit: string): never => {
    throw new ValidationError(path, `${what} is ${width}x${height}, past the limit of ${limit}`);
  };
  if (Math.max(width, height) > FILTER_LIMITS.side) refuse(`${FILTER_LIMITS.side} pixels a side`);
  if (width * height > maxPixels) refuse(`${maxPixels} pixels; the option maxPixels raises it`);
}
