import { checkBoolean, checkInteger, checkOneOf, checkOptions, checkString } from '../base/check.js';

/** The options of `loadTexture`. */
export interface TextureOptions {
  /**
   * Whether the texture holds colour. Give `false` for data, such as normals, whose values are then kept exactly.
   * Default: true, but a KTX2 file says for itself.
   */
  srgb?: boolean;
  /**
   * Whether colour is converted to sRGB by the file's ICC profile or colour tags. glTF forbids that. Data and KTX2
   * files are never converted. Default: true.
   */
  convertColor?: boolean;
  /** A count, or `'all'`. Levels that the file lacks are generated. Default: `'all'`, but a KTX2 file's own. */
  mipLevels?: number | 'all';
  /** `'cube'` takes every six layers as the faces +X, -X, +Y, -Y, +Z and -Z. Default: the file's own. */
  dimension?: '2d' | 'cube';
  /** Whether Basis Universal becomes a compressed format. `false` gives the same texels on every GPU. Default: true. */
  compressed?: boolean;
  /** The most that one file's decoded texels may take. A larger one is refused before it is decoded. Default: 1 GiB. */
  maxBytes?: number;
  /** Names the image in errors. Default: the path of its first file. */
  label?: string;
}

export type Settings = TextureOptions & Required<Pick<TextureOptions, 'convertColor' | 'compressed' | 'maxBytes'>>;

const OPTIONS = ['srgb', 'convertColor', 'mipLevels', 'dimension', 'compressed', 'maxBytes', 'label'];
const MAX_MIP_LEVELS = 32;

export function checkSettings(options: TextureOptions): Settings {
  const { srgb, convertColor = true, compressed = true, maxBytes = 2 ** 30 } = checkOptions(options, '', OPTIONS);
  const { mipLevels, dimension, label } = options;
  if (srgb !== undefined) checkBoolean(srgb, 'srgb');
  if (mipLevels !== undefined && mipLevels !== 'all') checkInteger(mipLevels, 'mipLevels', 1, MAX_MIP_LEVELS);
  if (dimension !== undefined) checkOneOf(dimension, 'dimension', ['2d', 'cube']);
  if (label !== undefined) checkString(label, 'label');
  checkBoolean(convertColor, 'convertColor');
  checkBoolean(compressed, 'compressed');
  checkInteger(maxBytes, 'maxBytes', 1, Number.MAX_SAFE_INTEGER);
  return { srgb, convertColor, mipLevels, dimension, compressed, maxBytes, label };
}
