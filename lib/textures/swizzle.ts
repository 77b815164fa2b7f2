// Describes how to turn stored texels, such as RGB or grey, into RGBA. upload.ts does it on the GPU.

export interface ChannelType {
  readonly bytes: number;
  /** The bits of 1.0, or of an integer's 1. */
  readonly one: number;
}

export interface Swizzle {
  /** The size of a stored texel. */
  readonly texelBytes: number;
  /** For each byte of an RGBA texel: its offset in the stored one, or the bitwise NOT of a constant. */
  readonly bytes: readonly number[];
}

export const UNORM8: ChannelType = { bytes: 1, one: 0xff };
export const UNORM16: ChannelType = { bytes: 2, one: 0xffff };
export const FLOAT16: ChannelType = { bytes: 2, one: 0x3c00 };
export const FLOAT32: ChannelType = { bytes: 4, one: 0x3f80_0000 };

/**
 * `stored` names the channels in memory order, as in 'bgr', and `wanted` is four of 'rgba01'. A channel that is not
 * stored reads as it does in Vulkan. `keptBytes` keeps only the most significant bytes of each channel.
 */
export function swizzleOf(
  stored: string,
  wanted: string,
  type: ChannelType,
  keptBytes = type.bytes,
): Swizzle | undefined {
  if (stored === wanted && keptBytes === type.bytes) return undefined;
  const bytes = [...wanted].flatMap((channel) => {
    const index = stored.indexOf(channel);
    const constant = '1a'.includes(channel) ? type.one : 0;
    const all = Array.from({ length: type.bytes }, (_, byte) =>
      index < 0 ? ~((constant >>> (8 * byte)) & 0xff) : index * type.bytes + byte,
    );
    return all.slice(-keptBytes);
  });
  return { texelBytes: stored.length * type.bytes, bytes };
}
