// Finds the resize at the start of a chain, which a decoder can do in part or in whole.
import type { Rect, Size } from './graph.js';
import type { Step } from './steps/step.js';

export interface LeadingResize {
  /** What the crops before it leave of the input. */
  readonly region: Rect;
  /** The size that it scales that region to. */
  readonly scaled: Size;
  /** The chain for an input that holds just the region, at any size. */
  readonly steps: readonly Step[];
}

/** Undefined if a step other than a crop comes first. */
export function leadingResize(steps: readonly Step[], size: Size): LeadingResize | undefined {
  let region: Rect = { x: 0, y: 0, width: size.width, height: size.height };
  for (const [index, { cropOf, resolveSize }] of steps.entries()) {
    if (resolveSize) {
      const { scaled, step } = resolveSize(region);
      return { region, scaled, steps: [step, ...steps.slice(index + 1)] };
    }
    if (!cropOf) break;
    const kept = cropOf(region);
    region = { ...kept, x: region.x + kept.x, y: region.y + kept.y };
  }
  return undefined;
}
