import { checkArray, checkInteger, checkNumber, checkOptions } from '../../base/check.js';
import { PALETTE_SIZE, TEXEL_SIZE } from '../rates.js';
import { type FrameSize, MAX_LAYERS, texelsFor } from './rate-map.js';

/** Where an eye looks, in pixels from the top left. */
export interface GazePoint {
  x: number;
  y: number;
}

/** The rings of one layer. */
export interface Foveation {
  /** Default: the centre. */
  gaze?: GazePoint | readonly GazePoint[];
  /** In pixels, rising: where index 1 starts, then 2, and so on. Default: a quarter and a half of the shorter side. */
  radii?: readonly number[];
}

/** The options of `foveatedRates`. */
export interface FoveationOptions extends FrameSize, Foveation {
  /** One for each view, or how many. What a layer leaves out, it takes from the options beside this one. Default: 1. */
  layers?: number | readonly Foveation[];
}

/** Palette indices, as options for `createImage`. */
export interface RateMap {
  width: number;
  height: number;
  layers: number;
  format: 'r8uint';
  usage: ['shading-rate'];
  data: Uint8Array;
}

const MAX_GAZE_POINTS = 256;
/** Over all layers. It is what one layer of the largest frame has. */
const MAX_TILES = 2 ** 24;

function checkGaze(point: GazePoint, path: string): GazePoint {
  const { x, y } = checkOptions(point, path, ['x', 'y']);
  return { x: checkNumber(x, `${path}.x`), y: checkNumber(y, `${path}.y`) };
}

/** One layer's indices. */
function ringsOf(frame: FrameSize, given: Foveation, pathOf: (option: keyof Foveation) => string): Uint8Array {
  const { width, height } = texelsFor(frame);
  const shorter = Math.min(frame.width, frame.height);
  const { gaze = { x: frame.width / 2, y: frame.height / 2 }, radii = [shorter / 4, shorter / 2] } = given;
  const [gazePath, radiiPath] = [pathOf('gaze'), pathOf('radii')];
  const points = Array.isArray(gaze)
    ? checkArray<GazePoint>(gaze, gazePath, 1, MAX_GAZE_POINTS).map((point, i) => checkGaze(point, `${gazePath}[${i}]`))
    : [checkGaze(gaze as GazePoint, gazePath)];
  checkArray(radii, radiiPath, 1, PALETTE_SIZE - 1).forEach((radius, i) =>
    checkNumber(radius, `${radiiPath}[${i}]`, i === 0 ? 0 : radii[i - 1]),
  );

  // Along one axis, the distance from a point to the nearest pixel of a tile.
  const gap = (texel: number, at: number): number =>
    Math.max(0, Math.abs((texel + 0.5) * TEXEL_SIZE - at) - TEXEL_SIZE / 2);
  const data = new Uint8Array(width * height);
  for (let i = 0; i < data.length; i++) {
    let nearest = Infinity;
    for (const { x, y } of points)
      nearest = Math.min(nearest, gap(i % width, x) ** 2 + gap(Math.floor(i / width), y) ** 2);
    while (data[i] < radii.length && nearest > radii[data[i]] ** 2) data[i]++;
  }
  return data;
}

/**
 * Rings of palette indices around the gaze, from 0 at the middle. A tile takes the index of its point that is nearest
 * to any gaze point. The default radii suit the palette `['1x1', '2x2', '4x4']`.
 * @example const rates = gpu.createImage(foveatedRates({ width: 1920, height: 1080, gaze: { x: 900, y: 500 } }));
 * @example const eyes = gpu.createImage(foveatedRates({ ...size, layers: [{ gaze: left }, { gaze: right }] }));
 */
export function foveatedRates(options: FoveationOptions): RateMap {
  const { width, height } = texelsFor(checkOptions(options, '', ['width', 'height', 'gaze', 'radii', 'layers']));
  const { layers: given = 1 } = options;
  const layers =
    typeof given === 'number'
      ? Array<Foveation>(checkInteger(given, 'layers', 1, MAX_LAYERS)).fill({})
      : checkArray(given, 'layers', 1, MAX_LAYERS);
  checkInteger(width * height * layers.length, 'width * height * layers, in tiles', 1, MAX_TILES);
  const data = new Uint8Array(width * height * layers.length);
  layers.forEach((layer, i) => {
    const { gaze = options.gaze, radii = options.radii } = checkOptions(layer, `layers[${i}]`, ['gaze', 'radii']);
    const pathOf = (option: keyof Foveation): string =>
      layer[option] === undefined ? option : `layers[${i}].${option}`;
    data.set(ringsOf(options, { gaze, radii }, pathOf), i * width * height);
  });
  return { width, height, layers: layers.length, format: 'r8uint', usage: ['shading-rate'], data };
}
