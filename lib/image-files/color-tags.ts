// What a PNG or an AVIF says of its colours other than by an ICC profile. sharp neither applies nor reports it.
import type { Metadata } from 'sharp';
import { linearToSrgb, srgbToLinear } from '../base/srgb.js';
import { mediaTracks, type Track } from './media-info.js';
import { chunkNumbers, pngChunks } from './png-chunks.js';
import { type Chromaticities, D65, type Matrix, matrixToSrgb, SRGB } from './primaries.js';

/** How a file's values differ from sRGB with straight alpha. */
export interface ColorTags {
  /** From the file's primaries to those of sRGB, in linear light. */
  readonly matrix?: Matrix;
  /** The power that makes a value linear, where the curve is not that of sRGB. */
  readonly gamma?: number;
  readonly premultiplied?: boolean;
}

// Both tables go by MediaInfo's names for the code points of ITU-T H.273.
const PRIMARIES: Readonly<Record<string, Chromaticities>> = {
  'BT.709': SRGB,
  'Display P3': [...D65, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06],
  'BT.2020': [...D65, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046],
  'BT.601 NTSC': [...D65, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07],
};

// The curves of standard-range video are taken as that of sRGB.
const GAMMAS: Readonly<Record<string, number | undefined>> = {
  'sRGB/sYCC': undefined,
  'BT.709': undefined,
  'BT.601': undefined,
  'BT.2020 (10-bit)': undefined,
  'BT.2020 (12-bit)': undefined,
  'BT.470 System M': 2.2,
  'BT.470 System B/G': 2.8,
  Linear: 1,
};

// A PNG's cHRM and gAMA chunks count in hundred-thousandths.
const PNG_UNIT = 100_000;

function convertible<T>(table: Readonly<Record<string, T>>, name: string | undefined, what: string): T | undefined {
  if (name === undefined) return undefined;
  if (Object.hasOwn(table, name)) return table[name];
  throw new Error(`its ${what}, ${name}, cannot be converted to sRGB`);
}

/** What an AVIF's nclx box or a PNG's cICP chunk says. */
function fromCodePoints(tracks: readonly Track[]): ColorTags {
  const track = tracks.find((each) => each.colour_description_present) ?? tracks.at(0);
  const gamma = convertible(GAMMAS, track?.transfer_characteristics, 'transfer function');
  return { gamma, matrix: matrixToSrgb(convertible(PRIMARIES, track?.colour_primaries, 'gamut') ?? SRGB) };
}

async function pictureTracks(bytes: Uint8Array): Promise<Track[]> {
  return (await mediaTracks(bytes)).filter((track) => track['@type'] !== 'General' && track.Default !== 'No');
}

async function readAvifTags(bytes: Uint8Array, { hasProfile }: Metadata): Promise<ColorTags> {
  const tracks = await pictureTracks(bytes);
  // MediaInfo gives no name to AVIF's `prem`, which is a second reference between the picture and its alpha plane.
  const premultiplied = tracks.some((track) => track.Auxilary && track.Reference_for === track.Auxilary);
  return { ...(!hasProfile && fromCodePoints(tracks)), premultiplied };
}

/** The first of these that the file has decides: a profile, cICP, sRGB, or cHRM with gAMA. */
async function readPngTags(bytes: Uint8Array, { hasProfile, channels }: Metadata): Promise<ColorTags> {
  if (hasProfile) return {};
  const chunks = pngChunks(bytes);
  if (chunks.has('cICP')) {
    const tracks = await pictureTracks(bytes);
    if (tracks.some((track) => track.colour_range === 'Limited')) throw new Error('its values are of limited range');
    return fromCodePoints(tracks);
  }
  if (chunks.has('sRGB')) return {};
  const chromaticities = channels < 3 ? undefined : chunkNumbers(chunks.get('cHRM'), 8);
  const matrix = chromaticities && matrixToSrgb(chromaticities.map((value) => value / PNG_UNIT));
  const [inverseGamma] = chunkNumbers(chunks.get('gAMA'), 1) ?? [0];
  const gamma = PNG_UNIT / inverseGamma;
  // With sRGB's primaries, a gamma of 2.2 is the usual way to say sRGB.
  const hasSrgbCurve = inverseGamma === 0 || (!matrix && Math.abs(gamma - 2.2) <= 0.05);
  return hasSrgbCurve ? { matrix } : { matrix, gamma };
}

/** Undefined where the values need no conversion. It throws where they need one that is not known here. */
export async function readColorTags(bytes: Uint8Array, metadata: Metadata): Promise<ColorTags | undefined> {
  if (metadata.format !== 'png' && metadata.format !== 'heif') return undefined;
  const tags = await (metadata.format === 'png' ? readPngTags : readAvifTags)(bytes, metadata);
  return tags.matrix || tags.gamma || tags.premultiplied ? tags : undefined;
}

/** Converts pixels of 1 to 4 channels, in place, to sRGB with straight alpha. */
export function applyColorTags(values: Uint8Array | Uint16Array, channels: number, tags: ColorTags): void {
  const { gamma, premultiplied } = tags;
  const full = 256 ** values.BYTES_PER_ELEMENT - 1;
  const colors = channels < 3 ? 1 : 3;
  const matrix = colors === 3 ? tags.matrix : undefined;
  const linearOf = new Float32Array(full + 1).map((_, i) => (gamma ? (i / full) ** gamma : srgbToLinear(i / full)));
  const linear = new Float32Array(3);
  for (let at = 0; at < values.length; at += channels) {
    const gain = premultiplied && channels > colors ? full / (values[at + colors] || full) : 1;
    for (let c = 0; c < colors; c++) linear[c] = linearOf[Math.min(Math.round(values[at + c] * gain), full)];
    for (let c = 0; c < colors; c++) {
      const mixed = matrix ? matrix[c][0] * linear[0] + matrix[c][1] * linear[1] + matrix[c][2] * linear[2] : linear[c];
      values[at + c] = Math.round(full * linearToSrgb(Math.min(Math.max(mixed, 0), 1)));
    }
  }
}
