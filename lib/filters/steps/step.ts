import type { Context, Picture, Rect, Size } from '../graph.js';
import type { Layout } from '../layout.js';
import type { Convolution } from '../passes/convolve.js';

/** One step of a filter, with its options checked and copied. */
export interface Step {
  /** Names the step and all its options. Steps with equal keys share plans, so they must do the same. */
  readonly key: string;
  /** Whether it computes new colours. A chain in which nothing does passes its pixels through exactly. */
  readonly mixes: boolean;
  /** Whether it may give infinities or NaNs from finite pixels. */
  readonly unbounded?: boolean;
  /** Adds its passes to the graph. */
  apply(input: Picture, context: Context): Picture;
  /** For a step that is a convolution: the 2D kernels that do it in turn, for the hardware's weight sampling. */
  readonly convolutions?: () => readonly Convolution[];
  /** The result's layout, where it needs channels that the input may lack. */
  widen?(layout: Layout): Layout;
  /** For a crop: what it keeps of an input of `size`. */
  readonly cropOf?: (size: Size) => Rect;
  /** For a resize that was given a background. A JPEG is laid over it too. */
  readonly background?: readonly number[];
  /** For a resize: the size that it scales an input of `size` to, and a step that does the same from any size. */
  readonly resolveSize?: (size: Size) => { scaled: Size; step: Step };
}
