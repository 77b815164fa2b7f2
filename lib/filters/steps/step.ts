import type { Context, Picture, Rect, Size } from '../graph.js';
import type { Layout } from '../layout.js';
import type { Convolution } from '../passes/convolve.js';

/** One link of a chain, with its options checked and copied. */
export interface Step {
  /** Whether it computes new colours. A chain in which nothing does passes its pixels through exactly. */
  readonly mixes: boolean;
  /** Whether it may give infinities or NaNs from finite pixels. */
  readonly unbounded?: boolean;
  apply(input: Picture, context: Context): Picture;
  /** The same filter as a series of 2D kernels, where it is one. */
  readonly convolutions?: readonly Convolution[];
  /** The result's layout, where it needs channels that the input may lack. */
  widen?(layout: Layout): Layout;
  /** For a crop: what it keeps of an input of `size`. */
  readonly cropOf?: (size: Size) => Rect;
  /** For a resize that was given one. */
  readonly background?: readonly number[];
  /** For a resize: the size that it scales an input of `size` to, and a step that does the same from any size. */
  readonly settle?: (size: Size) => { scaled: Size; step: Step };
}
