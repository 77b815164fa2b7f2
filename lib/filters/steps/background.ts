// The colour that pads a picture, or shows through it in a format with no alpha.
import { checkArray, checkNumber } from '../../base/check.js';
import { srgbToLinear } from '../../base/srgb.js';
import { type ColorSpace, hasAlpha, type Layout } from '../layout.js';
import { over } from '../passes/per-pixel.js';
import type { Step } from './step.js';

/** sRGB and alpha, each from 0 to 1. */
export type Background = readonly number[];

export function checkBackground(background: readonly number[]): Background {
  const color = checkArray(background, 'background', 3, 4).map((c, i) => checkNumber(c, `background[${i}]`, 0, 255));
  return [...color, 255].slice(0, 4).map((value) => value / 255);
}

export function inWorkingSpace([red, green, blue, alpha]: Background, working: ColorSpace): number[] {
  const color = [red, green, blue].map((value) => (working.transfer === 'linear' ? srgbToLinear(value) : value));
  return [...color.map((value) => (working.premultiplied ? value * alpha : value)), alpha];
}

/** Adds colour or alpha to plain pixels, if the background needs it. */
export function withChannelsFor(layout: Layout, [red, green, blue, alpha]: Background): Layout {
  if (layout.format) return layout;
  const grey = layout.order.startsWith('y') && red === green && green === blue;
  return { ...layout, order: `${grey ? 'y' : 'rgb'}${hasAlpha(layout) || alpha < 1 ? 'a' : ''}` };
}

/** Makes the picture opaque. The background's own alpha is ignored. */
export function flatten(background: Background): Step {
  const opaque = background.with(3, 1);
  return {
    key: `flatten ${opaque.join()}`,
    mixes: true,
    apply: (input, { working }) => over(input, inWorkingSpace(opaque, working)),
    widen: (layout) => withChannelsFor(layout, opaque),
  };
}
