// Chooses the format that a Basis Universal file is transcoded to.
import { UnsupportedError } from '../../base/errors.js';
import type { Adapter, Format } from '../../index.js';
import { FLOAT16, swizzleOf, UNORM8 } from '../swizzle.js';
import type { Container } from './container.js';
import type { Block, Encoding } from './encoding.js';

interface Codec {
  /** The compressed formats to try, best first. */
  readonly formats: readonly Format[];
  /** The blocks of its levels, if those have a fixed size. */
  readonly stored?: Block;
  readonly hdr?: true;
  /** By the channel ids of its samples: where the codec has put the channels of an R or an RG texture. */
  readonly swizzles?: Readonly<Record<string, string>>;
}

/** The transcoder's names for the formats. */
const TARGETS: Readonly<Partial<Record<Format, string>>> = {
  'astc-4x4-unorm': 'cTFASTC_4x4_RGBA',
  'bc7-rgba-unorm': 'cTFBC7_RGBA',
  'etc2-rgb8unorm': 'cTFETC1_RGB',
  'etc2-rgba8unorm': 'cTFETC2_RGBA',
  'bc4-r-unorm': 'cTFBC4_R',
  'eac-r11unorm': 'cTFETC2_EAC_R11',
  'bc5-rg-unorm': 'cTFBC5_RG',
  'eac-rg11unorm': 'cTFETC2_EAC_RG11',
  'bc6h-rgb-ufloat': 'cTFBC6H',
};

const BLOCK_4X4: Block = { blockWidth: 4, blockHeight: 4, blockBytes: 16 };
const ETC1S = 163;

// By the colour model in the file's data format descriptor. Where a codec is a subset of a format, that comes first,
// since transcoding to it loses nothing.
const CODECS: Readonly<Partial<Record<number, Codec>>> = {
  [ETC1S]: { formats: ['etc2-rgba8unorm', 'bc7-rgba-unorm'], swizzles: { '3': 'r001', '3,4': 'ra01' } },
  // UASTC
  166: {
    formats: ['astc-4x4-unorm', 'bc7-rgba-unorm', 'etc2-rgba8unorm'],
    stored: BLOCK_4X4,
    swizzles: { '4': 'r001', '5': 'ra01', '6': 'rg01' },
  },
  // UASTC HDR 4x4 and 6x6
  167: { formats: ['bc6h-rgb-ufloat'], stored: BLOCK_4X4, hdr: true },
  168: { formats: ['bc6h-rgb-ufloat'], hdr: true },
  // XUASTC
  169: { formats: ['bc7-rgba-unorm', 'etc2-rgba8unorm'] },
};

/** By swizzle, the formats of one and two channels. The transcoder fills them from red, and from red and alpha. */
const NARROW_FORMATS: Readonly<Partial<Record<string, readonly Format[]>>> = {
  r001: ['bc4-r-unorm', 'eac-r11unorm'],
  ra01: ['bc5-rg-unorm', 'eac-rg11unorm'],
};

/** Undefined for a file that is not Basis Universal. `swizzle` is the file's own, if it has one. */
export function basisEncoding(
  { formats }: Adapter,
  container: Container,
  { srgb, compressed, swizzle }: { srgb: boolean; compressed: boolean; swizzle: string | undefined },
): Encoding | undefined {
  const [{ colorModel, samples }] = container.dataFormatDescriptor;
  const codec = CODECS[colorModel];
  if (!codec) return undefined;
  if (container.pixelDepth > 0) {
    throw new UnsupportedError('The Basis Universal transcoder reads no 3D texture.', 'Save it in a plain format.');
  }
  const { stored, hdr } = codec;
  const channelIds = samples.map(({ channelType }) => channelType & 0xf).join();
  const wanted = swizzle ?? codec.swizzles?.[channelIds] ?? 'rgba';
  const opaque: Format[] = colorModel === ETC1S && samples.length === 1 ? ['etc2-rgb8unorm'] : [];
  const narrow = hdr ? undefined : NARROW_FORMATS[wanted];
  const candidates = wanted === 'rgba' ? [...opaque, ...codec.formats] : (narrow ?? []);
  const suffix = srgb && !hdr ? '-srgb' : '';
  for (const candidate of compressed ? candidates : []) {
    const format = `${candidate}${suffix}` as Format;
    if (formats[format]?.filterable) return { format, stored, target: TARGETS[candidate] };
  }
  return hdr
    ? { format: 'rgba16float', stored, target: 'cTFRGBA_HALF', swizzle: swizzleOf('rgba', wanted, FLOAT16) }
    : { format: `rgba8unorm${suffix}`, stored, target: 'cTFRGBA32', swizzle: swizzleOf('rgba', wanted, UNORM8) };
}
