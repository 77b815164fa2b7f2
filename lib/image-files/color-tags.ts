// What a PNG or an AVIF says of its colours other than by an ICC profile. sharp neither applies nor reports it.
import type { Metadata } from 'sharp';
import { linearToSrgb, srgbToLinear } from '../base/srgb.js';
import { mediaTracks } from './media-info.js';

type Matrix = readonly (readonly number[])[];

/** How a file's values differ from sRGB with straight alpha. */
export interface ColorTags {
  /** From the file's primaries to those of sRGB, in linear light. */
  readonly matrix?: Matrix;
  /** The power that makes a value linear, where the curve is not that of sRGB. */
  readonly gamma?: number;
  readonly premultiplied: boolean;
}

// Both tables go by MediaInfo's names for the code points of ITU-T H.273.
const PRIMARIES: Readonly<Record<string, Matrix | undefined>> = {
  'BT.709': undefined,
  'Display P3': [
    [1.22494, -0.22494, 0],
    [-0.042057, 1.042057, 0],
    [-0.019638, -0.078636, 1.098274],
  ],
  'BT.2020': [
    [1.660491, -0.587641, -0.07285],
    [-0.12455, 1.1329, -0.008349],
    [-0.018151, -0.100579, 1.11873],
  ],
  'BT.601 NTSC': [
    [0.939542, 0.050181, 0.010277],
    [0.017772, 0.965793, 0.016435],
    [-0.001622, -0.00437, 1.005991],
  ],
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

function known<T>(table: Readonly<Record<string, T>>, name: string | undefined, what: string): T | undefined {
  if (name === undefined) return undefined;
  if (Object.hasOwn(table, name)) return table[name];
  throw new Error(`its ${what}, ${name}, cannot be converted to sRGB`);
}

/** A PNG's gAMA chunk holds the inverse, and 1 / 2.2 there is the usual way to say sRGB. */
function gammaOfChunk(stored: string | undefined): number | undefined {
  const gamma = 1 / Number(stored);
  return Number.isFinite(gamma) && Math.abs(gamma - 2.2) > 0.05 ? gamma : undefined;
}

/** Undefined where the values need no conversion. It throws where they need one that is not known here. */
export async function readColorTags(
  bytes: Uint8Array,
  { format, hasProfile }: Metadata,
): Promise<ColorTags | undefined> {
  // MediaInfo takes a tenth of a second to start, which a PNG that names neither chunk is spared.
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (format === 'png' ? !file.includes('cICP') && !file.includes('gAMA') : format !== 'heif') return undefined;
  const tracks = (await mediaTracks(bytes)).filter((track) => track['@type'] !== 'General' && track.Default !== 'No');
  // MediaInfo gives no name to AVIF's `prem`, which is a second reference between the picture and its alpha plane.
  const premultiplied = tracks.some((track) => track.Auxilary && track.Reference_for === track.Auxilary);
  const described = hasProfile ? undefined : (tracks.find((track) => track.colour_description_present) ?? tracks.at(0));
  if (format === 'png' && described?.colour_range === 'Limited') throw new Error('its values are of limited range');
  const curve = described?.transfer_characteristics;
  const gamma = curve === undefined ? gammaOfChunk(described?.Gamma) : known(GAMMAS, curve, 'transfer function');
  const matrix = known(PRIMARIES, described?.colour_primaries, 'gamut');
  return matrix || gamma || premultiplied ? { matrix, gamma, premultiplied } : undefined;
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
