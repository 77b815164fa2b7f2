// Checks of single pixels and of rectangles, against colours written in the test.
import { AssertionError } from 'node:assert';
import { types } from 'node:util';
import { checkArray, checkInteger, checkNumber, checkOptions, expected } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import { Image } from '../index.js';
import { Differences } from './differences.js';
import { checkPicture, type LayerOption, type Picture, readRaster } from './picture.js';

/** A number for each channel, in RGBA order and in the units of the picture's array: 0 to 255 for 8-bit formats. */
export type ExpectedColor = ArrayLike<number> | number;

/** The options of `expectPixel`. */
export interface ProbeOptions extends LayerOption {
  /** How far each channel may be off. Default: 0. */
  tolerance?: number;
}

/** The options of `expectRegion`. */
export interface RegionOptions extends ProbeOptions {
  /** How many pixels may be further off. Default: 0. */
  maxDifferingPixels?: number;
}

/** A rectangle of a picture. What is left out reaches to its edge, so `{}` is all of it. */
export interface Area {
  x?: number;
  y?: number;
  width?: number;
  height?: number;
}

type Expectation = ExpectedColor | ((x: number, y: number) => ExpectedColor);

function checkColor(color: ExpectedColor, channels: number): ArrayLike<number> {
  const values = typeof color === 'number' ? [color] : color;
  const isList = Array.isArray(values) || types.isTypedArray(values);
  const hasChannels = isList && values.length === channels;
  if (hasChannels && Array.from(values).every((value) => typeof value === 'number')) return values;
  throw expected('color', channels === 1 ? 'a number' : `${channels} numbers`, color);
}

/** NaN is infinitely far from everything but itself. */
function distance(a: number, b: number): number {
  const amount = Object.is(a, b) ? 0 : Math.abs(a - b);
  return Number.isNaN(amount) ? Infinity : amount;
}

async function probe(
  picture: Picture,
  area: Required<Area>,
  color: Expectation,
  options: RegionOptions,
): Promise<void> {
  const tolerance = checkNumber(options.tolerance ?? 0, 'tolerance', 0);
  const allowed = checkInteger(options.maxDifferingPixels ?? 0, 'maxDifferingPixels');
  const { layer } = options;
  const { width, layers, channels, data } = await readRaster(picture, layer, area);
  if (layers > 1) throw new ValidationError('picture', `it has ${layers} layers; choose one with the option \`layer\``);
  // Of an image, only the area has been read.
  const origin = picture instanceof Image ? area : { x: 0, y: 0 };
  const startOf = (x: number, y: number): number => ((y - origin.y) * width + x - origin.x) * channels;
  const flat = typeof color === 'function' ? undefined : checkColor(color, channels);
  const wantedAt = (x: number, y: number): ArrayLike<number> =>
    typeof color === 'function' ? checkColor(color(x, y), channels) : (flat as ArrayLike<number>);
  const round = types.isFloat32Array(data) ? Math.fround : Number;
  const differences = new Differences();
  for (let y = area.y; y < area.y + area.height; y++) {
    for (let x = area.x; x < area.x + area.width; x++) {
      const wanted = wantedAt(x, y);
      const start = startOf(x, y);
      let amount = 0;
      for (let c = 0; c < channels; c++) amount = Math.max(amount, distance(data[start + c], round(wanted[c])));
      if (amount > tolerance) differences.add(x, y, amount);
    }
  }
  if (differences.count <= allowed) return;
  const worst = differences.describeWorst((x, y) => [data.subarray(startOf(x, y), startOf(x + 1, y)), wantedAt(x, y)]);
  const total = area.width * area.height;
  const extent = differences.describeExtent(total, `by more than ${tolerance}`, allowed);
  const message = total === 1 ? `Pixel ${worst} (tolerance ${tolerance})` : `${extent}. The worst: ${worst}`;
  throw new AssertionError({ message: layer === undefined ? message : `Layer ${layer}: ${message}` });
}

/**
 * Rejects unless the pixel at `[x, y]` has that colour. Row 0 is the top.
 * @example await expectPixel(frame, [32, 32], [255, 102, 0, 255], { tolerance: 1 });
 */
export async function expectPixel(
  picture: Picture,
  position: readonly [x: number, y: number],
  color: ExpectedColor,
  options: ProbeOptions = {},
): Promise<void> {
  const { width, height } = checkPicture(picture);
  const [x, y] = checkArray(position, 'position', 2, 2);
  checkInteger(x, 'position[0]', 0, width - 1);
  checkInteger(y, 'position[1]', 0, height - 1);
  await probe(picture, { x, y, width: 1, height: 1 }, color, checkOptions(options, '', ['layer', 'tolerance']));
}

/**
 * Rejects unless a rectangle has one colour, or at each pixel the colour that a function of its place gives.
 * @example await expectRegion(frame, { x: 8, y: 8, width: 16, height: 16 }, [0, 0, 0, 255]);
 */
export async function expectRegion(
  picture: Picture,
  area: Area,
  color: ExpectedColor | ((x: number, y: number) => ExpectedColor),
  options: RegionOptions = {},
): Promise<void> {
  const size = checkPicture(picture);
  checkOptions(area, 'area', ['x', 'y', 'width', 'height']);
  const x = checkInteger(area.x ?? 0, 'area.x', 0, size.width - 1);
  const y = checkInteger(area.y ?? 0, 'area.y', 0, size.height - 1);
  const width = checkInteger(area.width ?? size.width - x, 'area.width', 1, size.width - x);
  const height = checkInteger(area.height ?? size.height - y, 'area.height', 1, size.height - y);
  await probe(
    picture,
    { x, y, width, height },
    color,
    checkOptions(options, '', ['layer', 'tolerance', 'maxDifferingPixels']),
  );
}
