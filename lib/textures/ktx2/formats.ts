// Finds the image format for a file that names a `VkFormat`.
import * as ktx from 'ktx-parse';
import { UnsupportedError } from '../../base/errors.js';
import type { Adapter, Format } from '../../index.js';
import { FLOAT16, FLOAT32, swizzleOf } from '../swizzle.js';
import type { Container } from './container.js';
import type { Encoding } from './encoding.js';

/** By the channel id of a sample in the data format descriptor. */
const CHANNELS: Readonly<Partial<Record<number, string>>> = { 0: 'r', 1: 'g', 2: 'b', 15: 'a' };

function nameOf(vkFormat: number): string {
  const constant = Object.entries(ktx).find(([name, value]) => name.startsWith('VK_FORMAT_') && value === vkFormat);
  return constant?.[0] ?? `VkFormat ${vkFormat}`;
}

/** The sRGB or the plain form of a format, if it has both. */
function withTransfer({ formats }: Adapter, format: Format, srgb: boolean): Format {
  const twin = `${format.replace(/-srgb$/, '')}${srgb ? '-srgb' : ''}` as Format;
  return formats[twin] ? twin : format;
}

/** Texels of whole, equal channels can be rearranged into RGBA. The data format descriptor says what they are. */
function asRgba({ dataFormatDescriptor: [descriptor] }: Container, wanted: string): Encoding | undefined {
  const { colorModel, samples } = descriptor;
  if (colorModel !== ktx.KHR_DF_MODEL_RGBSDA || samples.length === 0 || samples.length > 4) return undefined;
  const [{ bitLength, channelType, sampleUpper }] = samples;
  const bits = bitLength + 1;
  const channels = samples.map((sample, i) =>
    sample.bitLength === bitLength && sample.bitOffset === i * bits ? CHANNELS[sample.channelType & 0xf] : undefined,
  );
  if (![8, 16, 32].includes(bits) || channels.includes(undefined)) return undefined;
  const isFloat = channelType & ktx.KHR_DF_SAMPLE_DATATYPE_FLOAT;
  const sign = channelType & ktx.KHR_DF_SAMPLE_DATATYPE_SIGNED ? 's' : 'u';
  const type = isFloat ? (bits === 16 ? FLOAT16 : FLOAT32) : { bytes: bits / 8, one: sampleUpper };
  return {
    format: `rgba${bits}${isFloat ? 'float' : sign + (sampleUpper === 1 ? 'int' : 'norm')}` as Format,
    stored: { blockWidth: 1, blockHeight: 1, blockBytes: channels.length * type.bytes },
    swizzle: swizzleOf(channels.join(''), wanted, type),
  };
}

export function plainEncoding(
  adapter: Adapter,
  container: Container,
  { srgb, swizzle = 'rgba' }: { srgb: boolean; swizzle: string | undefined },
): Encoding {
  const { vkFormat } = container;
  // Formats with both depth and stencil are left out: a file interleaves the two, and an image is written one at a time.
  const own = Object.entries(adapter.formats).find(
    ([name, support]) => support.vkFormat === vkFormat && support.sampled && !/-stencil|plus/.test(name),
  );
  const direct = own && { format: withTransfer(adapter, own[0] as Format, srgb), stored: own[1] };
  // Only RGBA has an sRGB format everywhere.
  const needsRgba = swizzle !== 'rgba' || (srgb && /^rg?8unorm$/.test(direct?.format ?? ''));
  if (direct && !needsRgba) return direct;
  const rgba = asRgba(container, swizzle);
  if (rgba && adapter.formats[rgba.format]?.sampled)
    return { ...rgba, format: withTransfer(adapter, rgba.format, srgb) };
  const what = `${nameOf(vkFormat)}${direct ? ` with the swizzle '${swizzle}'` : ''}`;
  throw new UnsupportedError(
    `Its format, ${what}, is not available on ${adapter.name}.`,
    'Encode it as Basis Universal, which loads on every adapter, or in one of gpu.adapter.formats.',
  );
}
