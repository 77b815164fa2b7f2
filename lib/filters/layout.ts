// How pixels are stored, and what their numbers mean.
import type { Format } from '../index.js';

/** `'none'` is for unorm formats, whose values are never converted. */
export type Transfer = 'srgb' | 'linear' | 'none';

/** What the numbers in a pixel mean. */
export interface ColorSpace {
  readonly transfer: Transfer;
  readonly premultiplied: boolean;
}

/** For each order of channels: GLSL that turns `c` into RGBA, and GLSL that turns it back. `y` is grey. */
export const ORDERS = {
  y: ['vec4(c.xxx, 1)', 'c'],
  ya: ['c.xxxy', 'c.xwww'],
  r: ['vec4(c.x, 0, 0, 1)', 'c'],
  rg: ['vec4(c.xy, 0, 1)', 'c'],
  rgb: ['vec4(c.xyz, 1)', 'c'],
  rgba: ['c', 'c'],
  bgra: ['c.zyxw', 'c.zyxw'],
} as const;

export type Order = keyof typeof ORDERS;

export interface Layout extends ColorSpace {
  /** One letter for each channel. */
  readonly order: Order;
  /** The bits in each channel: 8 and 16 are unsigned and normalised, and 32 is a float. */
  readonly bits: 8 | 16 | 32;
  /** Absent for plain pixels, which have only `channels`. */
  readonly format?: Format;
}

export const PLAIN_ORDERS = ['y', 'ya', 'rgb', 'rgba'] as const;

/** The formats that filters can write. A half float's layout is that of its `Pixels`. */
export const FORMAT_LAYOUTS: Readonly<Partial<Record<string, Layout>>> = Object.fromEntries(
  [
    ...['r', 'rg', 'rgba'].flatMap((order) => ['8unorm', '16unorm', '16float', '32float'].map((type) => order + type)),
    ...['rgba8unorm-srgb', 'bgra8unorm', 'bgra8unorm-srgb'],
  ].map((format): [string, Layout] => {
    const [, order, bits, type] = /^(\D+)(\d+)(.*)$/.exec(format) as RegExpExecArray;
    const transfer = type === 'float' ? 'linear' : type === 'unorm' ? 'none' : 'srgb';
    const stored = type === 'float' ? 32 : Number(bits);
    return [format, { order, bits: stored, transfer, premultiplied: false, format } as Layout];
  }),
);

export function hasAlpha({ order }: Layout): boolean {
  return order.endsWith('a');
}

export function pixelBytes({ order, bits }: Layout): number {
  return (order.length * bits) / 8;
}

/** The layout of pictures between passes. */
export function floatLayout({ transfer, premultiplied }: ColorSpace): Layout {
  return { order: 'rgba', bits: 32, transfer, premultiplied };
}

/** The format through which a shader writes an image of this one. */
export function storageFormat(format: Format): Format {
  return /^(rgba|bgra)8/.test(format) ? 'rgba8unorm' : format;
}
