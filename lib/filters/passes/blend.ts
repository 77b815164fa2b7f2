// How a filtered pixel is scaled, and how much of the unfiltered one is added to it.

/** The factors of the two pixels, each as [colour, alpha]. */
export interface Blend {
  readonly filtered: readonly [number, number];
  readonly unfiltered: readonly [number, number];
}

/** The filtered pixel alone. */
export const FILTERED: Blend = { filtered: [1, 1], unfiltered: [0, 0] };

/** Whether the kernel has to read the unfiltered pixel. */
export function blends({ unfiltered }: Blend): boolean {
  return unfiltered[0] !== 0 || unfiltered[1] !== 0;
}

/** As blend.glsl reads it. */
export function blendFactors({ filtered, unfiltered }: Blend): number[] {
  return [...filtered, ...unfiltered];
}
