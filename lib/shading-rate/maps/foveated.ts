import { checkArray, checkNumber, checkOptions } from '../../base/check.js';
import { PALETTE_SIZE, TEXEL_SIZE } from '../rates.js';
import { type FrameSize, texelsFor } from './rate-map.js';

/** Where an eye looks, in pixels from the top left. */
export interface GazePoint {
  x: number;
  y: number;
}

/** The options of `foveatedRates`. */
export interface FoveationOptions extends FrameSize {
  /** Default: the centre. */
  gaze?: GazePoint | readonly GazePoint[];
  /** In pixels, rising: where index 1 starts, then 2, and so on. Default: a quarter and a half of the shorter side. */
  radii?: readonly number[];
}

/** Palette indices, as options for `createImage`. */
export interface RateMap {
  width: number;
  height: number;
  format: 'r8uint';
  usage: ['shading-rate'];
  data: Uint8Array;
}

const MAX_GAZE_POINTS = 256;

function checkGaze(point: GazePoint, path: string): GazePoint {
  const { x, y } = checkOptions(point, path, ['x', 'y']);
  return { x: checkNumber(x, `${path}.x`), y: checkNumber(y, `${path}.y`) };
}

/**
 * Rings of palette indices around the gaze, from 0 at the middle. A tile takes the index of its point that is nearest
 * to any gaze point. The default radii suit the palette `['1x1', '2x2', '4x4']`.
 * @example const rates = gpu.createImage(foveatedRates({ width: 1920, height: 1080, gaze: { x: 900, y: 500 } }));
 */
export function foveatedRates(options: FoveationOptions): RateMap {
  const { width, height } = texelsFor(checkOptions(options, '', ['width', 'height', 'gaze', 'radii']));
  const shorter = Math.min(options.width, options.height);
  const { gaze = { x: options.width / 2, y: options.height / 2 } } = options;
  const points = Array.isArray(gaze)
    ? checkArray<GazePoint>(gaze, 'gaze', 1, MAX_GAZE_POINTS).map((point, i) => checkGaze(point, `gaze[${i}]`))
    : [checkGaze(gaze as GazePoint, 'gaze')];
  const radii = checkArray(options.radii ?? [shorter / 4, shorter / 2], 'radii', 1, PALETTE_SIZE - 1);
  radii.forEach((radius, i) => checkNumber(radius, `radii[${i}]`, i === 0 ? 0 : radii[i - 1]));

  const gap = (texel: number, at: number): number =>
    Math.max(0, Math.abs((texel + 0.5) * TEXEL_SIZE - at) - TEXEL_SIZE / 2);
  const data = new Uint8Array(width * height);
  for (let i = 0; i < data.length; i++) {
    let nearest = Infinity;
    for (const { x, y } of points)
      nearest = Math.min(nearest, gap(i % width, x) ** 2 + gap(Math.floor(i / width), y) ** 2);
    while (data[i] < radii.length && nearest > radii[data[i]] ** 2) data[i]++;
  }
  return { width, height, format: 'r8uint', usage: ['shading-rate'], data };
}
